package compat

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/test/stack"
)

type script struct{ name, before, stream string }

func (s script) suits(db *stack.MySQL) bool {
	switch kind, _, _ := strings.Cut(filepath.Base(s.name), "_"); kind {
	case "mariadb":
		return db.IsMariaDB()
	case "mysql", "ddl":
		return !db.IsMariaDB()
	case "mysql9":
		return db.Version == stack.MySQL9
	default:
		return true
	}
}

// marker's change comes last, and no variant filters it out.
var marker = script{
	name: "the end marker",
	before: "CREATE DATABASE IF NOT EXISTS finish; CREATE TABLE IF NOT EXISTS finish.marker (id INT PRIMARY KEY, done INT); " +
		"REPLACE INTO finish.marker VALUES (1, 0)",
	stream: "UPDATE finish.marker SET done = 1",
}

// runBoth runs scripts past a connector of Debezium's and one of binwire's for each variant,
// and returns once they have published everything and stopped.
func runBoth(t *testing.T, scripts []script, variants []variant) {
	debezium.LogOnFailure(t)
	binwire.LogOnFailure(t)
	scripts = append(slices.Clone(scripts), marker)
	// A connector of an earlier test can linger in a server's process list, under a lower id than this.
	lastSession := map[*stack.MySQL]string{}
	for _, v := range variants {
		lastSession[v.db] = stack.Must(v.db.Query("SELECT CONNECTION_ID()"))(t)[0][0]
	}
	run := func(part func(script) string) {
		var group errgroup.Group
		for db := range lastSession {
			group.Go(func() error { return runScripts(db, scripts, part) })
		}
		stack.Check(t, group.Wait())
	}

	run(func(s script) string { return s.before })
	for _, v := range variants {
		stack.Check(t, debezium.Create(v.prefix, v.debeziumConnector()))
		stack.Check(t, binwire.Create(v.prefix, v.connector()))
	}
	for db, id := range lastSession {
		stack.Check(t, awaitStreams(db, id, variants))
	}
	run(func(s script) string { return s.stream })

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
}

func runScripts(db *stack.MySQL, scripts []script, part func(script) string) error {
	for _, s := range scripts {
		if !s.suits(db) {
			continue
		}
		if err := db.Exec(part(s)); err != nil {
			return fmt.Errorf("%s on %s: %w", s.name, db.Version, err)
		}
	}
	return nil
}

// awaitStreams waits until each of a server's connectors has read the definitions and
// asked for the binlog, or has failed, which awaitMarker reports.
func awaitStreams(db *stack.MySQL, lastSession string, variants []variant) error {
	return stack.Eventually(func() error {
		want := 0
		for _, v := range variants {
			for _, worker := range []*stack.Worker{debezium, binwire} {
				if v.db != db {
					continue
				}
				status, err := worker.Status(v.prefix)
				if err != nil {
					return err
				}
				if len(status.Tasks) == 0 || status.Tasks[0].State != "FAILED" {
					want++
				}
			}
		}
		rows, err := db.Query("SELECT COUNT(*) FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%' AND id > " + lastSession)
		if err == nil && rows[0][0] != strconv.Itoa(want) {
			return fmt.Errorf("%s connectors read the binlog of %s, want %d", rows[0][0], db.Version, want)
		}
		return err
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
