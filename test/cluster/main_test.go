// Package cluster_test runs several workers in one group, against real MySQL and Kafka.
package cluster_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/test/stack"
)

var (
	db     *stack.MySQL
	broker *stack.Kafka
)

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		db, broker, err = stack.StartForWorkers(4, stack.KafkaConfig{Properties: []string{"group.min.session.timeout.ms=1000", "num.partitions=3"}})
		return err
	})
}

// fleet is the workers of one group.
type fleet struct {
	t       *testing.T
	config  stack.WorkerConfig
	workers []*stack.Worker
}

func newFleet(t *testing.T, group string, size int, properties ...string) *fleet {
	t.Helper()
	f := &fleet{t: t, config: stack.WorkerConfig{
		Group: group, Properties: append(properties, "key.converter.schemas.enable=false", "value.converter.schemas.enable=false"),
	}}
	// They start together, as a deployment's do.
	started, failures := make([]*stack.Worker, size), make([]error, size)
	var starting errgroup.Group
	for i := range size {
		starting.Go(func() error {
			started[i], failures[i] = stack.StartWorker(broker, f.config)
			return failures[i]
		})
	}
	err := starting.Wait()
	for i, w := range started {
		if failures[i] == nil {
			f.workers = append(f.workers, stack.Use(w, nil)(t))
		}
	}
	stack.Check(t, err)
	f.awaitMembers()
	return f
}

// awaitMembers waits until each worker's last generation has them all.
func (f *fleet) awaitMembers() {
	f.t.Helper()
	stack.Check(f.t, stack.Eventually(func() error {
		for _, w := range f.workers {
			log := w.RecentLog()
			if err := says(log[max(strings.LastIndex(log, "joined the group"), 0):], fmt.Sprintf(" workers=%d ", len(f.workers))); err != nil {
				return err
			}
		}
		return nil
	}))
}

func (f *fleet) others(w *stack.Worker) []*stack.Worker {
	return slices.DeleteFunc(slices.Clone(f.workers), func(other *stack.Worker) bool { return other == w })
}

// runner returns the worker that asked names as running a connector, provided that it is one of among.
func runner(asked *stack.Worker, name string, among []*stack.Worker) (*stack.Worker, error) {
	status, err := asked.Status(name)
	for _, w := range among {
		if len(status.Tasks) == 1 && status.Tasks[0].State == "RUNNING" && status.Tasks[0].WorkerID == w.Addr() {
			return w, nil
		}
	}
	return nil, errors.Join(fmt.Errorf("the status of %s is %+v", name, status), err)
}

// owner waits until one of some workers says itself that it runs a connector.
func (f *fleet) owner(name string, among []*stack.Worker) (owner *stack.Worker) {
	f.t.Helper()
	stack.Check(f.t, stack.Eventually(func() (err error) {
		if owner, err = runner(among[0], name, among); err == nil {
			_, err = runner(owner, name, []*stack.Worker{owner})
		}
		return err
	}))
	return owner
}

// starts counts how often the workers have started a connector.
func (f *fleet) starts(name string) (count int) {
	for _, w := range f.workers {
		count += strings.Count(w.Log(), `"the connector starts" connector=`+name+"\n")
	}
	return count
}

// newShop makes a database with one table, and returns the properties that capture it under a prefix of the same name.
func newShop(t *testing.T, server *stack.MySQL, name string) stack.Config {
	t.Helper()
	stack.Check(t, server.Exec(fmt.Sprintf("CREATE DATABASE %[1]s; CREATE TABLE %[1]s.item (id INT PRIMARY KEY, rev INT)", name)))
	return server.Connector(name, name)
}

func itemTopic(shop string) string { return shop + "." + shop + ".item" }

func pathOf(name string) string { return "/connectors/" + url.PathEscape(name) }

func text(t *testing.T, w *stack.Worker, path string) string {
	t.Helper()
	var reply any
	stack.Check(t, w.Call(http.MethodGet, path, nil, &reply))
	return fmt.Sprint(reply)
}

func awaitText(t *testing.T, w *stack.Worker, path string, parts ...string) {
	t.Helper()
	stack.Check(t, stack.Eventually(func() error { return says(text(t, w, path), parts...) }))
}

func says(text string, parts ...string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("%q is missing from:\n%s", part, text)
		}
	}
	return nil
}

// codeOf is 0 for a call that succeeded.
func codeOf(t *testing.T, err error) int {
	t.Helper()
	if reply, is := errors.AsType[*stack.HTTPError](err); is {
		return reply.Code
	}
	stack.Check(t, err)
	return 0
}
