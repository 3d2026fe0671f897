package compat

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

// These tests run binwire alone. The variant "restored" compares the same
// values with Debezium's, under the options that bring its behaviour back.

func TestPublishesWhatTheDatabaseHolds(t *testing.T) {
	columns := []struct{ name, definition, value, want string }{
		{"null_with_default", "INT DEFAULT 2", "NULL", "null"},
		{"null_with_now", "DATETIME DEFAULT CURRENT_TIMESTAMP", "NULL", "null"},
		{"year_one", "DATE", "'0001-01-01'", "-719162"},
		{"year_42", "DATETIME", "'0042-06-01 00:00:00'", "-60828710400000"},
		{"year_zero", "YEAR", "0", "0"},
		{"real_number", "REAL", "0.1234567890123", "0.1234567890123"},
		{"largest_signed", "BIGINT UNSIGNED", "9223372036854775807", "9223372036854775807"},
		{"backslash", `ENUM('up\\down')`, "1", `"up\\down"`},
		{"spaces", "ENUM('fresh  ')", "1", `"fresh"`},
		{"binary_text", "VARCHAR(1) CHARACTER SET binary", "x'FE'", `"/g=="`},
		{"char_byte", "CHAR(2) BYTE", "x'01'", `"AQA="`},
		{"latin1_gap", "VARCHAR(1) CHARACTER SET latin1", "x'81'", "\"\u0081\""},
	}
	var definitions, values []string
	for _, c := range columns {
		definitions, values = append(definitions, c.name+" "+c.definition), append(values, c.value)
	}
	publishRow(t, "truth", nil, strings.Join(definitions, ", "), strings.Join(values, ", "))
	row := publishedRow(t, "truth")
	for _, c := range columns {
		if got := string(row[c.name]); got != c.want {
			t.Errorf("%s %s holding %s is published as %s, want %s", c.name, c.definition, c.value, got, c.want)
		}
	}
}

func TestStopsAtWhatItCannotPublish(t *testing.T) {
	for _, c := range []struct {
		name              string
		config            stack.Config
		definition, value string
		words             []string
		// wayOn is the setting that the error names, and want is the value under it.
		wayOn stack.Config
		want  string
	}{
		{"unsigned", nil, "BIGINT UNSIGNED", "9223372036854775808", []string{"9223372036854775808", "precise", "long"},
			stack.Config{"bigint.unsigned.handling.mode": "precise"}, `"AIAAAAAAAAAA"`},
		{"february", nil, "DATE NOT NULL", "'2011-02-31'", []string{"2011-02-31", "warn"},
			stack.Config{"event.converting.failure.handling.mode": "warn"}, "0"},
		{"hours", stack.Config{"time.precision.mode": "connect"}, "TIME", "'25:00:00'", []string{"25:00:00"},
			stack.Config{"time.precision.mode": "adaptive_time_microseconds"}, "90000000000"},
		{"spatial", nil, "POINT", "POINT(1, 2)", []string{"POINT"},
			stack.Config{"column.exclude.list": ".*culprit"}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			name := "stops_" + c.name
			config := publishRow(t, name, c.config, "culprit "+c.definition, c.value)
			trace := stack.Must(binwire.AwaitTask(name, "FAILED"))(t).Trace
			words := append(c.words, name+".t", "culprit", "id=7", "mysql-bin.")
			for setting := range c.wayOn {
				words = append(words, setting)
			}
			for _, word := range words {
				if !strings.Contains(trace, word) {
					t.Errorf("the error does not say %q: %s", word, trace)
				}
			}

			stack.Check(t, binwire.Update(name, config.With(c.wayOn)))
			if got := string(publishedRow(t, name)["culprit"]); got != c.want {
				t.Errorf("under %v the value is %s, want %s", c.wayOn, got, c.want)
			}
		})
	}
}

func TestTwoTablesNeverShareATopic(t *testing.T) {
	config := publishRow(t, "clash", nil, "n INT", "1")
	stack.Check(t, withGTIDs.Exec("USE clash; CREATE TABLE a_b LIKE t; CREATE TABLE a$b LIKE t; INSERT INTO a_b VALUES (1, 1)"))
	trace := stack.Must(binwire.AwaitTask("clash", "FAILED"))(t).Trace
	for _, word := range []string{"clash.a_b", "clash.a$b", "mysql-bin.", "table.exclude.list"} {
		if !strings.Contains(trace, word) {
			t.Errorf("the error does not say %q: %s", word, trace)
		}
	}
	stack.Check(t, binwire.Update("clash", config.With(stack.Config{"table.exclude.list": "clash.a[$]b"})))
	stack.Must(broker.Await(1, "clash.clash.a_b"))(t)
}

// publishRow starts a connector, with a database and a prefix of its name, and inserts a row for it.
func publishRow(t *testing.T, name string, more stack.Config, columns, values string) stack.Config {
	binwire.LogOnFailure(t)
	config := withGTIDs.Connector(name, name).With(more)
	stack.Check(t, binwire.Register(name, config))
	t.Cleanup(func() {
		stack.Check(t, binwire.Delete(name))
		stack.Check(t, withGTIDs.Exec("DROP DATABASE "+name))
	})
	stack.Check(t, withGTIDs.Exec(fmt.Sprintf(`SET sql_mode = 'ALLOW_INVALID_DATES';
		CREATE DATABASE %[1]s; CREATE TABLE %[1]s.t (id INT PRIMARY KEY, %s); INSERT INTO %[1]s.t VALUES (7, %[3]s)`, name, columns, values)))
	return config
}

func publishedRow(t *testing.T, name string) map[string]json.RawMessage {
	records := stack.Must(broker.Await(1, name+"."+name+".t"))(t)
	var event struct {
		Payload struct{ After map[string]json.RawMessage }
	}
	stack.Check(t, json.Unmarshal(records[0].Value, &event))
	return event.Payload.After
}
