package ddl_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/binwire/binwire/schemas/ddl"
	"github.com/binwire/binwire/test/stack"
)

func TestScripts(t *testing.T) {
	paths := stack.Must(filepath.Glob("testdata/*.sql"))(t)
	if len(paths) == 0 {
		t.Fatal("no scripts in testdata")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			f := follow(t, db)
			f.run("CREATE DATABASE d_main; USE d_main")
			for _, statement := range stack.Statements(string(stack.Must(os.ReadFile(path))(t))) {
				for _, logged := range f.run(statement) {
					if logged.Kind == ddl.Write {
						t.Errorf("%s\nwas taken for a write", statement)
					}
				}
				if diff := f.differences(f.catalog); diff != "" {
					t.Fatalf("after %s\n(-server +catalog):\n%s", statement, diff)
				}
			}
			f.checkOtherRoutes()
		})
	}
}
