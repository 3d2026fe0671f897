package config

import (
	"fmt"
	"math"
	"time"

	"github.com/binwire/binwire/internal/config/javaregex"
)

// Capture holds what is made of the binlog's events, beside their format.
type Capture struct {
	// HeartbeatInterval is 0 if there are no heartbeats. HeartbeatQuery is heartbeat.action.query.
	HeartbeatInterval time.Duration
	HeartbeatQuery    string
	// MaxTables is guardrail.collections.max, or 0. MaxTablesStops says that more tables are a stop, and not a warning.
	MaxTables      int
	MaxTablesStops bool
	// OnlyCapturedTables and OnlyCapturedDatabases narrow the schema-change topic.
	OnlyCapturedTables, OnlyCapturedDatabases bool
	// Undefined is inconsistent.schema.handling.mode, and Unreadable is event.deserialization.failure.handling.mode.
	Undefined, Unreadable FailureMode
	// Reselections are the post processors, in order.
	Reselections []Reselection

	ddlFilter []pattern
}

const ddlFilterKey = "internal." + history + ".ddl.filter"

var captureRows = table[connectorDraft]{
	honour("heartbeat.interval.ms", "0", "the time between two records on the heartbeat topic; 0 sends none, and the offset advances all the same",
		into(func(c *connectorDraft) *time.Duration { return &c.Capture.HeartbeatInterval }, milliseconds(0))),
	honour("heartbeat.action.query", "", "a statement that is run once in each heartbeat interval, on a connection of its own",
		text(func(c *connectorDraft) *string { return &c.Capture.HeartbeatQuery })),
	honour("guardrail.collections.max", "0", "how many tables the schema-change topic may cover at a start; 0 is no limit",
		into(func(c *connectorDraft) *int { return &c.Capture.MaxTables }, between(0, math.MaxInt32))),
	honour("guardrail.collections.limit.action", "warn", "whether more tables than that stop the connector, or are only logged",
		toggle(func(c *connectorDraft) *bool { return &c.Capture.MaxTablesStops }, "fail", "warn")),
	honour(history+".store.only.captured.tables.ddl", "false", "whether the schema-change topic covers only captured tables and their databases",
		boolean(func(c *connectorDraft) *bool { return &c.Capture.OnlyCapturedTables })),
	honour(history+".store.only.captured.databases.ddl", "false", "whether the schema-change topic covers only captured databases",
		boolean(func(c *connectorDraft) *bool { return &c.Capture.OnlyCapturedDatabases })),
	honour(history+".skip.unparseable.ddl", "false", "either way, DDL that cannot be parsed does not stop the connector: its table's definition is read from the server",
		checkOneOf[connectorDraft]("true", "false")),
	honour(ddlFilterKey, "", "expressions for DDL that is followed but gets no schema-change record, and for statement-format DML that is passed over",
		into(func(c *connectorDraft) *[]pattern { return &c.Capture.ddlFilter }, statementPatterns)),
	honour("inconsistent.schema.handling.mode", "fail", "whether rows stop the connector or are passed over, if their table's definition is unknown or does not fit them",
		failureMode(func(c *connectorDraft) *FailureMode { return &c.Capture.Undefined })),
	honour("event.deserialization.failure.handling.mode", "fail", "whether an event that cannot be read, or an incident that the server has logged, stops the connector or is passed over",
		failureMode(func(c *connectorDraft) *FailureMode { return &c.Capture.Unreadable })),
	// parsePostProcessors reads it, together with the properties that it names.
	honour(postProcessorsKey, "", "aliases, each with a post.processors.ALIAS.type that is Debezium's ReselectColumnsPostProcessor, and its reselect options",
		anyText[connectorDraft]()),
}

// failureMode also accepts ignore, which Debezium treats as skip.
func failureMode[S any](field func(*S) *FailureMode) parser[S] {
	const ignore = "ignore"
	names := []string{string(FailureStops), string(FailureWarns), string(FailureSkips), ignore}
	return into(field, func(value string) (FailureMode, error) {
		name, err := oneOf(names...)(value)
		if name == ignore {
			return FailureSkips, nil
		}
		return FailureMode(name), err
	}, names...)
}

// statementPatterns reads a list of expressions in which a dot also matches the end of a line.
func statementPatterns(list string) ([]pattern, error) {
	names, err := parseNames(ddlFilterKey, list)
	patterns := names.patterns
	for i := 0; err == nil && i < len(patterns); i++ {
		patterns[i].matcher, err = compilePattern(patterns[i].text, javaregex.CaseInsensitive|javaregex.DotAll)
	}
	return patterns, err
}

// FiltersOut reports whether the DDL filter matches a statement.
func (c *Capture) FiltersOut(statement []byte) (bool, error) {
	for _, p := range c.ddlFilter {
		matched, err := p.matcher.MatchString(string(statement))
		if err != nil { // its text repeats the statement, which may hold secrets
			return false, fmt.Errorf("%s: gave up matching %#q, because it %s", ddlFilterKey, p.text, backtracking)
		}
		if matched {
			return true, nil
		}
	}
	return false, nil
}
