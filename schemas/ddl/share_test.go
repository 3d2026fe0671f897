package ddl

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/schemas"
)

func TestOnlyEqualColumnsAreShared(t *testing.T) {
	c := shop("CREATE TABLE a (x INT DEFAULT 1)", "CREATE TABLE b (x INT DEFAULT 1)", "CREATE TABLE other (x INT DEFAULT 2)")
	column := func(table string) *schemas.Column { return &c.Table(inShop(table)).Columns[0] }
	if column("a") != column("b") || *column("other").Declared.Default != "2" {
		t.Errorf("a has %p, b has %p, and the other is %+v", column("a"), column("b"), column("other"))
	}
	before := toJSON(t, c.Table(inShop("b")))
	for _, change := range []string{"ALTER x SET DEFAULT 3", "ADD PRIMARY KEY (x)", "ALTER x SET INVISIBLE", "RENAME COLUMN x TO y"} {
		if run(c, "ALTER TABLE a "+change); toJSON(t, c.Table(inShop("b"))) != before {
			t.Fatalf("%s has changed another table", change)
		}
	}
}

func TestAChangeLeavesASharedDeclarationAlone(t *testing.T) {
	for _, change := range []string{"ALTER x SET DEFAULT 'b'", "ALTER x DROP DEFAULT", "ALTER x SET INVISIBLE", "CONVERT TO CHARSET latin1", "MODIFY x CHAR(9)"} {
		c := shop("CREATE TABLE a (x CHAR(8) DEFAULT 'a', y INT)", "CREATE TABLE b (z CHAR(8) DEFAULT 'a')")
		a, b := c.Table(inShop("a")), c.Table(inShop("b"))
		if a.Columns[0].Declared != b.Columns[0].Declared {
			t.Fatal("equal declarations are not shared")
		}
		before := toJSON(t, a) + toJSON(t, b)
		if run(c, "ALTER TABLE a "+change); toJSON(t, a)+toJSON(t, b) != before || toJSON(t, c.Table(inShop("a"))) == toJSON(t, a) {
			t.Errorf("%s has changed an earlier version or another table, or else nothing", change)
		}
	}
}

func TestTablesThatPrintAlikeKeepTheirOwnLabels(t *testing.T) {
	labels := map[string]string{"t1": "?", "t2": "😀", "t3": "🎉"}
	plain := fakeServer([][]string{{"a", "t1"}, {"a", "t2"}, {"a", "t3"}})
	c, _, err := ReadServer(func(sql string) ([][]string, error) {
		for name, label := range labels {
			if strings.Contains(sql, name) && strings.HasPrefix(sql, "WITH") {
				return [][]string{{label}}, nil
			} else if strings.Contains(sql, name) {
				return [][]string{{name, "CREATE TABLE " + name + " (x enum('?')) CHARSET utf8mb4"}}, nil
			}
		}
		return plain(sql)
	}, func(string) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	for name, label := range labels {
		if got := c.Table(schemas.TableID{Database: "a", Name: name}).Columns[0].Labels; got[0] != label {
			t.Errorf("%s has the labels %q, want %q", name, got, label)
		}
	}
}

func TestOriginalsAreThoseThatASearchFinds(t *testing.T) {
	var names []string
	for _, stem := range []string{"t", "t_new", "t_20270102030405", strings.Repeat("long", 15)} {
		for _, form := range []string{"%s", "_%s", "_%s_new", "__%s_new", "___%s_old", "_%s_gho", "_%s_del", "_%s_20270102030405_del"} {
			name := fmt.Sprintf(form, stem)
			names = append(names, name[:min(len(name), longestName)])
		}
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	c := shop()
	for _, name := range names {
		run(c, "CREATE TABLE "+name+" (a INT)")
	}
	for _, name := range names {
		want := slices.DeleteFunc(slices.Clone(names), func(original string) bool { return !hasWorkingName(name) || !namedAfter(name, original) })
		var got []string
		for _, original := range c.originals(inShop(name)) {
			got = append(got, original.ID.Name)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s is named after %v, want %v", name, got, want)
		}
	}
}

func TestChildrenFollowDDL(t *testing.T) {
	const child = " (p INT, CONSTRAINT %s FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE)"
	c := shop("CREATE TABLE parent (id INT PRIMARY KEY)", "CREATE TABLE plain (p INT, FOREIGN KEY (p) REFERENCES parent (id))")
	for _, step := range [][3]string{
		{"CREATE TABLE b" + fmt.Sprintf(child, "kb"), "parent", "[shop.b]"},
		{"CREATE TABLE a" + fmt.Sprintf(child, "ka"), "parent", "[shop.a shop.b]"},
		{"RENAME TABLE parent TO moved, a TO z", "moved", "[shop.b shop.z]"},
		{"ALTER TABLE b ADD x INT", "parent", "[]"},
		{"ALTER TABLE b DROP FOREIGN KEY kb", "moved", "[shop.z]"},
		{"DROP TABLE z", "moved", "[]"},
	} {
		if run(c, step[0]); fmt.Sprint(c.Children(inShop(step[1]))) != step[2] {
			t.Fatalf("after %s, %s has the children %v, want %s", step[0], step[1], c.Children(inShop(step[1])), step[2])
		}
	}
	if c.Cascades() {
		t.Error("a cascading key is left")
	}
}
