package config

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// with returns a copy of base in which each key=value wins.
func with(base map[string]string, assignments ...string) map[string]string {
	properties := maps.Clone(base)
	for _, assignment := range assignments {
		key, value, _ := strings.Cut(assignment, "=")
		properties[key] = value
	}
	return properties
}

var leastConnector = map[string]string{
	"name": "shop", "connector.class": MySQLConnector, "topic.prefix": "db1", "snapshot.mode": "no_data",
	"database.hostname": "mysql", "database.user": "cdc", "database.server.id": "5400",
}

func mustParse(t *testing.T, worker *Worker, assignments ...string) *Connector {
	t.Helper()
	c, err := ParseConnector(with(leastConnector, assignments...), worker)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// wantProblem checks that err is one problem, about key, that says cause.
func wantProblem(t *testing.T, err error, key, cause string) {
	t.Helper()
	problems, _ := errors.AsType[Problems](err)
	if len(problems) != 1 || problems[0].Key != key || !strings.Contains(problems[0].Cause, cause) {
		t.Errorf("want one problem with %s that says %q, have %v", key, cause, err)
	}
}

func TestConnectorDefaults(t *testing.T) {
	want := &Connector{
		Name:     "shop",
		Database: Database{Host: "mysql", Port: 3306, User: "cdc", ServerID: 5400, SSLMode: SSLPreferred, ConnectTimeout: 30 * time.Second},
		Format: Format{
			TopicPrefix: "db1", TopicDelimiter: ".", Key: Converter{Schemas: true}, Value: Converter{Schemas: true},
			Tombstones: true, ContextHeaders: true,
			Types: Types{Decimal: DecimalPrecise, Time: TimeAdaptive, Binary: BinaryBytes, Unconvertible: FailureStops},
		},
		Snapshot: SnapshotNoData, Skipped: Operations{Truncate: true}, SchemaChanges: true,
		MaxRetries: -1, MaxRetryWait: 10 * time.Second, MaxRecordBytes: 1048576,
	}
	if diff := cmp.Diff(want, mustParse(t, nil), cmpopts.IgnoreTypes(&Filter{})); diff != "" {
		t.Error(diff)
	}
}

func TestConnectorHonoursEverySetting(t *testing.T) {
	have := mustParse(t, nil,
		"database.hostname=[::1]", "database.port=3307 ", "database.password= p w ", "database.server.id=4294967295",
		"database.ssl.mode=DISABLED", "connect.timeout.ms=500", "snapshot.mode=recovery", "skipped.operations=c, U,d",
		"topic.delimiter=_", "tombstones.on.delete=False", "include.schema.changes=false", "extended.headers.enabled=false",
		"decimal.handling.mode=string", "bigint.unsigned.handling.mode=long", "time.precision.mode=connect",
		"binary.handling.mode=base64-url-safe", "enable.time.adjuster=true", "event.converting.failure.handling.mode=warn",
		"statement.events.handling.mode=warn", "errors.max.retries=0", "retriable.restart.connector.wait.ms=250",
		"producer.override.max.request.size=5000000", "tasks.max=1",
		"key.converter="+JSONConverter, "key.converter.schemas.enable=false",
		"value.converter=JsonConverter", "value.converter.decimal.format=numeric", "value.converter.replace.null.with.default=true")
	want := &Connector{
		Name: "shop",
		Database: Database{
			Host: "::1", Port: 3307, User: "cdc", Password: " p w ", ServerID: 4294967295,
			SSLMode: SSLDisabled, ConnectTimeout: 500 * time.Millisecond,
		},
		Format: Format{
			TopicPrefix: "db1", TopicDelimiter: "_", Value: Converter{Schemas: true, NumericDecimals: true, Nulls: NullsReplaced},
			Types: Types{
				Decimal: DecimalString, UnsignedBigInt: UnsignedLong, Time: TimeConnect, Binary: BinaryBase64URL,
				AdjustYears: true, Unconvertible: FailureWarns,
			},
		},
		Snapshot: SnapshotRecovery, Skipped: Operations{Create: true, Update: true, Delete: true}, WarnOnStatements: true,
		MaxRetryWait: 250 * time.Millisecond, MaxRecordBytes: 5000000,
	}
	if diff := cmp.Diff(want, have, cmpopts.IgnoreTypes(&Filter{})); diff != "" {
		t.Error(diff)
	}
	if skipped := mustParse(t, nil, "skipped.operations=none").Skipped; skipped != (Operations{}) {
		t.Errorf("none skips %+v", skipped)
	}
}

// Kafka Connect 4.4 ignores a connector's converter options unless it names the class too.
func TestConverterInheritance(t *testing.T) {
	inherited := Converter{NumericDecimals: true, Nulls: NullsKept}
	worker := &Worker{Key: inherited, Value: inherited, MaxRecordBytes: 77}

	c := mustParse(t, worker, "value.converter.schemas.enable=true")
	if c.Format.Value != inherited || c.MaxRecordBytes != 77 || !slices.Equal(c.Unused, []string{"value.converter.schemas.enable"}) {
		t.Errorf("without the class: %+v", c)
	}
	c = mustParse(t, worker, "value.converter="+JSONConverter)
	if c.Format.Value != (Converter{Schemas: true}) || c.Format.Key != inherited {
		t.Errorf("with the class: %+v", c.Format)
	}
}

func TestConnectorRefusals(t *testing.T) {
	const yet = "does not support"
	for assignment, cause := range map[string]string{
		"name=":                             "required",
		"name=\xff":                         "UTF-8",
		"name=a\nb":                         "control characters",
		"name=/":                            "lone slash",
		"name=" + strings.Repeat("华", 2000): "up to 4096 bytes",
		"topic.prefix= ":                    "required",
		"topic.prefix=华为":                   "ASCII letters",
		"tasks.max=2":                       "use 1",
		"database.hostname=db:3306":         "without a scheme, port",
		"database.port=65536":               "from 1 to 65535",
		"database.server.id=0":              "from 1 to 4294967295",
		"database.server.id=1e3":            "whole number",
		"database.ssl.mode=required":        yet,
		"database.ssl.mode=on":              "use preferred or disabled",
		"tombstones.on.delete=yes":          "use true or false",
		"skipped.operations=none,t":         "none alone",
		"time.precision.mode=adaptive":      "use adaptive_time_microseconds",
		"snapshot.mode=":                    "set snapshot.mode=no_data",
		"snapshot.mode=when_needed":         "set snapshot.mode=no_data",
		"snapshot.mode=schema_only":         "today's name, no_data",
		"exactly.once.support=required":     "exactly.once.source.support=enabled",
		"database.password=${file:/p:db}":   "config providers",
		"database.user=x${env:USER}":        "config providers",
		"connector.class=io.debezium.connector.mariadb.MariaDbConnector": "MariaDB yet",
		"connector.class=io.confluent.connect.s3.S3SinkConnector":        "runs only",
		"value.converter=io.confluent.connect.avro.AvroConverter":        yet,
		"table.whitelist=shop.orders":                                    "use table.include.list",
		"database.blacklist=hr":                                          "use database.exclude.list",
		"table.include.list=shop.(":                                      "regular expression",
		"table.include.list=,":                                           "lists nothing",
	} {
		key, _, _ := strings.Cut(assignment, "=")
		_, err := ParseConnector(with(leastConnector, assignment), nil)
		wantProblem(t, err, key, cause)
	}
	for _, key := range strings.Fields(`transforms predicates converters post.processors message.key.columns header.converter
		column.mask.with.8.chars column.mask.hash.v2.SHA-256.with.salt.x column.truncate.to.3.chars column.propagate.source.type
		datatype.propagate.source.type signal.data.collection signal.kafka.topic signal.enabled.channels heartbeat.interval.ms
		heartbeat.action.query provide.transaction.metadata topic.creation.default.partitions scan.startup.mode errors.tolerance
		errors.deadletterqueue.topic.name database.ssl.truststore database.sslMode driver.useSSL database.initial.statements
		producer.override.security.protocol producer.override.sasl.jaas.config producer.override.bootstrap.servers
		producer.override.partitioner.class admin.override.ssl.truststore.location include.query include.schema.comments
		skip.messages.without.change gtid.source.includes gtid.ignore.on.recovery schema.name.adjustment.mode topic.naming.strategy
		notification.enabled.channels inconsistent.schema.handling.mode schema.history.internal.store.only.captured.tables.ddl
		snapshot.locking.mode.custom.name sourceinfo.struct.maker offsets.storage.topic guardrail.collections.max`) {
		_, err := ParseConnector(with(leastConnector, key+"=1"), nil)
		wantProblem(t, err, key, yet)
	}
}

func TestPrefixIsNoStorageTopic(t *testing.T) {
	_, err := ParseConnector(with(leastConnector, "topic.prefix=offsets"), &Worker{Offsets: StorageTopic{Name: "offsets"}})
	wantProblem(t, err, "topic.prefix", "its own records")
}

func TestHarmlessValuesAreAccepted(t *testing.T) {
	c := mustParse(t, &Worker{ExactlyOnce: true, Offsets: StorageTopic{Name: "offsets"}},
		"transforms=", "heartbeat.interval.ms=0", "include.query=FALSE", "errors.tolerance=none ", "database.password=${not-a-provider}",
		"producer.override.security.protocol=plaintext", "exactly.once.support=required", "offsets.storage.topic=offsets")
	if len(c.Unused) > 0 {
		t.Errorf("unused: %v", c.Unused)
	}
}

func TestUnusedPropertiesAreReported(t *testing.T) {
	keys := strings.Fields(`#table.include.list _comment _table.exclude.list comment database.allowPublicKeyRetrieval
		database.connectionTimeZone database.dbname database.history.kafka.topic database.server.name database.whitelist max.batch.size
		producer.override.batch.size producer.override.compression.type schema.history.internal.kafka.topic
		schema.history.internal.producer.sasl.jaas.config schema.history.internal.store.only.captured.tables.ddl schema.include.list
		snapshot.include.collection.list snapshot.locking.mode table.include.list.old transforms.unwrap.type`)
	assignments := []string{"database.include.list=shop", "include.schema.changes=false"}
	for _, key := range keys {
		assignments = append(assignments, key+"=x")
	}
	if diff := cmp.Diff(keys, mustParse(t, nil, assignments...).Unused); diff != "" {
		t.Error(diff)
	}
}

func TestMisspeltFiltersAreRefused(t *testing.T) {
	for key, meant := range map[string]string{
		"table.inclde.list": "table.include.list", "table.exlcude.list": "table.exclude.list", "tables.include.list": "table.include.list",
		"database.include": "database.include.list", "TABLE_INCLUDE_LIST": "table.include.list", "table.include.list ": "table.include.list",
		"column.black.list": "column.exclude.list", "columns.exclude": "column.exclude.list", "include.tables": "table.include.list",
	} {
		_, err := ParseConnector(with(leastConnector, key+"=x"), nil)
		wantProblem(t, err, key, "did you mean "+meant)
	}
}

func TestAllProblemsAtOnceAndNoSecret(t *testing.T) {
	_, err := ParseConnector(with(leastConnector, "database.port=x", "database.user=", "database.ssl.keystore.password=hunter2",
		"database.hostname=mysql://cdc:hunter2@db", "table.include.list=a", "table.exclude.list=b"), nil)
	want := "configuration is invalid and contains the following 5 error(s):\n" +
		"database.hostname=`********`: give one host name or address, without a scheme, port or quotes\n" +
		"database.port=`x`: use a whole number from 1 to 65535\n" +
		"database.ssl.keystore.password=`********`: binwire does not support certificates for MySQL yet; remove the property\n" +
		"database.user is not set: it is required; set it to the MySQL account\n" +
		"table.exclude.list=`b`: it cannot be combined with table.include.list; remove one of them"
	if err == nil || err.Error() != want {
		t.Errorf("have %v\nwant %s", err, want)
	}
}

func TestNoRowHidesAnother(t *testing.T) {
	checkRowsAreReached(t, connectorTable)
	checkRowsAreReached(t, workerTable)
}

func checkRowsAreReached[S any](t *testing.T, rows table[S]) {
	t.Helper()
	for _, row := range rows {
		for _, key := range row.keys {
			if found, _ := rows.find(strings.ReplaceAll(key, "*", "x")); !slices.Equal(found.keys, row.keys) {
				t.Errorf("%s is hidden by the row of %s", key, found.keys[0])
			}
		}
	}
}
