package cases

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/binwire/binwire/test/stack"
)

// The database control is captured beside each case's. A row in mark shows how far a connector is.
const (
	controlSchema = `CREATE DATABASE control;
		CREATE TABLE control.mark (id INT AUTO_INCREMENT PRIMARY KEY);
		CREATE TABLE control.signals (id VARCHAR(64) PRIMARY KEY, type VARCHAR(32), data TEXT)`
	signalTable = "control.signals"
)

// start is when a connector starts, and how it comes by the set-up's rows.
type start int

const (
	beforeSetUp start = iota
	afterSetUp
	onSignal
)

// watcher is one of the connectors that watch a case.
type watcher struct {
	// name has the words by which an expectation may pick it.
	name   string
	script *script
	start  start
	again  bool
	config stack.Config
	// id is the connector's name and its topics' prefix.
	id string
}

var lastWatcher atomic.Uint32

func watchersOf(s *script, db *stack.MySQL) (all []*watcher) {
	add := func(name string, start start, mode string, more stack.Config) {
		id := fmt.Sprint("w", lastWatcher.Add(1))
		config := db.Connector(id, s.database, "control").With(stack.Config{"snapshot.mode": mode}).With(s.config).With(more)
		if list, ok := config["table.include.list"]; ok {
			config["table.include.list"] = list + ",control[.].*"
		}
		all = append(all, &watcher{name, s, start, more != nil, config, id})
	}
	add("followed", beforeSetUp, "no_data", nil)
	add("read", afterSetUp, "initial", nil)
	if s.again != nil {
		add("followed again", beforeSetUp, "no_data", s.again)
		add("read again", afterSetUp, "initial", s.again)
	}
	if s.signalled {
		add("read on signal", onSignal, "no_data", stack.Config{"signal.data.collection": signalTable})
	}
	return all
}

func (w *watcher) mustStop() bool { return w.script.stopWords != nil && !w.again }

func (w *watcher) captures(table string) bool {
	listed := func(list string) bool {
		return regexp.MustCompile(`^(?i:` + strings.ReplaceAll(list, ",", "|") + `)$`).MatchString(w.script.database + "." + table)
	}
	if list, ok := w.config["table.include.list"]; ok {
		return listed(list)
	}
	return !listed(w.config["table.exclude.list"])
}

var illegalInTopic = regexp.MustCompile(`[^A-Za-z0-9._-]`)

func (w *watcher) topic(table string) string {
	return w.id + "." + w.script.database + "." + illegalInTopic.ReplaceAllString(table, "_")
}

// await waits until a condition holds or the task has failed.
func (w *watcher) await(condition func(task stack.State) error) error {
	return stack.Eventually(func() error {
		status, err := worker.Status(w.id)
		switch {
		case !worker.Running():
			return stack.GiveUp(fmt.Errorf("the worker has exited:\n%s", worker.RecentLog()))
		case err != nil:
			return err
		case len(status.Tasks) == 0:
			return fmt.Errorf("%s has no task: %+v", w.name, status)
		case status.Tasks[0].State == "FAILED":
			return nil
		}
		return condition(status.Tasks[0])
	})
}

func (w *watcher) awaitStart() error {
	return w.await(func(task stack.State) error {
		if task.State != "RUNNING" {
			return fmt.Errorf("%s is %+v", w.name, task)
		}
		return nil
	})
}

func (w *watcher) awaitRecords(count int, topics ...string) error {
	return w.await(func(task stack.State) error {
		ends, _ := admin.ListEndOffsets(context.Background(), topics...) // They may not exist yet.
		var sum int64
		ends.Each(func(end kadm.ListedOffset) { sum += max(end.Offset, 0) })
		if sum < int64(count) {
			return fmt.Errorf("%s is %+v, and %q hold %d records of %d", w.name, task, topics, sum, count)
		}
		return nil
	})
}

func (w *watcher) awaitMarks(count int) error { return w.awaitRecords(count, w.id+".control.mark") }

// awaitSnapshot asks for the snapshot if need be, and waits for its rows.
func (w *watcher) awaitSnapshot(db *stack.MySQL, loaded tables) error {
	if w.start == onSignal {
		if err := db.Exec(fmt.Sprintf(`INSERT INTO %s VALUES ('%s', 'execute-snapshot', '{"data-collections": ["%s[.].*"]}')`,
			signalTable, w.id, w.script.database)); err != nil {
			return err
		}
	}
	rows, topics := 0, []string{}
	for name, t := range loaded {
		if w.captures(name) {
			rows, topics = rows+len(t.rows), append(topics, w.topic(name))
		}
	}
	return w.awaitRecords(rows, topics...)
}

func (w *watcher) status() (body json.RawMessage, err error) {
	err = worker.Call(http.MethodGet, "/connectors/"+w.id+"/status", nil, &body)
	return body, err
}

// events reads the connector's topics, and lists their events by table.
func (w *watcher) events(allTopics []string) (map[string][]*event, error) {
	topics := slices.DeleteFunc(slices.Clone(allTopics), func(topic string) bool { return !strings.HasPrefix(topic, w.topic("")) })
	byTable := map[string][]*event{}
	for _, topic := range topics {
		records, err := broker.Read(stack.Uncommitted, topic)
		if err != nil {
			return nil, err
		}
		events, err := eventsOf(records)
		if err != nil {
			return nil, err
		}
		for _, e := range events {
			if e.Source.DB != w.script.database || w.topic(e.Source.Table) != topic || e.Source.Table != events[0].Source.Table {
				return nil, fmt.Errorf("%s holds %v from database %s", topic, e, e.Source.DB)
			}
			byTable[e.Source.Table] = append(byTable[e.Source.Table], e)
		}
	}
	return byTable, nil
}
