// Package flink writes the Flink SQL that reads a connector's topics as MySQL's tables. It does no I/O.
//
// Each table becomes a keyed table that declares the fields as they are published, and a view that turns them back
// into MySQL's values. A setting under which a value would not be true is refused by name, and no SQL is given.
//
// The package keeps no state, and any goroutine may call it.
package flink

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// ErrUntrue is wrapped when Flink would not get MySQL's values from the connector as it is set up.
var ErrUntrue = errors.New("these topics would not give Flink the rows that MySQL holds")

const (
	rawSuffix = "_raw"
	// mostProblems is how many an error lists, since one setting can concern thousands of columns.
	mostProblems = 10
)

// Source is a connector and its tables.
type Source struct {
	Settings *config.Connector
	Tables   []*schemas.Table
}

// Options are the reader's choices.
type Options struct {
	// Bounded has a job end at the last record that it finds at its start.
	Bounded bool
	// Properties are those of Flink's Kafka consumer. They win over ours.
	Properties map[string]string
}

// Topic names the topic of a table's rows, or is empty if each row decides.
func Topic(settings *config.Connector, id schemas.TableID) string {
	return settings.Format.Destination(settings.Format.Topic(id.Database, id.Name))
}

// script is SQL that is being written, and the reasons why it would not do.
type script struct {
	Source
	Options
	text     strings.Builder
	problems []string
	// names and topics give the table that has taken each.
	names, topics map[string]schemas.TableID
}

// SQL gives, for each table, a keyed table of its topic's events and a view of its rows.
func SQL(source Source, options Options) (string, error) {
	s := &script{Source: source, Options: options, names: map[string]schemas.TableID{}, topics: map[string]schemas.TableID{}}
	if s.checkSettings(); len(s.problems) == 0 {
		s.writeAll()
	}
	if extra := len(s.problems) - mostProblems; extra > 0 {
		s.problems = append(s.problems[:mostProblems], fmt.Sprintf("and %d more", extra))
	}
	if len(s.problems) > 0 {
		return "", fmt.Errorf("%w:\n%s", ErrUntrue, strings.Join(s.problems, "\n"))
	}
	return s.text.String(), nil
}

func (s *script) refuse(format string, arguments ...any) {
	s.problems = append(s.problems, fmt.Sprintf(format, arguments...))
}

func (s *script) checkSettings() {
	format := &s.Settings.Format
	if format.Value.Encoding != config.JSONEncoding {
		s.refuse("the SQL reads JSON; set value.converter=%s", config.JSONConverter)
	}
	if format.Skipped != (config.Operations{Truncate: true}) {
		s.refuse("Flink needs every insert, update and delete, and fails at a truncate; set skipped.operations=t")
	}
	for _, t := range format.Transforms {
		switch t.Options.(type) {
		case *config.RegexRouter, *config.TableRouter:
		default:
			s.refuse("transform %s does more than rename topics; remove it from transforms", t.Name)
		}
	}
	if len(s.Tables) == 0 {
		s.refuse("the connector captures no table; see database.include.list and table.include.list")
	}
}

func (s *script) writeAll() {
	// Debezium repeats events after a crash, and so does a table that is read again.
	s.text.WriteString("SET 'table.exec.source.cdc-events-duplicate' = 'true';\n")
	uses := map[string]int{}
	for _, table := range s.Tables {
		uses[table.ID.Name]++
	}
	for _, table := range s.Tables {
		name := table.ID.Name
		if stem, suffixed := strings.CutSuffix(name, rawSuffix); uses[name] > 1 || suffixed && uses[stem] > 0 {
			name = table.ID.Database + "_" + name
		}
		if s.claim(table, name) {
			s.write(table, name)
		}
	}
}

const leaveOut = "leave the table out with table.exclude.list"

func (s *script) claim(table *schemas.Table, name string) bool {
	before, id, topic := len(s.problems), table.ID, Topic(s.Settings, table.ID)
	for _, name := range []string{name, name + rawSuffix} {
		if other, taken := s.names[name]; taken {
			s.refuse("%q and %q would both be named %q; %s", other, id, name, leaveOut)
		}
		s.names[name] = id
	}
	misrouted := s.Settings.Format.CheckRouted(topic)
	switch other, shared := s.topics[topic]; {
	case table.Unknown != "":
		s.refuse("the definition of %q is not known yet, since %s", id, table.Unknown)
	case !fitsInQuotes(name):
		s.refuse("no name in Flink can hold the line break in %q; %s", id, leaveOut)
	case topic == "":
		s.refuse("the rows of %q go to more than one topic; remove the predicates from transforms", id)
	case misrouted != nil:
		s.refuse("%v", misrouted)
	case shared:
		s.refuse("%q and %q share topic %s; give each its own, in transforms or topic.naming.strategy", other, id, topic)
	}
	s.topics[topic] = id
	return len(s.problems) == before
}

func (s *script) write(table *schemas.Table, name string) {
	var declared, selected, key []string
	types := s.Settings.Format.Types
	fields := map[string]string{}
	for i := range table.Columns {
		column := &table.Columns[i]
		if column.Hidden || !s.Settings.Filter.Column(table.ID.Database, table.ID.Name, column.Name) {
			continue
		}
		field := identifier(types.FieldNames.Field(column.Name))
		read, err := readingOf(table, column, field, &s.Settings.Format)
		if err != nil {
			s.refuse("column %q of %q: %v", column.Name, table.ID, err)
		}
		if fields[column.Name] = field; read.value != identifier(column.Name) {
			read.value += " AS " + identifier(column.Name)
		}
		declared, selected = append(declared, field+" "+read.declared), append(selected, read.value)
	}
	names, err := table.MessageKey(types)
	if err != nil {
		s.refuse("%v", err)
	} else if len(names) == 0 {
		s.refuse("%q has no key; name its unique columns in message.key.columns, or %s", table.ID, leaveOut)
	}
	for _, column := range names {
		if key = append(key, fields[column]); fields[column] == "" || types.Rules.Conceals(table.ID.String(), column) {
			s.refuse("Flink takes the key of %q from its values, so column %q has to be there whole; see column.include.list, column.exclude.list and the masks", table.ID, column)
		}
	}
	const between = ",\n  "
	raw := identifier(name + rawSuffix)
	fmt.Fprintf(&s.text, "\nCREATE TABLE %s (\n  %s,\n  PRIMARY KEY (%s) NOT ENFORCED\n) WITH (\n  %s\n);\n",
		raw, strings.Join(declared, between), strings.Join(key, ", "), strings.Join(s.tableOptions(Topic(s.Settings, table.ID)), between))
	fmt.Fprintf(&s.text, "\nCREATE VIEW %s AS SELECT\n  %s\nFROM %s;\n", identifier(name), strings.Join(selected, between), raw)
}

func (s *script) tableOptions(topic string) (options []string) {
	set := func(key, value string) { options = append(options, literal(key)+" = "+literal(value)) }
	set("connector", "kafka")
	set("topic", topic)
	set("scan.startup.mode", "earliest-offset")
	if s.Bounded {
		set("scan.bounded.mode", "latest-offset")
	}
	set("format", "debezium-json")
	set("debezium-json.schema-include", strconv.FormatBool(s.Settings.Format.Value.Schemas))
	set("debezium-json.timestamp-format.standard", "ISO-8601")
	cluster := &s.Settings.Clients.Producer
	properties := map[string]string{"bootstrap.servers": strings.Join(cluster.Brokers, ","), "isolation.level": "read_committed"}
	if cluster.Protocol.Encrypts() || cluster.Protocol.LogsIn() {
		properties["security.protocol"] = string(cluster.Protocol)
	}
	if cluster.Protocol.LogsIn() {
		properties["sasl.mechanism"] = string(cluster.Mechanism)
	}
	maps.Copy(properties, s.Properties)
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		set("properties."+key, properties[key])
	}
	return options
}

func fitsInQuotes(name string) bool { return !strings.ContainsAny(name, "\r\n") }

func identifier(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
