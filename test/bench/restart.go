package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/test/stack"
)

const (
	// restartWorkload has no load. It restarts a worker whose connector captures many tables.
	restartWorkload = "restart"
	restartTables   = 10_000
	// firstStartLimit and restartLimit are how long a contender is given to publish a row.
	firstStartLimit, restartLimit = 3 * time.Minute, time.Minute
	// topicsAtOnce keeps a request to create topics well within its timeout.
	topicsAtOnce = 500
)

// restartTable has a table's number in three of its 15 columns, so that no two definitions are equal.
const restartTable = `CREATE TABLE %[1]s (
	id BIGINT NOT NULL PRIMARY KEY, customer_id INT NOT NULL DEFAULT 7, status ENUM('new','paid','shipped','done','cancelled') NOT NULL DEFAULT 'new',
	amount DECIMAL(12,2) NOT NULL DEFAULT 0, quantity SMALLINT NOT NULL DEFAULT 1, email VARCHAR(80), city VARCHAR(40), note VARCHAR(255), weight DOUBLE,
	ordered_on DATE, created_at DATETIME(3), updated_at TIMESTAMP NULL, %[1]s_code CHAR(8), %[1]s_parent BIGINT, %[1]s_details JSON
) STATS_PERSISTENT = 0;
`

// restarts is what a contender takes to come back. A time of 0 stands for more than restartLimit.
type restarts struct {
	contender            string
	afterTerm, afterKill time.Duration
	// These are the peaks of the first process and of the others. busyMiB follows a row for each table, and is binwire's only.
	firstMiB, restartMiB, busyMiB float64
}

// estate is the tables, their topics, and a reader of the first topic.
type estate struct {
	*bench
	tables []string
	topics topics
	probe  *kgo.Client
	// lastID is that of the latest row to be written.
	lastID int
}

// measureRestarts comes last, since it takes longer to remove its tables and topics than to end the servers.
func (b *bench) measureRestarts(out io.Writer) error {
	if !b.wants(restartWorkload) {
		return nil
	}
	e, err := b.newEstate(max(2, int(restartTables*b.scale)))
	if err != nil {
		return fmt.Errorf("load %s: %w", restartWorkload, err)
	}
	defer e.probe.Close()
	var all []restarts
	for _, c := range b.contenders {
		if c.name != ours && c.name != tuned {
			continue
		}
		r, err := e.measure(c)
		if err != nil {
			return errors.Join(fmt.Errorf("%s, %s: %w", restartWorkload, c, err), e.report(out, all))
		}
		all = append(all, r)
	}
	return e.report(out, all)
}

func (b *bench) newEstate(count int) (e *estate, err error) {
	log.Printf("making %d tables and their topics", count)
	e = &estate{bench: b, topics: topics{admin: b.admin, emptied: new(0)}}
	var creates strings.Builder
	for i := range count {
		table := fmt.Sprintf("t%05d", i)
		e.tables, e.topics.names = append(e.tables, table), append(e.topics.names, restartWorkload+"."+database+"."+table)
		fmt.Fprintf(&creates, restartTable, table)
	}
	var group errgroup.Group
	group.Go(func() error {
		// A file and a redo record for each table would take minutes, and no contender reads either.
		_, err := b.fill(&load{before: func(int) string {
			return "DROP TABLE orders; SET GLOBAL innodb_file_per_table = OFF; ALTER INSTANCE DISABLE INNODB REDO_LOG;\n" + creates.String() +
				"SET GLOBAL innodb_file_per_table = DEFAULT; ALTER INSTANCE ENABLE INNODB REDO_LOG;\n"
		}})
		return cmp.Or(err, e.writeAll())
	})
	group.Go(func() error {
		for names := range slices.Chunk(e.topics.names, topicsAtOnce) {
			if _, err := b.createTopics(1, names); err != nil {
				return err
			}
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	e.probe, err = b.broker.Client(kgo.ConsumeTopics(e.topics.names[0]))
	return e, err
}

// write adds a row to some tables, in transactions of up to a hundred.
func (e *estate) write(tables []string) error {
	e.lastID++
	var sql strings.Builder
	for some := range slices.Chunk(tables, 100) {
		sql.WriteString("BEGIN;\n")
		for _, table := range some {
			fmt.Fprintf(&sql, "INSERT INTO %s.%s (id, email, city, created_at) VALUES (%d, 'someone@example.com', 'Lagos', NOW(3));\n", database, table, e.lastID)
		}
		sql.WriteString("COMMIT;\n")
	}
	return e.db.Exec(sql.String())
}

func (e *estate) writeAll() error { return e.write(e.tables) }

// measure has binwire publish to every topic, before its restarts and after them. Debezium is spared that.
func (e *estate) measure(c contender) (r restarts, err error) {
	worker, err := c.start(e.broker, stack.WorkerConfig{JVM: c.jvm})
	if err != nil {
		return r, err
	}
	defer worker.Close()
	log.Printf("%s, %s", restartWorkload, c)
	r.contender = c.name
	if err := e.startFirst(c, worker); err != nil {
		return r, err
	}
	if r.firstMiB, err = memoryMiB(worker.PID(), peak); err != nil {
		return r, err
	}
	if err := worker.Stop(); err != nil {
		return r, err
	}
	if r.afterTerm, err = e.restart(worker, &r.restartMiB); err != nil {
		return r, err
	}
	worker.Kill()
	if r.afterKill, err = e.restart(worker, &r.restartMiB); err != nil || c.name != ours {
		return r, err
	}
	if err := e.awaitEach(e.writeAll); err != nil {
		return r, err
	}
	r.busyMiB, err = memoryMiB(worker.PID(), peak)
	return r, err
}

// startFirst returns once the connector streams.
func (e *estate) startFirst(c contender, worker *stack.Worker) error {
	began, name := time.Now(), restartWorkload+"-"+c.name
	config := e.db.Connector(restartWorkload, database).With(e.broker.History(name + "-history")).With(c.settings).
		With(stack.Config{"database.ssl.mode": e.sslMode})
	create := func() error { return worker.Create(name, config) }
	var err error
	if c.name == ours {
		config["snapshot.mode"] = "initial"
		err = e.awaitEach(create)
	} else {
		err = create()
	}
	// A row that precedes the connector's position is never published, so they are written until one is.
	for first, arrived := e.lastID+1, (time.Time{}); err == nil && arrived.IsZero(); {
		if time.Since(began) > firstStartLimit {
			status, err := worker.Status(name)
			return cmp.Or(err, fmt.Errorf("it does not stream after %v: %+v", firstStartLimit, status))
		}
		if err = e.write(e.tables[:1]); err == nil {
			arrived, err = e.awaitRow(first, time.Second)
		}
	}
	log.Printf("  first start %6.2f s", time.Since(began).Seconds())
	return err
}

// awaitEach waits until every topic has gained a record through an action.
func (e *estate) awaitEach(action func() error) error {
	before, _, err := e.topics.ends()
	if err := cmp.Or(err, action()); err != nil {
		return err
	}
	return stack.Eventually(func() error {
		time.Sleep(pollInterval * time.Duration(1+len(e.tables)/1000)) // asking is work for the broker too
		now, _, err := e.topics.ends()
		now.Each(func(end kadm.ListedOffset) {
			if was, _ := before.Lookup(end.Topic, end.Partition); err == nil && end.Offset <= was.Offset {
				err = fmt.Errorf("%s has gained no record", end.Topic)
			}
		})
		return err
	})
}

// restart writes a row while the worker is down. It gives the time from the start of the process until the broker
// has that row, and raises peakMiB to the process's peak by then.
func (e *estate) restart(worker *stack.Worker, peakMiB *float64) (time.Duration, error) {
	if err := e.write(e.tables[:1]); err != nil {
		return 0, err
	}
	began := time.Now()
	if err := worker.Spawn(); err != nil {
		return 0, err
	}
	arrived, err := e.awaitRow(e.lastID, restartLimit)
	if err != nil {
		return 0, err
	}
	mib, err := memoryMiB(worker.PID(), peak)
	if *peakMiB = max(*peakMiB, mib); err != nil || arrived.IsZero() {
		return 0, err
	}
	log.Printf("  restart     %6.2f s", arrived.Sub(began).Seconds())
	return arrived.Sub(began), nil
}

// awaitRow gives the broker's timestamp of the first table's row with at least an id, or zero if that takes too long.
func (e *estate) awaitRow(id int, patience time.Duration) (time.Time, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for {
		fetches := e.probe.PollFetches(ctx)
		for r := range fetches.RecordsAll() {
			if (form{}).rowID(r) >= id {
				return r.Timestamp, nil
			}
		}
		if err := fetches.Err(); errors.Is(err, context.DeadlineExceeded) {
			return time.Time{}, nil
		} else if err != nil {
			return time.Time{}, err
		}
	}
}

func (e *estate) report(out io.Writer, all []restarts) error {
	seconds := func(took time.Duration) string {
		if took == 0 {
			return fmt.Sprintf("over %.0f", restartLimit.Seconds())
		}
		return fmt.Sprintf("%.2f", took.Seconds())
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\n%-17s %-29s   %s\n", fmt.Sprint(len(e.tables), " tables"), "seconds until streaming again", "peak RSS MiB")
	const line = "%-17s %14s %14s %13s %8s %19s\n"
	fmt.Fprintf(&text, line, restartWorkload, "after SIGTERM", "after SIGKILL", "first start", "restart", "all tables written")
	for _, r := range all {
		busy := "-"
		if r.busyMiB > 0 {
			busy = fmt.Sprintf("%.0f", r.busyMiB)
		}
		fmt.Fprintf(&text, line, r.contender, seconds(r.afterTerm), seconds(r.afterKill), fmt.Sprintf("%.0f", r.firstMiB), fmt.Sprintf("%.0f", r.restartMiB), busy)
	}
	_, err := io.WriteString(out, text.String())
	return err
}
