package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The connector classes. Either reads either kind of server: the class decides what events are named after.
const (
	MySQLConnector   = "io.debezium.connector.mysql.MySqlConnector"
	MariaDBConnector = "io.debezium.connector.mariadb.MariaDbConnector"
)

// ParseConnector parses and validates a connector's properties. The worker supplies the converters
// and the record size that they leave unset; nil stands for JsonConverter's and Kafka's defaults.
// The error is [Problems].
func ParseConnector(properties map[string]string, worker *Worker) (*Connector, error) {
	fromWorker := worker != nil
	if !fromWorker {
		worker = &Worker{Key: Converter{Schemas: true}, Value: Converter{Schemas: true}, MaxRecordBytes: defaultMaxRecordBytes}
	}
	c := &Connector{
		Filter:   &Filter{},
		Format:   Format{Key: worker.Key, Value: worker.Value, Header: worker.Header},
		Delivery: Delivery{MaxRecordBytes: worker.MaxRecordBytes},
	}
	resolved := worker.Providers.resolve(properties)
	current := modernize(resolved.properties)
	found := connectorTable.parse(current.properties, &connectorDraft{Connector: c, worker: worker})
	converters{&c.Format.Key, &c.Format.Value, &c.Format.Header}.parse("", found)
	parseConverters(&c.Format.Types, found)
	parsePostProcessors(c, found)
	parseTransforms(c, found)
	c.Snapshot.complete(found)
	c.Startup.complete(&c.Snapshot, found)
	completeClients(c, worker, found)
	parseTopicGroups(c, worker, found)
	completeChannels(c, worker, found)
	completeHistory(&c.History, worker, found.given)
	refuseMisspeltKeys(connectorTable, found, misspeltList, misspeltFieldList, misspeltMask)
	checkTopics(c, worker, found)
	if fromWorker {
		refuseForeignFiles(worker, found)
	}
	current.report(found)
	resolved.report(found)
	c.Provided = resolved.provided
	if err := found.err(); err != nil {
		return nil, err
	}
	c.Unused, c.OldNames = found.unused, current.today
	return c, nil
}

// connectorDraft is a connector's settings while they are parsed.
type connectorDraft struct {
	*Connector
	worker *Worker
}

var connectorTable = slices.Concat(
	identityRows, databaseRows, snapshotRows, startupRows, signalRows, selectionRows, formatRows, namingRows, typeRows,
	connectorConverterRows, transformRows, captureRows, deliveryRows, creationRows, historyRows, connectorClientRows,
	// A refusal's wildcard is narrower than the unused one that follows it.
	refusedConnectorRows, unusedConnectorRows,
)

var identityRows = table[connectorDraft]{
	require("name", "the connector's name, of up to "+strconv.Itoa(maxNameBytes)+" bytes",
		parser[connectorDraft]{set: func(c *connectorDraft, name string) (err error) {
			c.Name, err = connectorName(name) // untrimmed, since it keys the offset
			return err
		}}),
	require("connector.class", "the class, which decides what events are named after; either reads MySQL and MariaDB",
		into(func(c *connectorDraft) *bool { return &c.Format.MariaDB }, isMariaDBClass, MySQLConnector, MariaDBConnector)),
	honour("tasks.max", "1", "a binlog is read by one task", checkOneOf[connectorDraft]("1")),
	require("topic.prefix", "the name that starts each topic's name and keys the offset",
		into(func(c *connectorDraft) *string { return &c.Format.TopicPrefix }, topicName)),
}

var selectionRows = slices.Concat(
	listRows("database", "db", func(f *Filter) *selection { return &f.databases }),
	listRows("table", "db.table", func(f *Filter) *selection { return &f.tables }),
	listRows("column", "db.table.column", func(f *Filter) *selection { return &f.columns }),
	table[connectorDraft]{
		honour("table.ignore.builtin", "true", "whether the tables of "+strings.Join(builtinDatabases, ", ")+" are left out",
			toggle(func(c *connectorDraft) *bool { return &c.Filter.captureBuiltin }, "false", "true")),
		honour("skipped.operations", "t", "the operations that are not published: any of c, u, d and t, or none",
			into(func(c *connectorDraft) *Operations { return &c.Format.Skipped }, operations)),
	},
)

// listRows covers the include list and the exclude list of one kind of name.
func listRows(kind, form string, list func(*Filter) *selection) table[connectorDraft] {
	row := func(key, about string, include bool) property[connectorDraft] {
		return honour(key, "", about, parser[connectorDraft]{set: func(c *connectorDraft, value string) error {
			chosen := list(c.Filter)
			if chosen.key != "" {
				return errors.New("it cannot be combined with " + chosen.key + "; remove one of them")
			}
			names, err := parseNames(key, value)
			*chosen = selection{names, include}
			return err
		}})
	}
	return table[connectorDraft]{
		row(kind+".include.list", "captures only each "+form+" that matches", true),
		row(kind+".exclude.list", "leaves out each "+form+" that matches", false),
	}
}

// maxNameBytes lets a name fit into a URL and into Kafka's client and transactional ids.
const maxNameBytes = 4096

func connectorName(name string) (string, error) {
	switch {
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "", errors.New("a name is UTF-8 text without control characters; choose another")
	case len(name) > maxNameBytes:
		return "", fmt.Errorf("a name takes up to %d bytes; choose a shorter one", maxNameBytes)
	}
	return name, nil
}

// Class returns the full name of the connector's class, which Connect lets users shorten.
func Class(properties map[string]string) string {
	if mariaDB, _ := isMariaDBClass(strings.TrimSpace(properties["connector.class"])); mariaDB {
		return MariaDBConnector
	}
	return MySQLConnector
}

func isMariaDBClass(value string) (bool, error) {
	name, err := oneOf(MySQLConnector, "MySqlConnector", "MySql", MariaDBConnector, "MariaDbConnector", "MariaDb")(value)
	if err != nil {
		return false, errors.New("binwire runs only " + MySQLConnector + " and " + MariaDBConnector + "; run other connectors on Kafka Connect")
	}
	return strings.Contains(name, "MariaDb"), nil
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
