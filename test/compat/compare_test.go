package compat

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/stack"
)

// A record holds what must be equal on both sides.
type record struct {
	partition           int32
	key, value, headers string
}

const (
	absent       = "(null)"
	anyPartition = -1
)

// readTopics returns one connector's records by topic, with route cut from the topics' names.
func readTopics(t *testing.T, route, prefix string) map[string][]record {
	names := slices.DeleteFunc(stack.Must(broker.Topics())(t), func(name string) bool {
		return !strings.HasPrefix(name, route+prefix)
	})
	if len(names) == 0 {
		t.Fatalf("no topic starts with %s", route+prefix)
	}
	topics := map[string][]record{}
	for _, r := range stack.Must(broker.Read(stack.Uncommitted, names...))(t) {
		name := strings.TrimPrefix(r.Topic, route)
		topics[name] = append(topics[name], comparablePart(r))
	}
	for _, records := range topics {
		slices.SortStableFunc(records, func(a, b record) int {
			if a.partition == anyPartition && b.partition == anyPartition {
				return cmp.Compare(a.value, b.value)
			}
			return cmp.Compare(a.partition, b.partition)
		})
	}
	return topics
}

// Each pattern holds the digits' number, so a clock in the wrong unit still shows.
var clocks = []struct {
	pattern *regexp.Regexp
	mask    string
}{
	{regexp.MustCompile(`"ts_ms":\d{13},"ts_us":\d{16},"ts_ns":\d{19}}`), `CLOCK}`},
	{regexp.MustCompile(`"ts_ms":\d{13},"databaseName"`), `CLOCK,"databaseName"`},
	// The source of a record that is made up at the start has the time of the start.
	{regexp.MustCompile(`"ts_ms":\d{13},("snapshot":"(?:true|first|last)\w*",.*?),"ts_us":\d{16},"ts_ns":\d{19},`), `CLOCK,$1,CLOCK,`},
}

var runID = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func comparablePart(r *kgo.Record) record {
	result := record{partition: anyPartition, key: absent, value: absent}
	if r.Key != nil {
		result.partition, result.key = r.Partition, string(r.Key)
	}
	if r.Value != nil {
		result.value = string(r.Value)
	}
	for _, clock := range clocks {
		result.value = clock.pattern.ReplaceAllString(result.value, clock.mask)
	}
	for _, header := range r.Headers {
		value := string(header.Value)
		if header.Key == "__debezium.context.runId" {
			value = runID.ReplaceAllString(value, "RUN")
		}
		if header.Key != "__binwire.id" {
			result.headers += fmt.Sprintf("%s=%s\n", header.Key, value)
		}
	}
	return result
}

func compareTopics(t *testing.T, want, got map[string][]record) {
	both := maps.Clone(want)
	maps.Copy(both, got)
	total := 0
	for _, topic := range slices.Sorted(maps.Keys(both)) {
		compareRecords(t, topic, want[topic], got[topic])
		total += len(want[topic])
	}
	t.Logf("compared %d records in %d topics", total, len(both))
	if t.Failed() {
		keepRecords(t, "debezium", want)
		keepRecords(t, "binwire", got)
	}
}

// keepRecords writes one side's records where `go test -artifacts` keeps them.
func keepRecords(t *testing.T, side string, topics map[string][]record) {
	var text []byte
	for _, topic := range slices.Sorted(maps.Keys(topics)) {
		for _, r := range topics[topic] {
			text = fmt.Appendf(text, "%s\t%d\t%s\t%s\t%q\n", topic, r.partition, r.key, r.value, r.headers)
		}
	}
	stack.Check(t, os.WriteFile(filepath.Join(t.ArtifactDir(), side+".tsv"), text, 0o600))
}

func compareRecords(t *testing.T, topic string, want, got []record) {
	if len(want) != len(got) {
		t.Errorf("%s: Debezium published %d records, and binwire %d", topic, len(want), len(got))
	}
	const maxShown = 3
	shown := 0
	for i := 0; i < min(len(want), len(got)) && shown < maxShown; i++ {
		if w, g := want[i], got[i]; w != g {
			t.Errorf("%s: record %d, %s, differs%s%s%s%s", topic, i, w.label(),
				difference("partition", fmt.Sprint(w.partition), fmt.Sprint(g.partition)),
				difference("key", w.key, g.key), difference("value", w.value, g.value), difference("headers", w.headers, g.headers))
			shown++
		}
	}
}

var statement = regexp.MustCompile(`"ddl":"(?:[^"\\]|\\.){0,100}`)

// label tells a record by its statement, or else by the end of its key.
func (r record) label() string {
	return cmp.Or(statement.FindString(r.value), r.key[max(0, len(r.key)-60):])
}

// difference shows the surroundings of the first byte that differs.
func difference(part, want, got string) string {
	if want == got {
		return ""
	}
	at := 0
	for at < min(len(want), len(got)) && want[at] == got[at] {
		at++
	}
	excerpt := func(s string) string { return s[max(0, at-100):min(len(s), at+150)] }
	return fmt.Sprintf("\n  %s, at byte %d:\n    Debezium: %s\n    binwire:  %s", part, at, excerpt(want), excerpt(got))
}
