package ddl_test

import (
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-mysql-org/go-mysql/client"
	"github.com/google/go-cmp/cmp"

	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
	"github.com/binwire/binwire/test/stack"
)

func inMain(name string) schemas.TableID { return schemas.TableID{Database: "d_main", Name: name} }

func followMain(t *testing.T) *follower {
	t.Helper()
	f := follow(t, db)
	f.run("CREATE DATABASE d_main; USE d_main")
	return f
}

func TestCollationsAreTheServers(t *testing.T) {
	rows := stack.Must(db.Query("SELECT id, character_set_name, maxlen FROM information_schema.collations " +
		"JOIN information_schema.character_sets USING (character_set_name)"))(t)
	want := map[int]string{}
	for _, row := range rows {
		want[stack.Must(strconv.Atoi(row[0]))(t)] = row[1]
		if got := strconv.Itoa(schemas.MaxCharBytes(row[1])); got != row[2] {
			t.Errorf("MaxCharBytes(%s) = %s, want %s", row[1], got, row[2])
		}
	}
	for id := range 1 << 16 {
		if got := schemas.CharsetOfCollation(uint16(id)); got != want[id] {
			t.Errorf("CharsetOfCollation(%d) = %q, want %q", id, got, want[id])
		}
	}
}

func TestLatin1IsTheServers(t *testing.T) {
	all := make([]byte, 256)
	for i := range all {
		all[i] = byte(i)
	}
	want := stack.Must(db.Query("SELECT CONVERT(_latin1 x'" + hex.EncodeToString(all) + "' USING utf8mb4)"))(t)[0][0]
	decode, _ := schemas.TextDecoder("latin1")
	if got := string(decode([]byte("kept"), all)); got != "kept"+want {
		t.Errorf("got %q, want %q after the prefix", got, want)
	}
}

func TestReadServerOverridesTheSession(t *testing.T) {
	f := followMain(t)
	f.run("SET sql_generate_invisible_primary_key = ON; CREATE TABLE `ä` (`select` ENUM('é\\\\') CHARSET latin1); CREATE TABLE b (x INT)")
	reader := openSession(t, db)
	stack.Check(t, reader.Exec("SET NAMES latin1, sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES', sql_quote_show_create = OFF, "+
		"sql_select_limit = 1, show_gipk_in_create_table_and_information_schema = OFF"))
	catalog, _, err := ddl.ReadServer(querier(reader), notBuiltIn)
	stack.Check(t, err)
	if diff := f.differences(catalog); diff != "" {
		t.Errorf("(-server +catalog):\n%s", diff)
	}
}

func TestReadServerWithFewGrants(t *testing.T) {
	f := followMain(t)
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
	f := followMain(t)
	f.run("CREATE TABLE `it's\\` (e ENUM('why?', '🌵', '🌲 tall'), s SET('', '🌵', 'a', '🌲')); CREATE VIEW v AS SELECT 1")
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
	f := followMain(t)
	labels := func(n int) (all []string) {
		for i := range n {
			all = append(all, strconv.Itoa(i)+[]string{"?", "🌵"}[i%2])
		}
		return all
	}
	list := func(n int) string { return "('" + strings.Join(labels(n), "','") + "')" }
	f.run("CREATE TABLE t (label ENUM" + list(1200) + " NOT NULL, place SET" + list(64) + " NOT NULL INVISIBLE);" +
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
		{"CREATE TABLE t (a INT); SET NAMES gbk; ALTER TABLE t ADD `\xd6\xd0` INT", "t", "gbk"},
		{"CREATE TABLE `中` (a INT); SET NAMES gbk; ALTER TABLE `\xd6\xd0` ADD b INT", "中", "gbk"},
		{"SET binlog_format = STATEMENT; CREATE TABLE t SELECT 1 AS a", "t", "logged as a statement"},
		{"CREATE TABLE t (e ENUM('é')) CHARSET utf8mb4; ALTER TABLE t CONVERT TO CHARSET latin1", "t", "labels"},
		{"SET sql_log_bin = OFF; CREATE TABLE u (a INT); SET sql_log_bin = ON; RENAME TABLE u TO t", "t", "never seen"},
		{"CREATE TABLE t (a INT); SET sql_log_bin = OFF; ALTER TABLE t ADD b INT; SET sql_log_bin = ON; ALTER TABLE t DROP b", "t", "`b`"},
	} {
		t.Run(test.reason, func(t *testing.T) {
			f := followMain(t)
			f.run(test.script)
			if table := f.catalog.Table(inMain(test.table)); table == nil || !strings.Contains(table.Unknown, test.reason) {
				t.Errorf("after %s\ngot %+v, want it unknown", test.script, table)
			}
		})
	}
}

// TestStatementWrites takes the tables that a statement really changed for the judge.
func TestStatementWrites(t *testing.T) {
	names := []string{"a", "b", "c"}
	for _, sql := range []string{
		"/* job */ INSERT LOW_PRIORITY IGNORE a SELECT x + 1 FROM b",
		"REPLACE INTO d_main.b SET x = 5",
		"UPDATE a SET a.x = (SELECT MAX(x) + 1 FROM b) ORDER BY x LIMIT 1",
		"UPDATE a AS b JOIN b a USING (x), c SET b.x = 7, d_main.c.x = 8",
		"UPDATE (a, b) LEFT JOIN (SELECT x FROM c) c ON c.x = a.x SET b.x = 9",
		"WITH w AS (SELECT x FROM a) UPDATE b, w SET b.x = w.x + 1",
		"DELETE QUICK FROM c WHERE x IN (SELECT x FROM a)",
		"DELETE one.*, c FROM a one STRAIGHT_JOIN b USE INDEX FOR JOIN () JOIN c",
		"DELETE FROM two USING a JOIN b AS two",
	} {
		t.Run(sql, func(t *testing.T) {
			f := followMain(t)
			for _, name := range names {
				f.run("CREATE TABLE " + name + " (x INT); INSERT INTO " + name + " VALUES (1)")
			}
			logged := f.run("SET binlog_format = STATEMENT; " + sql)
			var changed []schemas.TableID
			for _, name := range names {
				if f.ask("SELECT GROUP_CONCAT(x) FROM d_main." + name)[0][0] != "1" {
					changed = append(changed, inMain(name))
				}
			}
			if len(logged) != 1 || logged[0].Kind != ddl.Write {
				t.Fatalf("logged %+v, want one write", logged)
			}
			if diff := cmp.Diff(changed, logged[0].Tables); diff != "" {
				t.Errorf("(-changed +parsed):\n%s", diff)
			}
		})
	}
}

func TestLowerCaseTableNames(t *testing.T) {
	server := stack.Use(stack.StartMySQL(stack.MySQLConfig{Options: []string{"--lower-case-table-names=1"}}))(t)
	f := follow(t, server)
	f.run(`CREATE DATABASE D_Main CHARSET latin1; CREATE TABLE d_MAIN.Boats (Id INT, Hull CHAR(2)); USE D_MAIN;
		ALTER TABLE BOATS ADD Masts INT; CREATE TABLE Ähre LIKE boats; RENAME TABLE äHRE TO Ships; INSERT INTO SHIPS VALUES (1, 'a', 2)`)
	if diff := f.differences(f.catalog); diff != "" {
		t.Errorf("(-server +catalog):\n%s", diff)
	}
}
