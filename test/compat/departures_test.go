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
		{"nanos", stack.Config{"time.precision.mode": "nanoseconds"}, "DATETIME", "'2500-01-01'", []string{"2500-01-01"},
			stack.Config{"time.precision.mode": "microseconds"}, "16725225600000000"},
		{"unmaskable", stack.Config{"column.mask.with.3.chars": ".*culprit"}, "INT", "1", []string{"column.mask.with.3.chars", "only text"},
			stack.Config{"column.exclude.list": ".*culprit"}, ""},
		{"namesakes", stack.Config{"field.name.adjustment.mode": "avro"}, "INT, culprit_ INT, culprit$ INT", "1, 2, 3", []string{"culprit_", "culprit$"},
			stack.Config{"field.name.adjustment.mode": "avro_unicode"}, "1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			name := "stops_" + c.name
			config := publishRow(t, withGTIDs, name, c.config, "culprit "+c.definition, c.value)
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

// Debezium cannot parse a table that has one of these.
func TestAddressesAreText(t *testing.T) {
	publishRow(t, mariaDB, "addresses", nil, "four INET4, six INET6", "'10.0.0.0', '2001:db8::'")
	if row := publishedRow(t, "addresses"); string(row["four"]) != `"10.0.0.0"` || string(row["six"]) != `"2001:db8::"` {
		t.Errorf("the row is %s", row)
	}
}

func TestTwoTablesNeverShareATopic(t *testing.T) {
	config := publishRow(t, withGTIDs, "clash", nil, "n INT", "1")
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
func publishRow(t *testing.T, db *stack.MySQL, name string, more stack.Config, columns, values string) stack.Config {
	binwire.LogOnFailure(t)
	config := db.Connector(name, name).With(more)
	stack.Check(t, binwire.Register(name, config))
	t.Cleanup(func() {
		stack.Check(t, binwire.Delete(name))
		stack.Check(t, db.Exec("DROP DATABASE "+name))
	})
	stack.Check(t, db.Exec(fmt.Sprintf(`SET sql_mode = 'ALLOW_INVALID_DATES';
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
