package compat

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

const snapshotTables = `CREATE DATABASE snap; USE snap;
	CREATE TABLE signals (id VARCHAR(42) PRIMARY KEY, type VARCHAR(32), data VARCHAR(2048));
	CREATE TABLE blank (id INT PRIMARY KEY);
	CREATE TABLE item (id INT PRIMARY KEY, name VARCHAR(20) DEFAULT 'x', price DECIMAL(8,2), at TIMESTAMP(3) NULL);
	INSERT INTO item VALUES (1, 'é🌵', 1.5, '2020-01-02 03:04:05.678'), (2, '', NULL, NULL), (3, 'c', -7, NULL), (4, 'd', 0, NULL);
	CREATE TABLE keyless (v INT); INSERT INTO keyless VALUES (1), (2), (3);
	CREATE TABLE lone (id INT PRIMARY KEY); INSERT INTO lone VALUES (1);
	CREATE TABLE pair (a INT, b VARCHAR(5), PRIMARY KEY (a, b)); INSERT INTO pair VALUES (1, 'a'), (1, 'b'), (2, 'a')`

// snapshotRun is one configuration on both sides, whose notifications go to PREFIX-notes.
type snapshotRun struct {
	*testing.T
	variant
}

func sides() map[string]*stack.Worker {
	return map[string]*stack.Worker{routed: debezium, "": binwire}
}

func TestSnapshotsEqualDebeziums(t *testing.T) {
	debezium.LogOnFailure(t)
	binwire.LogOnFailure(t)
	for prefix, db := range map[string]*stack.MySQL{"snap-gtids": withGTIDs, "snap-mariadb": mariaDB, "snap-no-data": withoutGTIDs} {
		t.Run(prefix, func(t *testing.T) {
			t.Parallel()
			r := snapshotRun{t, variant{prefix, db, stack.Config{
				"snapshot.mode": "initial", "database.include.list": "snap", "signal.data.collection": "snap.signals",
				"schema.history.internal.store.only.captured.databases.ddl": "true",
				"notification.enabled.channels":                             "sink", "notification.sink.topic.name": prefix + "-notes",
			}}}
			if db == withoutGTIDs {
				r.config["snapshot.mode"] = "no_data"
			}
			r.createNotes()
			stack.Check(t, db.Exec(snapshotTables))
			t.Cleanup(func() { stack.Check(t, db.Exec("DROP DATABASE snap")) })
			stack.Check(t, debezium.Create(prefix, r.debeziumConnector()))
			stack.Check(t, binwire.Create(prefix, r.connector()))
			r.await("COMPLETED", 1)
			r.stop()
			r.compareOffsets()

			for _, worker := range sides() {
				stack.Check(t, worker.Resume(prefix))
			}
			r.await("SKIPPED", 1)
			r.signal("one", `{"data-collections":["snap.blank","snap.item","snap.pair"],
				"additional-conditions":[{"data-collection":"snap.item","filter":"id > 1"}]}`)
			r.await("COMPLETED", 2)
			r.signal("two", `{"type":"blocking","data-collections":["snap.item","snap.pair"],
				"additional-conditions":[{"data-collection":"snap.item","filter":"SELECT * FROM snap.item WHERE id < 4"}]}`)
			r.await("COMPLETED", 3)
			r.stop()
			compareTopics(t, r.topics(routed), r.topics(""))
		})
	}
}

// createNotes gives the notifications one partition, so that their order can be compared.
func (r snapshotRun) createNotes() {
	admin := stack.Must(broker.Admin())(r)
	defer admin.Close()
	created := stack.Must(admin.CreateTopics(r.Context(), 1, 1, nil, r.prefix+"-notes", routed+r.prefix+"-notes"))(r)
	stack.Check(r, created.Error())
}

func (r snapshotRun) signal(id, data string) {
	stack.Check(r, r.db.Exec(fmt.Sprintf("INSERT INTO snap.signals VALUES ('%s', 'execute-snapshot', '%s')", id, data)))
}

// await waits until both sides have sent so many notifications of a type.
func (r snapshotRun) await(kind string, count int) {
	for route, worker := range sides() {
		stack.Check(r, stack.Eventually(func() error {
			if err := healthy(worker, r.prefix); err != nil {
				return err
			}
			records, err := broker.Read(stack.Uncommitted, route+r.prefix+"-notes")
			found := 0
			for _, each := range records {
				found += strings.Count(string(each.Value), `"type":"`+kind+`"`)
			}
			if err == nil && found < count {
				return fmt.Errorf("%s%s has sent %s %d times, want %d", route, r.prefix, kind, found, count)
			}
			return err
		}))
	}
}

func (r snapshotRun) stop() {
	for _, worker := range sides() {
		stack.Check(r, worker.StopConnector(r.prefix))
	}
}

func (r snapshotRun) compareOffsets() {
	offsets := map[string]string{}
	for route, worker := range sides() {
		offset := stack.Must(worker.AwaitOffset(r.prefix))(r)
		offset.Offset["ts_sec"] = len(fmt.Sprint(offset.Offset["ts_sec"]))
		offsets[route] = string(stack.Must(json.Marshal(offset))(r))
	}
	if offsets[routed] != offsets[""] {
		r.Errorf("after the snapshot, Debezium's offset is %s, and binwire's %s", offsets[routed], offsets[""])
	}
}

var (
	randomID  = regexp.MustCompile(`"id":"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"`)
	timestamp = regexp.MustCompile(`"timestamp":\d{13}`)
	details   = regexp.MustCompile(`"additional_data":\{[^}]*\}`)
	// binwire shows no key in a notification, and does not list the signal table, which neither side reads. Debezium's total_rows is a guess.
	untold = regexp.MustCompile(`("(?:last_processed_key|maximum_key|total_rows)":")[^"]*|,snap\.signals`)
	// What a signal asks for has, in Debezium, the position and session of a row of the signal table.
	signalled = regexp.MustCompile(`("server_id":[1-9]\d*,)"gtid":[^,]*,("file":"[^"]*"),"pos":\d+,("row":\d+),"thread":\w+`)
	readTime  = regexp.MustCompile(`"ts_ms":\d{13},("snapshot":"(?:incremental|false)",.*?),"ts_us":\d{16},"ts_ns":\d{19},`)
)

func (r snapshotRun) topics(route string) map[string][]record {
	topics := readTopics(r.T, route, r.prefix)
	for name, records := range topics {
		for i := range records {
			switch each := &records[i]; name {
			case r.prefix + "-notes":
				value := untold.ReplaceAllString(timestamp.ReplaceAllString(randomID.ReplaceAllString(each.value, "ID"), "CLOCK"), "$1")
				each.key, each.value = randomID.ReplaceAllString(each.key, "ID"), details.ReplaceAllStringFunc(value, sortDetails)
			case r.prefix + ".snap.signals":
			default:
				each.value = readTime.ReplaceAllString(signalled.ReplaceAllString(each.value, "${1}PLACE,$2,$3"), "CLOCK,$1,CLOCK,")
			}
		}
	}
	return topics
}

// sortDetails undoes the order of a Java map, which differs from one JVM to the next.
func sortDetails(field string) string {
	entries := strings.Split(strings.TrimSuffix(strings.TrimPrefix(field, `"additional_data":{"`), `"}`), `","`)
	slices.Sort(entries)
	return strings.Join(entries, " ")
}
