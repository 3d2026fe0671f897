package config

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/configuration.md")

const (
	referencePath   = "../../docs/configuration.md"
	referenceMarker = "<!-- The rest is generated: go test ./internal/config -run Reference -update -->\n"
)

func TestReferenceIsCurrent(t *testing.T) {
	page, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), referenceMarker)
	want := prose + referenceMarker + reference("Connector", connectorTable) + oldNameReference() + reference("Worker", workerTable)
	if *update {
		if err := os.WriteFile(referencePath, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want, string(page)); diff != "" {
		t.Errorf("docs/configuration.md is stale; run this test with -update (-want +have):\n%s", diff)
	}
}

func reference[S any](subject string, rows table[S]) string {
	sections := map[treatment]string{}
	var twins []string // the keys of the rows before, if they say the same
	for i, p := range rows {
		if next := i + 1; p.treatment == honoured && next < len(rows) && rows[next].about == p.about && rows[next].fallback == p.fallback {
			twins = append(twins, p.keys...)
			continue
		}
		cells := []string{code(slices.Concat(twins, p.keys)...)}
		twins = nil
		switch p.treatment {
		case honoured:
			fallback := code(p.fallback)
			if p.required {
				fallback = "required"
			}
			cells = append(cells, fallback, code(p.parser.accepts...), p.about)
		case unused:
			cells = append(cells, p.about)
		case refused:
			cells = append(cells, strings.TrimSuffix(p.about, ","), code(p.harmless...), p.wayOn)
		}
		sections[p.treatment] += "| " + strings.Join(cells, " | ") + " |\n"
	}
	return fmt.Sprintf(`
## %s properties

| Property | Default | Values | Meaning |
|---|---|---|---|
%s
### Not supported yet

| Property | Asks for | Accepted as | Instead |
|---|---|---|---|
%s
### Accepted and unused

| Property | Why |
|---|---|
%s`, subject, sections[honoured], sections[refused], sections[unused])
}

func oldNameReference() string {
	rows := "\n### Old names\n\n| Old | Today |\n|---|---|\n"
	for _, name := range oldNames {
		if strings.HasSuffix(name.old, ".") {
			name.old, name.today = name.old+"*", name.today+"*"
		}
		rows += "| " + code(name.old) + " | " + code(name.today) + " |\n"
	}
	for _, old := range slices.Sorted(maps.Keys(oldSnapshotModes)) {
		mode := "snapshot.mode=" + old
		rows += "| " + code(mode) + " | " + code(modernize(map[string]string{"snapshot.mode": old}).today[mode]) + " |\n"
	}
	return rows
}

func code(words ...string) string {
	if joined := strings.Join(words, "`, `"); joined != "" {
		return "`" + joined + "`"
	}
	return ""
}
