package compat

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

// A divergence is a column on which the two sides differ on purpose. Each side's text is the
// value's JSON, with the default in its schema after it if there is one.
type divergence struct{ name, definition, value, binwire, debezium string }

var mysqlDivergences = []divergence{
	{"null_with_default", "INT DEFAULT 2", "NULL", "null default 2", "2 default 2"},
	{"null_with_now", "DATETIME DEFAULT CURRENT_TIMESTAMP", "NULL", "null default 0", "0 default 0"},
	{"year_one", "DATE", "'0001-01-01'", "-719162", "11323"},
	{"year_42", "DATETIME", "'0042-06-01 00:00:00'", "-60828710400000", "2285193600000"},
	{"year_zero", "YEAR", "0", "0", "1900"},
	{"real_number", "REAL", "0.1234567890123", "0.1234567890123", "0.12345679"},
	{"backslash", `ENUM('up\\down')`, "1", `"up\\down"`, `"up\\\\down"`},
	{"spaces", "ENUM('fresh  ')", "1", `"fresh"`, `"fresh  "`},
	{"binary_text", "VARCHAR(1) CHARACTER SET binary", "x'FE'", `"/g=="`, `"þ"`},
	{"char_byte", "CHAR(2) BYTE", "x'01'", `"AQA="`, `"\u0001"`},
	{"latin1_gap", "VARCHAR(1) CHARACTER SET latin1", "x'81'", "\"\u0081\"", "\"\ufffd\""},
	{"ukrainian", "VARCHAR(1) CHARACTER SET koi8u", "'ї'", `"ї"`, `"╖"`},
	{"json_time", "JSON", "JSON_ARRAY(TIME '-01:02:03')", `"[\"-01:02:03\"]"`, `"[\"02:0-3:0-3\"]"`},

	{"stars_default", "VARCHAR(9) DEFAULT 'secret'", "'secret'", `"***" default "***"`, `"***" default "secret"`},
	{"stars_cut", "VARCHAR(9)", "'secret'", `"***"`, `"se"`},
	{"hash_typed", "VARCHAR(8)", "'secret'", `"1590a9c2"`, `"secret"`},
	{"emoji_cut", "VARCHAR(9)", "'a🌵'", `"a"`, `"a\uD83C"`},
	{"sink_latin", "VARCHAR(9) CHARACTER SET latin1", "'é'", `"é"`, "\"\ufffd\""},
	{"sink_enum", "ENUM('a', 'b')", "'b'", `"b"`, `"2"`},
	{"sink_unsigned", "TINYINT UNSIGNED", "200", "1", "0"},
	{"fallback_first", "DATE", "'1970-01-03'", "2", "1"},
}

var mariaDBDivergences = []divergence{
	{"uuid_zeros", "UUID", "'123e4567-e89b-42d3-a456-426614170000'", `"123e4567-e89b-42d3-a456-426614170000"`, `"0000123e-4567-e89b-42d3-a45642661417"`},
}

var divergentRules = stack.Config{
	"database.include.list":               "divergent,finish",
	"column.mask.with.3.chars":            ".*stars.*",
	"column.truncate.to.2.chars":          ".*_cut",
	"column.mask.hash.v2.MD5.with.salt.s": ".*hash_typed",
	"column.propagate.source.type":        ".*hash_typed",
	"converters":                          "sink,zero",
	"sink.type":                           "io.debezium.connector.binlog.converters.JdbcSinkDataTypesConverter",
	"sink.selector.string":                ".*sink_(latin|enum)",
	"sink.selector.boolean":               ".*sink_unsigned",
	"zero.type":                           "io.debezium.connector.binlog.converters.ZeroDateFallbackConverter",
	"zero.selector":                       ".*fallback_first",
	"zero.fallback.date":                  "1970-01-02",
}

func TestDiffersFromDebeziumAsDocumented(t *testing.T) {
	runBoth(t,
		[]script{divergentScript("mysql_", mysqlDivergences), divergentScript("mariadb_", mariaDBDivergences)},
		[]variant{{"pinned-mysql", withGTIDs, divergentRules}, {"pinned-mariadb", mariaDB, divergentRules}})
	for prefix, divergences := range map[string][]divergence{"pinned-mysql": mysqlDivergences, "pinned-mariadb": mariaDBDivergences} {
		ours, theirs := firstRow(t, prefix+".divergent.t"), firstRow(t, routed+prefix+".divergent.t")
		for _, d := range divergences {
			if ours[d.name] != d.binwire || theirs[d.name] != d.debezium {
				t.Errorf("%s %s holding %s: binwire publishes %s and Debezium %s, want %s and %s",
					d.name, d.definition, d.value, ours[d.name], theirs[d.name], d.binwire, d.debezium)
			}
		}
	}
}

func divergentScript(name string, divergences []divergence) script {
	var definitions, values []string
	for _, d := range divergences {
		definitions, values = append(definitions, d.name+" "+d.definition), append(values, d.value)
	}
	return script{name, "CREATE DATABASE divergent", fmt.Sprintf("CREATE TABLE divergent.t (%s); INSERT INTO divergent.t VALUES (%s)",
		strings.Join(definitions, ", "), strings.Join(values, ", "))}
}

// firstRow returns the columns of a topic's first event, spelled as in a divergence.
func firstRow(t *testing.T, topic string) map[string]string {
	type schema struct {
		Field   string
		Default json.RawMessage
		Fields  []schema
	}
	var event struct {
		Schema  schema
		Payload struct{ After map[string]json.RawMessage }
	}
	stack.Check(t, json.Unmarshal(stack.Must(broker.Await(1, topic))(t)[0].Value, &event))
	row := map[string]string{}
	for _, column := range event.Schema.Fields[1].Fields {
		if row[column.Field] = string(event.Payload.After[column.Field]); column.Default != nil {
			row[column.Field] += " default " + string(column.Default)
		}
	}
	return row
}
