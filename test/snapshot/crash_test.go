package snapshot_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/stack"
)

// startServer has each commit linger between binlog and engine, where the server can, so that views often lack a logged transaction.
func startServer(t *testing.T, config stack.MySQLConfig) *stack.MySQL {
	config.Options = append(config.Options, "--loose-binlog-group-commit-sync-delay=20000", "--loose-system-versioning-alter-history=KEEP")
	return stack.Use(stack.StartMySQL(config))(t)
}

// someMySQL is the default server, unless that is MariaDB.
func someMySQL() stack.Version {
	if version := stack.DefaultVersion(); version != stack.MariaDB {
		return version
	}
	return stack.MySQL84
}

// readFromReplica gives the connector a read-only replica of the lab's server.
func (l *lab) readFromReplica() {
	replica := startServer(l.t, stack.MySQLConfig{Version: l.db.Version, Options: []string{"--server-id=2"}})
	l.check(replica.Exec(fmt.Sprintf("CHANGE REPLICATION SOURCE TO SOURCE_HOST='127.0.0.1', SOURCE_PORT=%d, SOURCE_USER='root', SOURCE_AUTO_POSITION=1;"+
		"START REPLICA; SET GLOBAL super_read_only=ON", l.db.Port)))
	executed := l.query("SELECT @@gtid_executed")[0][0]
	if rows := stack.Must(replica.Query("SELECT WAIT_FOR_EXECUTED_GTID_SET('" + executed + "', 100)"))(l.t); rows[0][0] != "0" {
		l.t.Fatal("the replica does not follow its source")
	}
	l.config["database.port"] = strconv.Itoa(replica.Port)
}

// partition makes the tables' topics beforehand, with several partitions.
func (l *lab) partition(tables []table) {
	admin := stack.Must(broker.Admin())(l.t)
	defer admin.Close()
	for _, table := range tables {
		stack.Must(admin.CreateTopic(l.t.Context(), 3, 1, nil, l.topic(table.name)))(l.t)
	}
}

func TestKilledUnderWrites(t *testing.T) {
	t.Parallel()
	for seed, variant := range []struct {
		name    string
		server  stack.MySQLConfig
		replica bool
		mode    delivery
		threads int
	}{
		{"GTIDs", stack.MySQLConfig{Version: someMySQL()}, false, plain, 3},
		{"no GTIDs", stack.MySQLConfig{Version: someMySQL(), WithoutGTIDs: true}, false, exactlyOnce, 1},
		{"replica", stack.MySQLConfig{Version: someMySQL()}, true, exactlyOnce, 2},
		{"MariaDB", stack.MySQLConfig{Version: stack.MariaDB}, false, exactlyOnce, 2},
	} {
		t.Run(variant.name, func(t *testing.T) {
			t.Parallel()
			const rows, pace = 1000, 500
			l := newLab(t, startServer(t, variant.server), stack.Use(startWorker(variant.mode))(t))
			tables := []table{l.create("a", integerKey, rows), l.create("b", textKey, rows), l.create("c", compositeKey, rows), l.create("d", noKey, rows/2), l.create("e", enumKey, rows)}
			if l.db.IsMariaDB() {
				tables = append(tables, l.create("f", versioned, rows))
			}
			if variant.replica {
				l.readFromReplica()
			}
			l.config["snapshot.max.threads"] = strconv.Itoa(variant.threads)
			l.partition(tables)
			stopWriting := l.keepWriting(uint64(seed), tables)
			l.start(pace)
			moments := rand.New(rand.NewPCG(uint64(seed), 1))
			for _, table := range tables {
				share := 1 + moments.IntN(table.rows/2)
				l.await("rows of "+table.name, func(s status) bool { p := l.progressOf(s, table.name); return p.Rows >= share || p.State == "" })
				l.worker.Kill()
				l.check(l.worker.Start())
			}
			l.await("the snapshot's end", func(s status) bool { return !s.Snapshot.Running })
			stopWriting()
			l.finish()

			repeats := 0
			for _, table := range tables {
				if variant.mode == exactlyOnce {
					l.expectClean(table.name)
				} else if repeated := l.expectInOrder(table.name); table.key != noKey.key {
					repeats += repeated
				}
			}
			// Two checkpoints can be on their way, each after a block or two of a tenth of a second.
			if most := len(tables) * 4 * pace / 10; repeats > most {
				t.Errorf("%d kills repeated %d rows, want at most %d", len(tables), repeats, most)
			}
			t.Logf("%d kills repeated %d rows", len(tables), repeats)
		})
	}
}

func TestKilledAtFullSpeed(t *testing.T) {
	t.Parallel()
	const rows, kills, mostRepeats = 200_000, 3, 20_000
	l := newLab(t, sharedDB, stack.Use(startWorker(plain))(t))
	l.create("t", integerKey, rows)
	admin := stack.Must(broker.Admin())(t)
	defer admin.Close()
	published := func() (count int64) {
		ends, _ := admin.ListEndOffsets(t.Context(), l.topic("t")) // the topic may not exist yet
		ends.Each(func(end kadm.ListedOffset) { count += max(end.Offset, 0) })
		return count
	}
	l.check(l.worker.Create(l.name, l.config))
	for kill := range int64(kills) {
		l.check(stack.Eventually(func() error {
			for range 200 { // Eventually alone would miss the moment
				if published() > (kill+1)*rows/(kills+2) {
					return nil
				}
				time.Sleep(2 * time.Millisecond)
			}
			return errors.New("too few rows are published")
		}))
		l.worker.Kill()
		l.check(l.worker.Start())
	}
	l.finish()

	// The keys rise, so each restart shows as a run of keys that have been seen.
	seen, runs, repeating := map[string]bool{}, []int{}, false
	l.check(broker.Scan(stack.Uncommitted, func(record *kgo.Record) {
		repeated := seen[string(record.Key)]
		if repeated && !repeating {
			runs = append(runs, 0)
		}
		if seen[string(record.Key)], repeating = true, repeated; repeated {
			runs[len(runs)-1]++
		}
	}, l.topic("t")))
	t.Logf("%d kills repeated %v rows", kills, runs)
	if repeats := published() - rows; len(seen) != rows || repeats > kills*mostRepeats {
		t.Errorf("read %d keys of %d, and %v twice", len(seen), rows, runs)
	}
}

func TestStoppedAndStartedAgain(t *testing.T) {
	t.Parallel()
	l := newLab(t, sharedDB, stack.Use(startWorker(plain))(t))
	table := l.create("t", textKey, slowRows)
	l.start(slowPace)
	for range 3 {
		l.awaitRows("t", 20)
		l.churn(table)
		l.check(l.worker.Stop())
		l.check(l.worker.Start())
	}
	l.await("the restart", func(status) bool { return true })
	l.hurry()
	l.finish()
	l.expectClean("t")
}
