package ddl

import (
	"fmt"
	"strings"
	"testing"

	"github.com/binwire/binwire/schemas"
)

func runOnMariaDB(c *Catalog, sql string) Effect {
	q := shopQuery(sql)
	q.MariaDB = true
	return c.Apply(Parse(q))
}

func TestEffects(t *testing.T) {
	for sql, want := range map[string]string{
		"CREATE TABLE u LIKE t":                                 "created [shop.u] emptied [] renamed []",
		"CREATE TABLE IF NOT EXISTS t (a INT)":                  "created [] emptied [] renamed []",
		"CREATE OR REPLACE TABLE t (a INT)":                     "created [shop.t] emptied [shop.t] renamed []",
		"ALTER IGNORE TABLE t ADD UNIQUE (a)":                   "created [] emptied [shop.t] renamed []",
		"ALTER TABLE t CONVERT PARTITION p TO TABLE u":          "created [] emptied [shop.t shop.u] renamed []",
		"ALTER TABLE t MODIFY a DEC(9,1)":                       "created [] emptied [shop.t] renamed []",
		"ALTER TABLE t MODIFY a DEC(9,3), MODIFY b DATETIME(3)": "created [] emptied [] renamed []",
		"ALTER TABLE t MODIFY b DATE, RENAME u":                 "created [] emptied [shop.u] renamed [{shop.t shop.u false}]",
		"ALTER TABLE t ENGINE = BLACKHOLE":                      "created [] emptied [shop.t] renamed []",
		"ALTER TABLE t RENAME t":                                "created [] emptied [] renamed []",
		"DELETE HISTORY FROM t":                                 "created [] emptied [] renamed []",
	} {
		e := runOnMariaDB(shop("CREATE TABLE t (a DEC(5,2), b DATETIME)"), sql)
		if got := fmt.Sprint("created ", e.Created, " emptied ", e.Emptied, " renamed ", e.Renamed); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestOnlyTheServersLayoutCastsDoubtOnALabel(t *testing.T) {
	for column, doubtful := range map[string]bool{"`a``b` enum('?')": true, "a enum('?')": true, "a ENUM('?')": false, "`a b` ENUM('?')": false} {
		if table := shop("CREATE TABLE t (\n  " + column + "\n)").Table(inShop("t")); table.Unknown != "" != doubtful {
			t.Errorf("%s: unknown is %q", column, table.Unknown)
		}
	}
}

func TestShadows(t *testing.T) {
	long := strings.Repeat("t", longestName)
	for _, test := range []struct {
		script, name string
		want         bool
	}{
		{"CREATE TABLE _t_gho LIKE t", "_t_gho", true},
		{"CREATE TABLE _t_ghc (hint CHAR)", "_t_ghc", true},
		{"CREATE TABLE _t_gho LIKE t; RENAME TABLE t TO _t_del", "_t_gho", true},
		{"CREATE TABLE _t_gho LIKE t; RENAME TABLE t TO _t_20270102030405_del, _t_gho TO t", "_t_20270102030405_del", true},
		{"CREATE TABLE _t_gho LIKE t; RENAME TABLE t TO _t_del, _t_gho TO t", "t", false},
		{"CREATE TABLE _forced_ghc (hint CHAR); CREATE TABLE _forced_gho LIKE t", "_forced_gho", true},
		{"CREATE TABLE _x_gho LIKE t", "_x_gho", false},
		{"CREATE TABLE ___t_new (id INT, a INT, b INT); ALTER TABLE ___t_new DROP a, DROP b, ADD c INT", "___t_new", true},
		{"CREATE TABLE _t_new LIKE t; RENAME TABLE t TO _t_old, _t_new TO t", "_t_old", true},
		{"CREATE TABLE _x_new LIKE t", "_x_new", false},
		{"CREATE TABLE _x_new LIKE t; CREATE TABLE x LIKE t; ALTER TABLE _x_new NOVELTY", "_x_new", false},
		{"CREATE TABLE _t_new (id INT, note TEXT)", "_t_new", false},
		{"CREATE TABLE _t_new (z INT); CREATE TRIGGER pt_osc_shop_t_del AFTER DELETE ON t FOR EACH ROW DELETE IGNORE FROM _t_new", "_t_new", true},
		{"CREATE TABLE _t_old LIKE t", "_t_old", false},
		{"CREATE TABLE _t_del LIKE t; CREATE TABLE _t_gho LIKE t", "_t_del", false},
		{"CREATE TABLE _t_ghc (hint CHAR); CREATE TABLE _t_del (id INT)", "_t_del", true},
		{"RENAME TABLE t TO _t_old; CREATE TABLE t LIKE _t_old", "_t_old", false},
		{"RENAME TABLE t TO " + long + "; CREATE TABLE _" + long[5:] + "_gho LIKE " + long, "_" + long[5:] + "_gho", true},
		{"RENAME TABLE t TO " + long + "; CREATE TABLE _" + long[1:] + " LIKE " + long, "_" + long[1:], true},
	} {
		c := shop(strings.Split("CREATE TABLE t (id INT, a INT, b INT); "+test.script, "; ")...)
		if got := c.Shadow(inShop(test.name)); got != test.want {
			t.Errorf("%s\nShadow(%s) = %t", test.script, test.name, got)
		}
	}
}

func TestSwaps(t *testing.T) {
	for script, want := range map[string]string{
		"CREATE TABLE _t_gho LIKE t; RENAME TABLE t TO _t_del, _t_gho TO t":                    "true true ",
		"CREATE TABLE _t_gho LIKE t; ALTER TABLE t RENAME _t_del; ALTER TABLE _t_gho RENAME t": "true true ",
		"CREATE TABLE _t_new LIKE t; DROP TABLE t; RENAME TABLE _t_new TO t":                   "true ",
		"CREATE TABLE u LIKE t; RENAME TABLE t TO w, u TO t":                                   "false false ",
	} {
		c, got := shop("CREATE TABLE t (a INT)"), ""
		for sql := range strings.SplitSeq(script, "; ") {
			for _, rename := range run(c, sql).Renamed {
				got += fmt.Sprint(rename.Swap, " ")
			}
		}
		if got != want {
			t.Errorf("%s\nswaps: %s, want %s", script, got, want)
		}
	}
}

func TestShadowsAtAFirstStart(t *testing.T) {
	c, _, err := ReadServer(fakeServer([][]string{{"a", "t"}, {"a", "_t_new"}, {"a", "_u_new"}}), func(string) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	run(c, "CREATE TABLE a.u (x INT)")
	for name, want := range map[string]bool{"_t_new": true, "_u_new": false} {
		if got := c.Shadow(schemas.TableID{Database: "a", Name: name}); got != want {
			t.Errorf("Shadow(%s) = %t", name, got)
		}
	}
}

// TestNamesKeptInMixedCase stands in for lower_case_table_names=2, which takes a file system that ignores case.
func TestNamesKeptInMixedCase(t *testing.T) {
	server := fakeServer([][]string{{"a", "Boats"}})
	c, _, err := ReadServer(func(sql string) ([][]string, error) {
		if strings.Contains(sql, "@@") {
			return [][]string{{"2", "utf8mb4", "utf8mb4_bin", "8.4.2"}}, nil
		}
		return server(sql)
	}, func(string) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	run(c, "ALTER TABLE A.BOATS ADD y INT")
	if table := c.Table(schemas.TableID{Database: "a", Name: "bOATS"}); table == nil || len(table.Columns) != 2 || table.ID.Name != "boats" {
		t.Errorf("got %+v", table)
	}
}

func TestWritesThatCannotBeTold(t *testing.T) {
	c := shop("CREATE TABLE t (a INT)", "CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW CALL p()")
	for sql, want := range map[string]string{
		"INSERT INTO t VALUES (1)": "procedure shop.p",
		"SELECT `shop`.`f`()":      unnamedTables,
		"NOVELTY":                  unnamedTables,
	} {
		if _, untold := c.Writes(Parse(shopQuery(sql))); !strings.Contains(untold, want) {
			t.Errorf("%s\nuntold = %q, want it to mention %q", sql, untold, want)
		}
	}
}
