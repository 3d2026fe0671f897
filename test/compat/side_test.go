package compat

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

const sideTables = `CREATE DATABASE side; CREATE DATABASE side_other; CREATE DATABASE side_ignored;
	CREATE TABLE side.item_1 (id INT PRIMARY KEY, v INT, hidden INT);
	CREATE TABLE side.item_2 (id INT PRIMARY KEY, v INT, hidden INT);
	CREATE TABLE side_other.item_1 (id INT PRIMARY KEY, v INT, hidden INT);
	CREATE TABLE side.keyless (v INT);
	CREATE TABLE side_ignored.t (v INT);` + "CREATE TABLE side.`prix é$` (id INT PRIMARY KEY)"

const sideChanges = `USE side;
	INSERT INTO item_1 VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3);
	BEGIN;
	INSERT INTO keyless VALUES (1), (2);
	UPDATE item_1 SET id = id + 10 WHERE id < 3;
	INSERT INTO side_ignored.t VALUES (1);
	INSERT INTO item_2 VALUES (1, LENGTH('"é\\🌵'), 0);
	UPDATE item_1 SET hidden = 9, v = IF(id = 11, 5, v);
	INSERT INTO side_other.item_1 VALUES (1, 1, 1);
	DELETE FROM item_1 WHERE id = 3;
	DELETE FROM keyless;
	COMMIT;
	INSERT INTO side_ignored.t VALUES (2);
	UPDATE item_2 SET hidden = 4;
	ALTER TABLE item_2 ADD w INT;
	UPDATE item_2 SET w = 1;` + "INSERT INTO `prix é$` VALUES (1);"

// slowTransactions gives each statement a second of its own, which shows whose time each record takes.
const slowTransactions = `USE side;
	SET TIMESTAMP = 1700000001; BEGIN;
	SET TIMESTAMP = 1700000002; INSERT INTO slow VALUES (1);
	SET TIMESTAMP = 1700000003; INSERT INTO slow VALUES (2);
	SET TIMESTAMP = 1700000004; COMMIT;
	SET TIMESTAMP = 1700000005; BEGIN;
	SET TIMESTAMP = 1700000006; UPDATE slow SET id = 3 WHERE id = 2;
	SET TIMESTAMP = 1700000007; INSERT INTO side_ignored.t VALUES (3);
	SET TIMESTAMP = 1700000008; COMMIT;
	SET TIMESTAMP = 1700000009; BEGIN;
	SET TIMESTAMP = 1700000010; UPDATE slow SET id = 4 WHERE id = 3;
	SET TIMESTAMP = 1700000011; SAVEPOINT last;
	SET TIMESTAMP = 1700000012; COMMIT;
	SET TIMESTAMP = DEFAULT;`

func sideScripts() []script {
	// Thirteen tables make Java's hash table grow, which changes their order in an END.
	var tables, rows strings.Builder
	for i := range 13 {
		fmt.Fprintf(&tables, "CREATE TABLE side.t%d (id INT PRIMARY KEY);", i)
		fmt.Fprintf(&rows, "INSERT INTO side.t%d VALUES (1);", i)
	}
	return []script{
		{"mysql_changes", sideTables, "SET binlog_rows_query_log_events = ON;" + sideChanges},
		{"mariadb_changes", sideTables, sideChanges},
		{"slow transactions", "CREATE TABLE side.slow (id INT PRIMARY KEY)", slowTransactions},
		{"many tables", tables.String(), "BEGIN;" + rows.String() + "COMMIT"},
	}
}

func sideVariants() []variant {
	base := stack.Config{"database.include.list": "side,side_other,finish", "column.exclude.list": `.*\.hidden`}
	all := base.With(stack.Config{"provide.transaction.metadata": "true", "include.query": "true", "heartbeat.interval.ms": "200"})
	naming := func(strategy string) stack.Config {
		return base.With(stack.Config{"topic.naming.strategy": "io.debezium.schema." + strategy + "TopicNamingStrategy", "include.schema.changes": "false"})
	}
	return []variant{
		{"side-gtids", withGTIDs, all.With(stack.Config{"schema.name.adjustment.mode": "avro"})},
		{"side-files", withoutGTIDs, all.With(stack.Config{
			"skip.messages.without.change": "true", "skipped.operations": "d", "topic.transaction": "tx", "topic.heartbeat.prefix": "beat",
			"key.converter.schemas.enable": "false", "value.converter.schemas.enable": "false",
		})},
		{"side-mariadb", mariaDB, all.With(stack.Config{"skipped.operations": "c"})},
		{"side-regex", withGTIDs, naming("DefaultRegex").With(stack.Config{
			"topic.regex": `([^.]+)\.side\w*\.(item)_\d`, "topic.replacement": "$1.all_$2",
			"topic.key.field.regex": `.*\.(side\w*)\.item_(\d)`, "topic.key.field.replacement": "$1-$2", "topic.key.field.name": "shard",
		})},
		{"side-schema", withoutGTIDs, naming("SchemaRegex").With(stack.Config{
			"topic.regex": `(.*)\.marker`, "topic.replacement": "$1.finish.marker", "topic.key.enforce.uniqueness": "false",
		})},
		{"side-unicode", withGTIDs, naming("DefaultUnicode")},
	}
}

func TestSideTopicsEqualDebeziums(t *testing.T) {
	runBoth(t, sideScripts(), sideVariants())
	for _, v := range sideVariants() {
		t.Run(v.prefix, func(t *testing.T) {
			compareTopics(t, settled(t, routed, v), settled(t, "", v))
		})
	}
	for _, topic := range []string{"__debezium-heartbeat.side-gtids", "beat.side-files", "__debezium-heartbeat.side-mariadb"} {
		compareRecords(t, topic, heartbeats(t, routed, topic), heartbeats(t, "", topic))
	}
}

// settled reads a variant's topics without the END of the marker's transaction, which a connector may have been
// stopped before, and without the time of a BEGIN on MariaDB, for which Debezium gives that of the event before it.
func settled(t *testing.T, route string, v variant) map[string][]record {
	topics := readTopics(t, route, v.prefix)
	for name, records := range topics {
		for i, r := range records {
			if v.db.IsMariaDB() && strings.Contains(r.value, `"status":"BEGIN"`) {
				records[i].value = lastClock.ReplaceAllString(r.value, "CLOCK}")
			}
		}
		topics[name] = slices.DeleteFunc(records, func(r record) bool { return strings.Contains(r.value, `"data_collection":"finish.marker"`) })
	}
	return topics
}

var lastClock = regexp.MustCompile(`"ts_ms":\d{13}}`)

// heartbeats returns the different forms that a topic's records take.
func heartbeats(t *testing.T, route, topic string) []record {
	beats := readTopics(t, route, topic)[topic]
	for i := range beats {
		beats[i].value = lastClock.ReplaceAllString(beats[i].value, "CLOCK}")
	}
	return slices.Compact(beats)
}
