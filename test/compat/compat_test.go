package compat

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

func TestSameRecordsAsDebezium(t *testing.T) {
	runBoth(t, readScripts(t), variants())
	for _, v := range variants() {
		t.Run(v.prefix, func(t *testing.T) {
			compareTopics(t, readTopics(t, routed, v.prefix), readTopics(t, "", v.prefix))
		})
	}
}

func readScripts(t *testing.T) []script {
	var scripts []script
	for _, path := range stack.Must(filepath.Glob("testdata/*.sql"))(t) {
		before, stream, found := strings.Cut("\n"+string(stack.Must(os.ReadFile(path))(t)), "\n-- stream\n")
		if !found {
			t.Fatalf("%s has no line `-- stream`", path)
		}
		scripts = append(scripts, script{path, before, stream})
	}
	if len(scripts) == 0 {
		t.Fatal("testdata has no scripts")
	}
	return scripts
}
