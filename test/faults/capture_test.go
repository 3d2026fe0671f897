//go:build faults

package faults

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/binwire/binwire/test/stack"
)

// snapshotPace, in rows a second, has a round's snapshot outlast its faults.
const snapshotPace = "80"

// worker is one of a capture's, with its links to the brokers.
type worker struct {
	*stack.Worker
	links []*link
}

// capture is one round's connector in one mode, and the two workers that may run it.
type capture struct {
	mode mode
	// name is that of the connector and of the group, and the topics' prefix.
	name    string
	config  stack.Config
	workers []*worker
	toMySQL *link
	topics  []string
	*watch
	// grown holds the last partition that has been added to each topic.
	grown map[string]int32
}

func (r *round) startCapture(m mode, binary string) (*capture, error) {
	c := &capture{mode: m, name: fmt.Sprint(r.database, "-", m), toMySQL: r.toMySQL[m], grown: map[string]int32{}}
	r.captures, c.topics = append(r.captures, c), r.workload.Topics(c.name)
	properties := []string{
		"key.converter.schemas.enable=false", "value.converter.schemas.enable=false", "session.timeout.ms=3000", "heartbeat.interval.ms=500",
		"rebalance.timeout.ms=5000", "config.storage.replication.factor=3", "offset.storage.replication.factor=3", "status.storage.replication.factor=3",
	}
	if m == exactlyOnce {
		properties = append(properties, "exactly.once.source.support=enabled")
	}
	for _, links := range r.toKafka[m] {
		started, err := stack.StartWorker(r.brokers[0], stack.WorkerConfig{
			Group: c.name, Binary: binary, Properties: append(properties, "bootstrap.servers="+bootstrap(links)),
		})
		if err != nil {
			return nil, err
		}
		c.workers = append(c.workers, &worker{started, links})
	}
	_, port, err := net.SplitHostPort(c.toMySQL.proxy.Name)
	if err != nil {
		return nil, err
	}
	c.config = r.source.Connector(c.name, r.database).With(stack.Config{
		"database.port": port, "snapshot.mode": "initial",
		"connect.keep.alive.interval.ms": "3000", "connection.validation.timeout.ms": "4000", "database.query.timeout.ms": "4000",
	})
	c.watch, err = r.startWatch(c)
	return c, err
}

// configure creates the connector, or changes it.
func (c *capture) configure(more stack.Config) error {
	return stack.Eventually(func() error { return c.workers[0].Update(c.name, c.config.With(more)) })
}

func (c *capture) close() {
	if c.watch != nil {
		c.stop()
	}
	for _, w := range c.workers {
		w.Close()
	}
}

// owner is the worker that last said that it has the connector at work.
func (c *capture) owner() (*worker, error) {
	task := c.latest().task
	i := slices.IndexFunc(c.workers, func(w *worker) bool { return w.Addr() == task.WorkerID })
	if i < 0 || task.State != "RUNNING" && task.State != "RESTARTING" {
		return nil, fmt.Errorf("%s has no owner: %+v", c.name, task)
	}
	return c.workers[i], nil
}

func (c *capture) links() (links []*link) {
	for _, w := range c.workers {
		links = append(links, w.links...)
	}
	return links
}

func (c *capture) log() string {
	var log strings.Builder
	for _, w := range c.workers {
		log.WriteString(w.Log())
	}
	return log.String()
}

// checkWorkers may be called only between bursts.
func (c *capture) checkWorkers() error {
	for _, w := range c.workers {
		if !w.Running() {
			return stack.GiveUp(fmt.Errorf("the worker %s of %s has exited with status %d", w.Addr(), c.name, w.ExitCode()))
		}
	}
	return nil
}

// checkDiverged finds a false alarm, since no fault here costs a topic a change.
func (c *capture) checkDiverged() error {
	owner, err := c.owner()
	if err != nil {
		return err
	}
	var status struct {
		Diverged map[string]string `json:"diverged_tables"`
	}
	if err = owner.Call("GET", "/connectors/"+c.name+"/status", nil, &status); len(status.Diverged) > 0 {
		err = errors.Join(err, fmt.Errorf("%s lists tables as diverged: %v", c.name, status.Diverged))
	}
	return err
}
