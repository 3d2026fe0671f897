package ddl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/binwire/binwire/schemas/ddl"
	"github.com/binwire/binwire/test/stack"
)

// TestScripts runs each script on both kinds of server, unless its name begins with one.
func TestScripts(t *testing.T) {
	paths := stack.Must(filepath.Glob("testdata/*.sql"))(t)
	if len(paths) == 0 {
		t.Fatal("no scripts in testdata")
	}
	for _, server := range servers() {
		foreign := map[bool]string{false: "mariadb_", true: "mysql_"}[server.IsMariaDB()]
		for _, path := range paths {
			if name := filepath.Base(path); !strings.HasPrefix(name, foreign) {
				t.Run(string(server.Version)+"/"+name, func(t *testing.T) {
					followMain(t, server).judgeEach(string(stack.Must(os.ReadFile(path))(t)))
				})
			}
		}
	}
}

// judgeEach compares the catalog with the server after each statement of a script.
func (f *follower) judgeEach(script string) {
	f.t.Helper()
	for _, statement := range stack.Statements(script) {
		for _, logged := range f.run(statement) {
			if logged.Kind == ddl.Write {
				f.t.Errorf("%s\nwas taken for a write", statement)
			}
		}
		f.lookUpDoubts()
		if diff := f.differences(f.catalog); diff != "" {
			f.t.Fatalf("after %s\n(-server +catalog):\n%s", statement, diff)
		}
	}
	f.checkOtherRoutes()
}

// lookUpDoubts asks the server, as the connector does, about tables whose logged text may not be exact.
func (f *follower) lookUpDoubts() {
	for _, definition := range f.catalog.Definitions() {
		if definition.Table != nil && strings.Contains(definition.Table.Unknown, "exactly") {
			definition.Table = stack.Must(ddl.ReadTable(querier(f.judge), definition.ID))(f.t)
			definition.Dropped = definition.Table == nil
			f.catalog.Put(definition)
			f.stored = append(f.stored, definition)
		}
	}
}

// TestClientCharsets sends, for each character set of the server's that a client can use, names and
// labels with awkward characters: some end in the byte of a backslash or of a backtick.
func TestClientCharsets(t *testing.T) {
	f := followMain(t, db)
	for _, row := range f.ask(`SELECT character_set_name FROM information_schema.character_sets
		WHERE character_set_name NOT IN ('ucs2', 'utf16', 'utf16le', 'utf32', 'binary', 'swe7', 'ascii')`) {
		var word string
		for _, letter := range "表チ功亡乗乣éжαשاกაԱ한ž" {
			encoded := f.ask(fmt.Sprintf("SELECT CAST(CONVERT('%c' USING %s) AS BINARY)", letter, row[0]))[0][0]
			// MariaDB garbles a quoted name that has the byte of a backtick.
			if encoded != "?" && (!db.IsMariaDB() || !strings.Contains(encoded, "`")) {
				word += encoded
			}
		}
		stack.Check(t, f.writer.Exec("SET NAMES "+row[0]))
		// This goes round Exec, whose splitting does not know these character sets.
		stack.Must(f.writer.Execute(fmt.Sprintf("CREATE TABLE `%[1]s%[2]s` (`%[2]s` ENUM('%[2]s', '%[2]s\\'') CHARSET utf8mb4, "+
			"b VARBINARY(99) DEFAULT _binary'%[2]s', c INT)", row[0], word)))(t)
	}
	stack.Check(t, f.writer.Exec("SET NAMES sjis"))
	stack.Must(f.writer.Execute("CREATE TABLE \x95\x5c (\x83\x60 INT, e ENUM('\x83\x60\x95\x5c'))"))(t)
	f.catchUp()
	if diff := f.differences(f.catalog); diff != "" {
		t.Errorf("(-server +catalog):\n%s", diff)
	}
}
