package ddl_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/schemas"
)

// generator writes DDL over a few names, blind to what exists. The server refuses much of it,
// and what it accepts includes the combinations that nobody would think to write.
type generator struct {
	*rand.Rand
	mariaDB bool
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// perhaps picks nothing, or on MariaDB at times one of the choices.
func (g generator) perhaps(choices ...string) string {
	if !g.mariaDB || g.IntN(3) > 0 {
		return ""
	}
	return g.pick(choices...)
}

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
	if special := g.perhaps("UUID", "INET6", "JSON", "VARCHAR(800)", "VARCHAR(300)", "BLOB", "DATE"); special != "" {
		return special + g.pick("", " NOT NULL", " UNIQUE")
	}
	return g.pick("INT", "BIGINT UNSIGNED", "DECIMAL(7,2)", "FLOAT(30)", "BIT(3)", "CHAR(3)", "VARCHAR(9)", "NCHAR(2)", "TEXT",
		"VARBINARY(4)", "VARCHAR(4) "+g.charset(), "CHAR(2) COLLATE latin1_bin", "ENUM('0','1')", "TIMESTAMP", "DATETIME(3)") +
		g.pick("", "", " NULL", " NOT NULL", " NOT NULL") +
		g.pick("", "", "", "", " DEFAULT '1'", " DEFAULT NULL", " DEFAULT (1 + 1)") +
		g.pick("", "", "", "", "", "", " UNIQUE", " PRIMARY KEY", " INVISIBLE")
}

func (g generator) key() string {
	condition := g.perhaps(" IF NOT EXISTS")
	return g.pick("PRIMARY KEY"+condition, "UNIQUE"+condition, "UNIQUE", "UNIQUE"+condition+" "+g.index(), "KEY") +
		" (" + g.repeat(2, g.column) + ")" + g.perhaps("", " USING HASH")
}

func (g generator) clause() string {
	place := g.pick("", "", " FIRST", " AFTER "+g.column())
	ifNew, ifOld := g.perhaps("IF NOT EXISTS "), g.perhaps("IF EXISTS ")
	return g.pick(
		"ADD "+ifNew+g.column()+" "+g.definition()+place,
		"ADD "+ifNew+g.column()+" "+g.definition()+place,
		"MODIFY "+ifOld+g.column()+" "+g.definition()+place,
		"CHANGE "+ifOld+g.column()+" "+g.column()+" "+g.definition()+place,
		"DROP "+ifOld+g.column(),
		"RENAME COLUMN "+ifOld+g.column()+" TO "+g.column(),
		"ALTER "+g.column()+g.pick(" SET DEFAULT '1'", " DROP DEFAULT", " SET VISIBLE"),
		"ADD "+g.key(),
		g.pick("DROP PRIMARY KEY", "DROP INDEX "+ifOld+g.index(), "RENAME INDEX "+g.index()+" TO "+g.index()),
		g.pick("DEFAULT "+g.charset(), "CONVERT TO "+g.charset(), "RENAME TO "+g.table()),
		cmp.Or(g.perhaps("ADD SYSTEM VERSIONING", "DROP SYSTEM VERSIONING", "ENGINE MyISAM", "ENGINE InnoDB"), "COMMENT '"+g.column()+"'"),
	)
}

func (g generator) statement() string {
	if g.IntN(8) > 0 {
		return "ALTER TABLE " + g.table() + " " + g.repeat(4, g.clause)
	}
	create := fmt.Sprintf("CREATE %sTABLE %s (a %s, b %s, c %s%s) %s", g.perhaps("OR REPLACE "), g.table(),
		g.definition(), g.definition(), g.definition(), g.pick("", ", "+g.key()), g.pick("", g.charset()))
	return g.pick(create, create, create,
		"CREATE TABLE IF NOT EXISTS "+g.table()+" LIKE "+g.table(),
		"RENAME TABLE "+g.repeat(3, func() string { return g.table() + " TO " + g.table() }),
		g.pick("DROP TABLE "+g.table(), "ALTER DATABASE d_two "+g.charset()),
		g.pick("CREATE UNIQUE INDEX "+g.index()+" ON "+g.table()+" ("+g.column()+")", "DROP INDEX "+g.index()+" ON "+g.table()),
	)
}

var seeds = flag.Uint64("seeds", 2, "how many seeds TestRandomDDL tries on each server")

func TestRandomDDL(t *testing.T) {
	for _, server := range servers() {
		for seed := range *seeds {
			t.Run(fmt.Sprint(server.Version, "/seed ", seed), func(t *testing.T) {
				follow(t, server).runRandom(generator{rand.New(rand.NewPCG(seed, 0)), server.IsMariaDB()})
			})
		}
	}
}

func (f *follower) runRandom(g generator) {
	const statementsPerSeed = 200
	f.run("CREATE DATABASE d_one; CREATE DATABASE d_two CHARSET latin1; USE d_one; /*M! SET system_versioning_alter_history = KEEP */ /*!80000 DO 0 */")
	var accepted []string
	for len(accepted) < statementsPerSeed {
		statement, before := g.statement(), f.catalog.Definitions()
		if _, err := f.writer.Execute(statement); err != nil {
			if _, refused := errors.AsType[*mysql.MyError](err); !refused {
				f.t.Fatal(err)
			}
			if !strings.HasPrefix(statement, "CREATE OR REPLACE") { // which may have dropped the table
				continue
			}
		}
		accepted = append(accepted, statement)
		f.catchUp()
		if diff := f.differences(f.catalog); diff != "" {
			f.t.Fatalf("after %s\non %s\n(-server +catalog):\n%s", statement, outline(before), diff)
		}
	}
	f.checkOtherRoutes()
}

func outline(definitions []schemas.Definition) (text string) {
	for _, definition := range definitions {
		if table := definition.Table; table != nil {
			text += fmt.Sprintf("\n  %s %s %v:", table.ID, table.Engine, table.Indexes)
			for _, column := range table.Columns {
				text += " " + column.Name + " " + string(column.Type) + ","
			}
		}
	}
	return text
}
