package compat

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/test/stack"
)

// marker's change comes last, and no variant filters it out.
var marker = script{
	name:   "the end marker",
	before: "CREATE DATABASE finish; CREATE TABLE finish.marker (id INT PRIMARY KEY, done INT); INSERT INTO finish.marker VALUES (1, 0)",
	stream: "UPDATE finish.marker SET done = 1",
}

func TestSameRecordsAsDebezium(t *testing.T) {
	debezium.LogOnFailure(t)
	binwire.LogOnFailure(t)
	scripts, variants := append(readScripts(t), marker), variants()

	runOnBothServers(t, scripts, func(s script) string { return s.before })
	for _, v := range variants {
		stack.Check(t, debezium.Create(v.prefix, v.debeziumConnector()))
		stack.Check(t, binwire.Create(v.prefix, v.connector()))
	}
	stack.Check(t, awaitStreams(variants))
	runOnBothServers(t, scripts, func(s script) string { return s.stream })

	// Stopping a connector flushes the partitions that lag behind its marker's.
	var stopped errgroup.Group
	for _, v := range variants {
		for worker, route := range map[*stack.Worker]string{debezium: routed, binwire: ""} {
			if err := awaitMarker(worker, v.prefix, route+v.markerTopic()); err != nil {
				t.Error(err)
			}
			stopped.Go(func() error { return worker.StopConnector(v.prefix) })
		}
	}
	stack.Check(t, stopped.Wait())
	for _, v := range variants {
		t.Run(v.prefix, func(t *testing.T) {
			compareTopics(t, readTopics(t, routed, v.prefix), readTopics(t, "", v.prefix))
		})
	}
}

type script struct{ name, before, stream string }

func readScripts(t *testing.T) []script {
	var scripts []script
	for _, path := range stack.Must(filepath.Glob("testdata/*.sql"))(t) {
		before, stream, found := strings.Cut("\n"+string(stack.Must(os.ReadFile(path))(t)), "\n-- stream\n")
		if !found {
			t.Fatalf("%s has no line `-- stream`", path)
		}
		scripts = append(scripts, script{path, before, stream})
	}
	if len(scripts) == 0 {
		t.Fatal("testdata has no scripts")
	}
	return scripts
}

func runOnBothServers(t *testing.T, scripts []script, part func(script) string) {
	var group errgroup.Group
	for _, db := range []*stack.MySQL{withGTIDs, withoutGTIDs} {
		group.Go(func() error {
			for _, s := range scripts {
				if err := db.Exec(part(s)); err != nil {
					return fmt.Errorf("%s: %w", s.name, err)
				}
			}
			return nil
		})
	}
	stack.Check(t, group.Wait())
}

// awaitStreams waits until every connector has read the definitions and asked for the binlog.
func awaitStreams(variants []variant) error {
	return stack.Eventually(func() error {
		readers := map[*stack.MySQL]int{}
		for _, v := range variants {
			readers[v.db] += 2
			for _, worker := range []*stack.Worker{debezium, binwire} {
				if err := healthy(worker, v.prefix); err != nil {
					return err
				}
			}
		}
		for db, want := range readers {
			rows, err := db.Query("SELECT COUNT(*) FROM performance_schema.processlist WHERE command LIKE 'Binlog Dump%'")
			if err != nil {
				return err
			}
			if rows[0][0] != strconv.Itoa(want) {
				return fmt.Errorf("%s connectors read the binlog, want %d", rows[0][0], want)
			}
		}
		return nil
	})
}

func awaitMarker(worker *stack.Worker, connector, markerTopic string) error {
	return stack.Eventually(func() error {
		if err := healthy(worker, connector); err != nil {
			return err
		}
		records, err := broker.Read(stack.Uncommitted, markerTopic)
		if err == nil && len(records) == 0 {
			return fmt.Errorf("%s is empty", markerTopic)
		}
		return err
	})
}

func healthy(worker *stack.Worker, connector string) error {
	status, err := worker.Status(connector)
	for _, task := range status.Tasks {
		if task.State == "FAILED" {
			return stack.GiveUp(fmt.Errorf("connector %s failed: %s", connector, task.Trace))
		}
	}
	return err
}
