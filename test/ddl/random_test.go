package ddl_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-mysql-org/go-mysql/mysql"
)

// generator writes DDL over a few names, blind to what exists. The server refuses much of it,
// and what it accepts includes the combinations that nobody would think to write.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) repeat(most int, item func() string) string {
	items := make([]string, 1+g.IntN(most))
	for i := range items {
		items[i] = item()
	}
	return strings.Join(items, ", ")
}

func (g generator) table() string  { return g.pick("t", "t", "t", "u", "d_two.t") }
func (g generator) column() string { return g.pick("a", "b", "c", "d", "e", "f", "A", "`B`") }
func (g generator) index() string  { return g.pick("a", "b", "c", "a_2", "i", "`PRIMARY`") }

func (g generator) charset() string {
	return g.pick("CHARSET latin1", "CHARSET utf8mb4", "CHARACTER SET utf8", "CHARSET binary", "CHARSET ascii COLLATE ascii_bin")
}

func (g generator) definition() string {
	return g.pick("INT", "BIGINT UNSIGNED", "DECIMAL(7,2)", "FLOAT(30)", "BIT(3)", "CHAR(3)", "VARCHAR(9)", "NCHAR(2)", "TEXT",
		"VARBINARY(4)", "VARCHAR(4) "+g.charset(), "CHAR(2) COLLATE latin1_bin", "ENUM('0','1')", "TIMESTAMP", "DATETIME(3)") +
		g.pick("", "", " NULL", " NOT NULL", " NOT NULL") +
		g.pick("", "", "", "", " DEFAULT '1'", " DEFAULT NULL", " DEFAULT (1)") +
		g.pick("", "", "", "", "", "", " UNIQUE", " PRIMARY KEY", " INVISIBLE")
}

func (g generator) key() string {
	return g.pick("PRIMARY KEY", "UNIQUE", "UNIQUE", "UNIQUE "+g.index(), "KEY") + " (" + g.repeat(2, g.column) + ")"
}

func (g generator) clause() string {
	place := g.pick("", "", " FIRST", " AFTER "+g.column())
	return g.pick(
		"ADD "+g.column()+" "+g.definition()+place,
		"ADD "+g.column()+" "+g.definition()+place,
		"MODIFY "+g.column()+" "+g.definition()+place,
		"CHANGE "+g.column()+" "+g.column()+" "+g.definition()+place,
		"DROP "+g.column(),
		"RENAME COLUMN "+g.column()+" TO "+g.column(),
		"ALTER "+g.column()+g.pick(" SET DEFAULT '1'", " DROP DEFAULT", " SET VISIBLE"),
		"ADD "+g.key(),
		g.pick("DROP PRIMARY KEY", "DROP INDEX "+g.index(), "RENAME INDEX "+g.index()+" TO "+g.index()),
		g.pick("DEFAULT "+g.charset(), "CONVERT TO "+g.charset(), "RENAME TO "+g.table()),
	)
}

func (g generator) statement() string {
	if g.IntN(8) > 0 {
		return "ALTER TABLE " + g.table() + " " + g.repeat(4, g.clause)
	}
	create := fmt.Sprintf("CREATE TABLE %s (a %s, b %s, c %s%s) %s", g.table(),
		g.definition(), g.definition(), g.definition(), g.pick("", ", "+g.key()), g.pick("", g.charset()))
	return g.pick(create, create, create,
		"CREATE TABLE IF NOT EXISTS "+g.table()+" LIKE "+g.table(),
		"RENAME TABLE "+g.repeat(3, func() string { return g.table() + " TO " + g.table() }),
		g.pick("DROP TABLE "+g.table(), "ALTER DATABASE d_two "+g.charset()),
		g.pick("CREATE UNIQUE INDEX "+g.index()+" ON "+g.table()+" ("+g.column()+")", "DROP INDEX "+g.index()+" ON "+g.table()),
	)
}

func TestRandomDDL(t *testing.T) {
	const statementsPerSeed = 200
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := generator{rand.New(rand.NewPCG(seed, 0))}
			f := follow(t, db)
			f.run("CREATE DATABASE d_one; CREATE DATABASE d_two CHARSET latin1; USE d_one")
			var accepted []string
			for len(accepted) < statementsPerSeed {
				statement := g.statement()
				if _, err := f.writer.Execute(statement); err != nil {
					if _, refused := errors.AsType[*mysql.MyError](err); !refused {
						t.Fatal(err)
					}
					continue
				}
				accepted = append(accepted, statement)
				f.catchUp()
				if diff := f.differences(f.catalog); diff != "" {
					t.Fatalf("after\n%s\n(-server +catalog):\n%s", strings.Join(accepted[max(0, len(accepted)-3):], ";\n"), diff)
				}
			}
			f.checkOtherRoutes()
		})
	}
}
