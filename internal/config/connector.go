package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// MySQLConnector is the class of the only connector.
const MySQLConnector = "io.debezium.connector.mysql.MySqlConnector"

// ParseConnector parses and validates a connector's properties. The worker supplies the converters
// and the record size that they leave unset; nil stands for JsonConverter's and Kafka's defaults.
// The error is [Problems].
func ParseConnector(properties map[string]string, worker *Worker) (*Connector, error) {
	if worker == nil {
		worker = &Worker{Key: Converter{Schemas: true}, Value: Converter{Schemas: true}, MaxRecordBytes: defaultMaxRecordBytes}
	}
	c := &Connector{
		Filter:         &Filter{},
		Format:         Format{Key: worker.Key, Value: worker.Value},
		MaxRecordBytes: worker.MaxRecordBytes,
	}
	found := connectorTable.parse(properties, &connectorDraft{Connector: c, worker: worker})
	refuseMisspeltFilters(found)
	refuseStorageTopic(c.Format.TopicPrefix, worker, found)
	if err := found.err(); err != nil {
		return nil, err
	}
	c.Unused = found.unused
	return c, nil
}

// refuseStorageTopic keeps schema changes, which go to the topic named by the prefix, out of the worker's topics.
func refuseStorageTopic(prefix string, worker *Worker, found *findings) {
	if prefix != "" && slices.Contains([]string{worker.Configs.Name, worker.Offsets.Name, worker.Statuses.Name}, prefix) {
		found.refuse("topic.prefix", "it names the schema-change topic, and the worker keeps its own records there; choose another")
	}
}

// connectorDraft is a connector's settings while they are parsed.
type connectorDraft struct {
	*Connector
	worker *Worker
}

var connectorTable = slices.Concat(
	connectionRows, selectionRows, formatRows,
	converterRows("key.converter", true, func(c *connectorDraft) *Converter { return &c.Format.Key }),
	converterRows("value.converter", true, func(c *connectorDraft) *Converter { return &c.Format.Value }),
	deliveryRows,
	producerRows("producer.override.", "", "the largest record, in bytes; unset, the worker's producer.max.request.size",
		func(c *connectorDraft) *int { return &c.MaxRecordBytes }),
	// A refusal's wildcard is narrower than the unused one that follows it.
	refusedConnectorRows, oldNameRows(), clientRows[connectorDraft]("override."), unusedConnectorRows,
)

var connectionRows = table[connectorDraft]{
	require("name", "the connector's name, of up to "+strconv.Itoa(maxNameBytes)+" bytes",
		into(func(c *connectorDraft) *string { return &c.Name }, connectorName)),
	require("connector.class", "the class "+MySQLConnector, check[connectorDraft](connectorClass)),
	honour("tasks.max", "1", "a binlog is read by one task", check[connectorDraft](oneOf("1"), "1")),
	require("topic.prefix", "the name that starts each topic's name and keys the offset",
		into(func(c *connectorDraft) *string { return &c.Format.TopicPrefix }, topicName)),
	require("database.hostname", "MySQL's host name or address", into(func(c *connectorDraft) *string { return &c.Database.Host }, hostName)),
	honour("database.port", "3306", "MySQL's port",
		into(func(c *connectorDraft) *int { return &c.Database.Port }, between(1, math.MaxUint16))),
	require("database.user", "the MySQL account", text(func(c *connectorDraft) *string { return &c.Database.User })),
	honour("database.password", "", "its password, taken with any space around it", parser[connectorDraft]{
		set: func(c *connectorDraft, value string) error {
			c.Database.Password = value
			return nil
		},
	}),
	require("database.server.id", "a replica id that no other server or connector uses",
		into(func(c *connectorDraft) *uint32 { return &c.Database.ServerID }, between[uint32](1, math.MaxUint32))),
	honour("database.ssl.mode", "preferred", "whether TLS is used when the server offers it; its certificate is not checked",
		choice(func(c *connectorDraft) *SSLMode { return &c.Database.SSLMode }, SSLPreferred, SSLDisabled).
			later("use preferred, which encrypts if the server can, or disabled", "required", "verify_ca", "verify_identity")),
	honour("connect.timeout.ms", "30000", "the limit on connecting to MySQL",
		into(func(c *connectorDraft) *time.Duration { return &c.Database.ConnectTimeout }, milliseconds(1))),
	honour("snapshot.mode", "initial", "has to be set, since Debezium's default needs a snapshot; no_data streams from the present "+
		"on, and recovery reads the table definitions again for a stored offset",
		choice(func(c *connectorDraft) *SnapshotMode { return &c.Snapshot }, SnapshotNoData, SnapshotRecovery).
			later("set snapshot.mode=no_data to stream changes from now on, without the existing rows",
				"initial", "initial_only", "always", "when_needed", "configuration_based", "custom", "never").
			later("use today's name, no_data", "schema_only").
			later("use today's name, recovery", "schema_only_recovery")),
}

var selectionRows = slices.Concat(
	listRows("database", "db", func(f *Filter) *selection { return &f.databases }),
	listRows("table", "db.table", func(f *Filter) *selection { return &f.tables }),
	listRows("column", "db.table.column", func(f *Filter) *selection { return &f.columns }),
	table[connectorDraft]{
		honour("table.ignore.builtin", "true", "whether the tables of "+strings.Join(builtinDatabases, ", ")+" are left out",
			toggle(func(c *connectorDraft) *bool { return &c.Filter.captureBuiltin }, "false", "true")),
		honour("skipped.operations", "t", "the operations that are not published: any of c, u, d and t, or none",
			into(func(c *connectorDraft) *Operations { return &c.Skipped }, operations)),
	},
)

var formatRows = table[connectorDraft]{
	honour("topic.delimiter", ".", "what joins the parts of a topic's name",
		into(func(c *connectorDraft) *string { return &c.Format.TopicDelimiter }, topicName)),
	honour("tombstones.on.delete", "true", "whether a tombstone follows each delete",
		boolean(func(c *connectorDraft) *bool { return &c.Format.Tombstones })),
	honour("include.schema.changes", "true", "whether DDL is published to the topic named by topic.prefix",
		boolean(func(c *connectorDraft) *bool { return &c.SchemaChanges })),
	honour("extended.headers.enabled", "true", "whether records carry Debezium's context headers",
		boolean(func(c *connectorDraft) *bool { return &c.Format.ContextHeaders })),
	honour("decimal.handling.mode", "precise", "the form of DECIMAL",
		choice(func(c *connectorDraft) *DecimalMode { return &c.Format.Types.Decimal }, DecimalPrecise, DecimalDouble, DecimalString)),
	honour("bigint.unsigned.handling.mode", "", "unset, BIGINT UNSIGNED is an int64 and a value from 2^63 stops the connector; "+
		"long makes such a value negative, as Debezium does",
		choice(func(c *connectorDraft) *UnsignedBigIntMode { return &c.Format.Types.UnsignedBigInt }, UnsignedLong, UnsignedPrecise)),
	honour("time.precision.mode", string(TimeAdaptive), "the form of dates and times",
		choice(func(c *connectorDraft) *TimeMode { return &c.Format.Types.Time },
			TimeAdaptive, TimeConnect, TimeISOString, TimeMicroseconds, TimeNanoseconds)),
	honour("binary.handling.mode", "bytes", "the form of binary strings",
		choice(func(c *connectorDraft) *BinaryMode { return &c.Format.Types.Binary }, BinaryBytes, BinaryBase64, BinaryBase64URL, BinaryHex)),
	honour("enable.time.adjuster", "false", "true moves the years 1 to 99 to 19xx or 20xx, as Debezium does by default",
		boolean(func(c *connectorDraft) *bool { return &c.Format.Types.AdjustYears })),
}

var deliveryRows = table[connectorDraft]{
	honour("event.converting.failure.handling.mode", "fail", "what a value such as February 31 does; Debezium's default is warn",
		choice(func(c *connectorDraft) *FailureMode { return &c.Format.Types.Unconvertible }, FailureStops, FailureWarns, FailureSkips)),
	honour("statement.events.handling.mode", "fail", "what statement-format DML on a captured table does; warn drops it, as Debezium does",
		toggle(func(c *connectorDraft) *bool { return &c.WarnOnStatements }, "warn", "fail")),
	honour("errors.max.retries", "-1", "how often a lost connection is retried; -1 has no limit",
		into(func(c *connectorDraft) *int { return &c.MaxRetries }, between(-1, math.MaxInt32))),
	honour("retriable.restart.connector.wait.ms", "10000", "the longest pause between two attempts",
		into(func(c *connectorDraft) *time.Duration { return &c.MaxRetryWait }, milliseconds(1))),
	honour("exactly.once.support", "requested", "required refuses a worker without exactly.once.source.support=enabled",
		parser[connectorDraft]{[]string{"requested", "required"}, (*connectorDraft).checkExactlyOnce}),
	honour("offsets.storage.topic", "", "only the worker's offset.storage.topic",
		parser[connectorDraft]{set: (*connectorDraft).checkOffsetsTopic}),
}

// listRows covers the include list and the exclude list of one kind of name.
func listRows(kind, form string, list func(*Filter) *selection) table[connectorDraft] {
	row := func(key, about string, include bool) property[connectorDraft] {
		return honour(key, "", about, parser[connectorDraft]{set: func(c *connectorDraft, value string) error {
			chosen := list(c.Filter)
			if chosen.key != "" {
				return errors.New("it cannot be combined with " + chosen.key + "; remove one of them")
			}
			patterns, err := compilePatterns(value)
			*chosen = selection{key: key, patterns: patterns, include: include}
			return err
		}})
	}
	return table[connectorDraft]{
		row(kind+".include.list", "captures only each "+form+" that matches", true),
		row(kind+".exclude.list", "leaves out each "+form+" that matches", false),
	}
}

func (c *connectorDraft) checkExactlyOnce(value string) error {
	var required bool
	if err := toggle(func(*connectorDraft) *bool { return &required }, "required", "requested").set(c, value); err != nil {
		return err
	}
	if required && !c.worker.ExactlyOnce {
		return errors.New("this worker does not use Kafka transactions; set exactly.once.source.support=enabled in its properties, or use requested")
	}
	return nil
}

func (c *connectorDraft) checkOffsetsTopic(value string) error {
	if strings.TrimSpace(value) != c.worker.Offsets.Name {
		return errors.New("binwire does not support a connector's own offsets topic yet; remove the property")
	}
	return nil
}

// maxNameBytes lets a name fit into a URL and into Kafka's client and transactional ids.
const maxNameBytes = 4096

func connectorName(value string) (string, error) {
	switch {
	case !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl):
		return "", errors.New("a name is UTF-8 text without control characters; choose another")
	case len(value) > maxNameBytes:
		return "", fmt.Errorf("a name takes up to %d bytes; choose a shorter one", maxNameBytes)
	case value == "/":
		return "", errors.New("no REST call could address a lone slash; choose another name")
	}
	return value, nil
}

func connectorClass(value string) (string, error) {
	if _, err := oneOf(MySQLConnector, "MySqlConnector", "MySql")(value); err == nil {
		return MySQLConnector, nil
	}
	if strings.Contains(value, "MariaDb") {
		return "", errors.New("binwire does not support MariaDB yet; for a MySQL server, use " + MySQLConnector)
	}
	return "", errors.New("binwire runs only " + MySQLConnector + "; run other connectors on Kafka Connect")
}

func operations(value string) (Operations, error) {
	var set Operations
	if strings.EqualFold(value, "none") {
		return set, nil
	}
	members := map[string]*bool{"c": &set.Create, "u": &set.Update, "d": &set.Delete, "t": &set.Truncate}
	for code := range strings.SplitSeq(strings.ToLower(value), ",") {
		member, ok := members[strings.TrimSpace(code)]
		if !ok {
			return set, errors.New("list any of c, u, d and t with commas between them, or use none alone")
		}
		*member = true
	}
	return set, nil
}
