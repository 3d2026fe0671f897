package ddl_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-mysql-org/go-mysql/client"

	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
	"github.com/binwire/binwire/test/stack"
)

func inMain(name string) schemas.TableID { return schemas.TableID{Database: "d_main", Name: name} }

func followMain(t *testing.T, server *stack.MySQL) *follower {
	t.Helper()
	f := follow(t, server)
	f.run("CREATE DATABASE d_main; USE d_main")
	return f
}

func TestReadServerOverridesTheSession(t *testing.T) {
	f := followMain(t, db)
	f.run("SET NAMES utf8mb4 /*!80030 , sql_generate_invisible_primary_key = ON */; CREATE TABLE `ä` (`select` ENUM('é\\\\') CHARSET latin1); CREATE TABLE b (x INT)")
	reader := openSession(t, db)
	stack.Check(t, reader.Exec("SET NAMES latin1, sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES', sql_quote_show_create = OFF, "+
		"sql_select_limit = 1 /*!80030 , show_gipk_in_create_table_and_information_schema = OFF */"))
	catalog, _, err := ddl.ReadServer(querier(reader), notBuiltIn)
	stack.Check(t, err)
	if diff := f.differences(catalog); diff != "" {
		t.Errorf("(-server +catalog):\n%s", diff)
	}
}

func TestReadServerWithFewGrants(t *testing.T) {
	f := followMain(t, db)
	f.run(`CREATE TABLE open (a INT); CREATE TABLE partly (a INT, b INT); CREATE TABLE closed (a INT); CREATE VIEW v AS SELECT 1;
		CREATE USER narrow; GRANT SELECT ON open TO narrow; GRANT SELECT ON v TO narrow; GRANT SELECT (a) ON partly TO narrow`)
	t.Cleanup(func() { stack.Check(t, db.Exec("DROP USER narrow")) })
	narrow := &stack.Session{Conn: stack.Must(client.Connect(db.Addr(), "narrow", "", ""))(t)}
	t.Cleanup(func() { _ = narrow.Close() })
	catalog, _, err := ddl.ReadServer(querier(narrow), notBuiltIn)
	stack.Check(t, err)
	if table := catalog.Table(inMain("open")); table == nil || len(table.Columns) != 1 {
		t.Errorf("open = %+v, want one column", table)
	}
	if table := catalog.Table(inMain("partly")); table == nil || !strings.Contains(table.Unknown, "denied") {
		t.Errorf("partly = %+v, want it unknown for the server's reason", table)
	}
	if _, untold := catalog.Writes(ddl.Parse(ddl.Query{Text: []byte("DELETE FROM d_main.v")})); !strings.Contains(untold, "SHOW VIEW") {
		t.Errorf("a write through the view gives %q, want the missing grant", untold)
	}
	if closed, view := catalog.Table(inMain("closed")), catalog.Table(inMain("v")); closed != nil || view != nil {
		t.Errorf("closed = %+v and v = %+v, want neither", closed, view)
	}
}

func TestReadServerUnderstandsTheServersOwnTables(t *testing.T) {
	catalog, _, err := ddl.ReadServer(querier(openSession(t, db)), func(string) bool { return true })
	stack.Check(t, err)
	for _, row := range stack.Must(db.Query("SELECT table_schema, table_name, COUNT(*) FROM information_schema.columns " +
		"JOIN information_schema.tables USING (table_schema, table_name) WHERE table_type = 'BASE TABLE' GROUP BY 1, 2"))(t) {
		table := catalog.Table(schemas.TableID{Database: row[0], Name: row[1]})
		if table == nil || strconv.Itoa(len(table.Columns)) != row[2] {
			t.Errorf("%s.%s = %+v, want %s columns", row[0], row[1], table, row[2])
		}
	}
}

func TestReadTable(t *testing.T) {
	f := followMain(t, db)
	f.run("CREATE TABLE `it's\\` (e ENUM('why?', '🌵', '🌲 tall'), s SET('', '🌵', 'a', '🌲')) COLLATE utf8mb4_bin; CREATE VIEW v AS SELECT 1")
	table := stack.Must(ddl.ReadTable(querier(f.judge), inMain(`it's\`)))(t)
	for i, want := range [][]string{{"why?", "🌵", "🌲 tall"}, {"", "🌵", "a", "🌲"}} {
		if got := table.Columns[i].Labels; !slices.Equal(got, want) {
			t.Errorf("labels = %q, want %q", got, want)
		}
	}
	for _, name := range []string{"v", "missing", "' OR ''='"} {
		if table := stack.Must(ddl.ReadTable(querier(f.judge), inMain(name)))(t); table != nil {
			t.Errorf("ReadTable(%s) = %+v, want nil", name, table)
		}
	}
}

func TestLabelsNeedNoRow(t *testing.T) {
	f := followMain(t, db)
	labels := func(n int) (all []string) {
		for i := range n {
			all = append(all, strconv.Itoa(i)+[]string{"?", "🌵"}[i%2])
		}
		return all
	}
	list := func(n int) string { return "('" + strings.Join(labels(n), "','") + "')" }
	f.run("CREATE TABLE t (label ENUM" + list(1200) + " NOT NULL, place SET" + list(64) + " INVISIBLE);" +
		"CREATE USER blind; GRANT INSERT, SELECT (place) ON t TO blind")
	t.Cleanup(func() { stack.Check(t, db.Exec("DROP USER blind")) })
	table := stack.Must(ddl.ReadTable(querier(f.judge), inMain("t")))(t)
	if table.Unknown != "" || !slices.Equal(table.Columns[0].Labels, labels(1200)) || !slices.Equal(table.Columns[1].Labels, labels(64)) {
		t.Errorf("got %+v", table)
	}
	blind := &stack.Session{Conn: stack.Must(client.Connect(db.Addr(), "blind", "", ""))(t)}
	t.Cleanup(func() { _ = blind.Close() })
	if table := stack.Must(ddl.ReadTable(querier(blind), inMain("t")))(t); !strings.Contains(table.Unknown, "denied") {
		t.Errorf("got %+v, want it unknown for the server's reason", table)
	}
}

func TestWhatCannotBeFollowedIsUnknown(t *testing.T) {
	for _, test := range []struct{ script, table, reason string }{
		{"SET binlog_format = STATEMENT; CREATE TABLE t SELECT 1 AS a", "t", "logged as a statement"},
		{"CREATE TABLE t (e ENUM('é')) CHARSET utf8mb4; ALTER TABLE t CONVERT TO CHARSET latin1", "t", "labels"},
		{"SET sql_log_bin = OFF; CREATE TABLE u (a INT); SET sql_log_bin = ON; RENAME TABLE u TO t", "t", "never seen"},
		{"CREATE TABLE t (a INT); SET sql_log_bin = OFF; ALTER TABLE t ADD b INT; SET sql_log_bin = ON; ALTER TABLE t DROP b", "t", "`b`"},
	} {
		t.Run(test.reason, func(t *testing.T) {
			f := followMain(t, db)
			f.run(test.script)
			if table := f.catalog.Table(inMain(test.table)); table == nil || !strings.Contains(table.Unknown, test.reason) {
				t.Errorf("after %s\ngot %+v, want it unknown", test.script, table)
			}
		})
	}
}

// TestLowerCaseTableNames also uses its server, which has no GTIDs, for a CREATE ... SELECT that they forbid.
func TestLowerCaseTableNames(t *testing.T) {
	server := stack.Use(stack.StartMySQL(stack.MySQLConfig{WithoutGTIDs: true, Options: []string{"--lower-case-table-names=1"}}))(t)
	f := follow(t, server)
	f.run(`CREATE DATABASE D_Main CHARSET latin1; CREATE TABLE d_MAIN.Boats (Id INT, Hull CHAR(2)); USE D_MAIN;
		ALTER TABLE BOATS ADD Masts INT; CREATE TABLE Ähre LIKE boats; RENAME TABLE äHRE TO Ships; INSERT INTO SHIPS VALUES (1, 'a', 2)`)
	if diff := f.differences(f.catalog); diff != "" {
		t.Errorf("(-server +catalog):\n%s", diff)
	}
	f.run("CREATE TABLE plants (e ENUM('🌵') CHARSET utf8mb4); CREATE TABLE copy ENGINE MyISAM DEFAULT CHARSET utf8mb4 SELECT * FROM plants")
	f.lookUpDoubts()
	if labels := f.catalog.Table(inMain("copy")).Columns[0].Labels; !slices.Equal(labels, []string{"🌵"}) {
		t.Errorf("labels = %q after CREATE ... SELECT into MyISAM", labels)
	}
}

func TestLabelsStayInDoubtWithoutRecursiveQueries(t *testing.T) {
	session := openSession(t, db)
	stack.Check(t, session.Exec("CREATE DATABASE doubt;\nCREATE TABLE doubt.t (e ENUM('why?'));"))
	defer func() { stack.Check(t, session.Exec("DROP DATABASE doubt")) }()
	asOn57 := func(sql string) ([][]string, error) {
		return querier(session)(strings.Replace(sql, "WITH RECURSIVE", "UNKNOWN", 1))
	}
	if table := stack.Must(ddl.ReadTable(asOn57, schemas.TableID{Database: "doubt", Name: "t"}))(t); !strings.Contains(table.Unknown, "emoji") {
		t.Errorf("the table is %+v", table)
	}
}

func TestMariaDBIsKnownUnderAnotherVersion(t *testing.T) {
	session := openSession(t, stack.Use(stack.StartMySQL(stack.MySQLConfig{Version: stack.MariaDB, Options: []string{"--version=8.0.33"}}))(t))
	stack.Check(t, session.Exec("CREATE DATABASE d;\nCREATE TABLE d.t (b TEXT, UNIQUE (b));"))
	if table := stack.Must(ddl.ReadTable(querier(session), schemas.TableID{Database: "d", Name: "t"}))(t); len(table.Columns) != 2 || !table.Columns[1].Hidden {
		t.Errorf("the table lacks its hidden hash: %+v", table)
	}
}
