package config

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "saved")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestConnectorFilesAsPeopleSaveThem(t *testing.T) {
	want := map[string]string{"name": "华为", "id": "4294967295", "on": "true", "list": `a\.b,c`, "raw": "${x}"}
	const flat = `"id": 4294967295, "on": true,` + "\n" + `"list": "a\\.b,c", "raw": "${x}"`
	for _, content := range []string{
		"# a comment\nname=华为 \nid : 4294967295\non true\nlist=a\\\\.b,\\\n   c\nraw=${x}",
		`{"name": "华为", "config": {` + flat + "}}\n",
		`{"config": {"name": "华为", ` + flat + `}, "tasks": [], "type": "source"}`,
		"\n" + `{"name": "\u534e\u4e3a", ` + flat + "}",
	} {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
		if err != nil {
			t.Fatal(err)
		}
		for _, saved := range []string{content, "\ufeff" + content, strings.ReplaceAll(content, "\n", "\r\n"), utf16} {
			have, err := ReadConnector(save(t, saved))
			if err != nil || have.Name != "华为" || !maps.Equal(have.Properties, want) {
				t.Errorf("%q gives %v, %v", saved, have, err)
			}
		}
	}
}

func TestBadConnectorFiles(t *testing.T) {
	for content, cause := range map[string]string{
		"{\n\"name\": \"a\",\n}":                    "malformed JSON at line 3",
		"// a comment\n{\"name\": \"a\"}":           "JSON has no comments",
		`{"name": "a"`:                              "unexpected end",
		`[{"name": "a"}]`:                           "not a JSON array",
		`{"name": "a", "config": 1}`:                `"config" cannot be a JSON number`,
		`{"name": "a", "config": {"name": "b"}}`:    "does not match",
		`{"name": "a", "config": {"x": ["1"]}}`:     `"x" has to be a string`,
		"{\"name\": \"a\",\n\"x\": null}":           `line 2: "x" has to be a string`,
		"name=a\nlist=a,\\ \r\n  b":                 "line 2 has spaces after its last",
		"# nothing\n":                               "it is empty",
		`{"config": {}, "table.include.list": "a"}`: "move it inside",
		`{"config": {}, "initial_state": "ASLEEP"}`: "RUNNING, PAUSED or STOPPED",
		strings.Repeat("[", 100_000):                "max depth",
		"name=a\npassword=caf\xe9":                  "line 2 is not UTF-8",
		"n\x00a\x00":                                "line 1 is not UTF-8",
		`password=\uD83C\uDF35`:                     "write the character itself",
		"name=a\npath=C:\\users":                    "write a backslash",
		"name=" + strings.Repeat("华", MaxBytes):     "over the limit",
	} {
		path := save(t, content)
		if _, err := ReadConnector(path); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), path) {
			t.Errorf("%.40q gives %v, want %q", content, err, cause)
		}
	}
}

func TestWorkerFileIsNotJSON(t *testing.T) {
	if _, err := ReadWorker(save(t, `{"name": "a"}`)); err == nil || !strings.Contains(err.Error(), "comes first") {
		t.Error(err)
	}
}
