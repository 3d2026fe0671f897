package ddl

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binwire/binwire/schemas"
)

// shop returns a catalog with the database shop, after some statements.
func shop(statements ...string) *Catalog {
	c := NewCatalog(false, []schemas.Definition{{ID: inShop(""), Charset: utf8mb4}})
	for _, sql := range statements {
		run(c, sql)
	}
	return c
}

func run(c *Catalog, sql string) Effect { return c.Apply(Parse(shopQuery(sql))) }

func TestKeys(t *testing.T) {
	for script, want := range map[string]string{
		"(a INT, b INT, PRIMARY KEY (B, a))": "b a",
		"(a INT UNIQUE, b INT PRIMARY KEY)":  "b",
		"(a INT UNIQUE)":                     "",
		"(a INT, UNIQUE (a))":                "",
		"(a INT, b INT NOT NULL, c INT NOT NULL, UNIQUE (a), UNIQUE (c), UNIQUE (b))":   "c",
		"(a INT NOT NULL, UNIQUE (a, (a + 1)))":                                         "",
		"(a INT NOT NULL UNIQUE); MODIFY a INT":                                         "",
		"(a SERIAL)":                                                                    "a",
		"(a INT); ADD b INT NOT NULL UNIQUE":                                            "",
		"(a INT NOT NULL); ADD UNIQUE (a)":                                              "a",
		"(a INT, UNIQUE (a)); MODIFY a INT NOT NULL":                                    "",
		"(a INT NOT NULL UNIQUE, b INT NOT NULL); ADD UNIQUE (b)":                       "a",
		"(a INT UNIQUE, b INT); ADD PRIMARY KEY (b)":                                    "b",
		"(a INT NOT NULL UNIQUE); RENAME COLUMN a TO z":                                 "z",
		"(a INT KEY, b INT NOT NULL UNIQUE); DROP PRIMARY KEY":                          "",
		"(a INT, b INT, PRIMARY KEY (a, b)); DROP a":                                    "b",
		"(a INT NOT NULL UNIQUE); DROP INDEX a":                                         "",
		"(a INT NOT NULL UNIQUE); DROP INDEX a, ADD UNIQUE other (a)":                   "a",
		"(a INT NOT NULL UNIQUE, b INT NOT NULL); DROP INDEX a, ADD UNIQUE pair (a, b)": "a b",
	} {
		columns, change, _ := strings.Cut(script, ";")
		table := shop("CREATE TABLE t "+columns, "ALTER TABLE t "+change).Table(inShop("t"))
		if got := strings.Join(table.Key, " "); got != want || table.Unknown != "" {
			t.Errorf("%s\nkey = %q, want %q. %s", script, got, want, table.Unknown)
		}
	}
}

func TestCreateUniqueIndexKeysOnlyCapturedTables(t *testing.T) {
	for captured, want := range map[bool]string{true: "[a]", false: "[]"} {
		c := shop("CREATE TABLE t (a INT NOT NULL)")
		c.Captured = func(schemas.TableID) bool { return captured }
		run(c, "CREATE UNIQUE INDEX u ON t (a)")
		if got := fmt.Sprint(c.Table(inShop("t")).Key); got != want {
			t.Errorf("captured = %t: key = %s, want %s", captured, got, want)
		}
	}
}

// The wordings are Debezium's, flaws included; test/compat compares them with a running one.
func TestDefaults(t *testing.T) {
	for column, want := range map[string]string{
		`INT DEFAULT - 3`:              "-3",
		`DOUBLE DEFAULT +1.5E+3`:       "+1.5E+3",
		`BOOL DEFAULT false`:           "false",
		`CHAR(9) DEFAULT 'a''b'`:       "a''b",
		`CHAR(9) DEFAULT ''`:           "",
		`BINARY(2) DEFAULT 0x1F2`:      "1F",
		`BIT(3) DEFAULT B'101'`:        "101",
		`DATETIME DEFAULT LOCALTIME()`: "1970-01-01 00:00:00",
		`DATETIME DEFAULT (NOW())`:     "none",
		`INT DEFAULT NULL`:             "none",
	} {
		got := "none"
		if d := shop("CREATE TABLE t (a " + column + ")").Table(inShop("t")).Columns[0].Declared.Default; d != nil {
			got = *d
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", column, got, want)
		}
	}
}

func TestSessionSettings(t *testing.T) {
	q := shopQuery(`CREATE TABLE "t" ("gr` + "\xf6\xdf" + `e" ENUM('in\','` + "\x80" + `'), r REAL, b BINARY DEFAULT '` + "\xe9')")
	q.SQLMode, q.ClientCollation = modeANSIQuotes|modeNoBackslashEscapes|modeRealAsFloat, collationLatin1
	c := shop()
	c.Apply(Parse(q))
	columns := c.Table(inShop("t")).Columns
	if got := fmt.Sprintln(columns[0].Name, columns[0].Labels, columns[1].Type, *columns[2].Declared.Default); got != "größe [in\\ €] float é\n" {
		t.Errorf("got %s", got)
	}
}

func TestUnknownTables(t *testing.T) {
	const spoil = "CREATE TABLE t (a INT); ALTER TABLE t NOVELTY; "
	for script, reason := range map[string]string{
		spoil + "ALTER TABLE t ADD b INT":                                 "NOVELTY",
		spoil + "CREATE TABLE IF NOT EXISTS t (a INT)":                    "NOVELTY",
		spoil + "RENAME TABLE t TO u; CREATE TABLE t LIKE u":              "NOVELTY",
		spoil + "CREATE TABLE t (a INT)":                                  "",
		spoil + "DROP TABLE t; CREATE TABLE IF NOT EXISTS t (a INT)":      "",
		"CREATE TABLE t (a INT); CREATE TABLE IF NOT EXISTS t (a WHAT)":   "",
		"CREATE TABLE u (a INT); ALTER TABLE u NOVELTY, RENAME t":         "NOVELTY",
		"CREATE TABLE t (a INT COMPRESSED)":                               "COMPRESSED",
		"CREATE TABLE t (a CHAR(1) CHARSET klingon)":                      "klingon",
		"CREATE TABLE t (a ENUM(0xFF) CHARSET binary)":                    "label",
		"CREATE TABLE t (a INT); ALTER TABLE t ADD A INT":                 "already has",
		"CREATE TABLE t (a INT); ALTER TABLE t ADD b INT AFTER c":         "`c`",
		"CREATE TABLE t (a INT); CREATE INDEX i ON t (c)":                 "`c`",
		"CREATE TABLE t (a INT); ALTER TABLE t ADD b INT; DROP TABLE t (": "unexpected",
		"CREATE TABLE IF NOT EXISTS t (a INT); DROP VIEW v, t":            "view",
		"DROP VIEW IF EXISTS t; CREATE TABLE IF NOT EXISTS t (a INT)":     "",
		"ALTER TABLE t ADD b INT":                                         "never seen",
		"CREATE TABLE x.t (a TEXT); RENAME TABLE x.t TO t":                "database",
		"CREATE TABLE x.t (a INT, b NCHAR); RENAME TABLE x.t TO t":        "",
		"ALTER DATABASE shop NOVELTY; CREATE TABLE t (a TEXT)":            "database",
	} {
		got := shop(strings.Split(script, "; ")...).Table(inShop("t")).Unknown
		if (got == "") != (reason == "") || !strings.Contains(got, reason) {
			t.Errorf("%s\nUnknown = %q, want it to mention %q", script, got, reason)
		}
	}
}

func TestUndecodableNameSparesASCIINames(t *testing.T) {
	c := shop("CREATE TABLE 表 (a INT)", "CREATE TABLE t (a INT)")
	q := shopQuery("ALTER TABLE `\x95\x5c` ADD b INT")
	q.ClientCollation = collationUnheardOf
	c.Apply(Parse(q))
	if named, other := c.Table(inShop("表")), c.Table(inShop("t")); named.Unknown == "" || other.Unknown != "" {
		t.Errorf("got %+v and %+v, want only the first unknown", named, other)
	}
}

func TestVersionsNeverChange(t *testing.T) {
	c := shop("CREATE TABLE t (a CHAR(1), b INT DEFAULT 1, UNIQUE (a))")
	old := c.Table(inShop("t"))
	before := toJSON(t, old)
	if effect := run(c, "ALTER TABLE t AUTO_INCREMENT 5"); c.Table(inShop("t")) != old || len(effect.Definitions) > 0 {
		t.Errorf("an option made a new version: %+v", effect.Definitions)
	}
	run(c, "ALTER TABLE t RENAME COLUMN a TO z, ALTER b DROP DEFAULT, ADD PRIMARY KEY (b), CONVERT TO CHARSET latin1")
	if c.Table(inShop("t")) == old || toJSON(t, old) != before {
		t.Errorf("the old version changed from %s to %s", before, toJSON(t, old))
	}
}

func TestEmptied(t *testing.T) {
	for sql, want := range map[string]string{
		"TRUNCATE t":                                        "[shop.t]",
		"ALTER TABLE t DROP PARTITION a, b":                 "[shop.t]",
		"ALTER TABLE t TRUNCATE PARTITION ALL":              "[shop.t]",
		"ALTER TABLE t DISCARD TABLESPACE":                  "[shop.t]",
		"ALTER TABLE t EXCHANGE PARTITION a WITH TABLE x.u": "[shop.t x.u]",
		"ALTER TABLE t COALESCE PARTITION 2":                "[]",
	} {
		effect := run(shop("CREATE TABLE t (a INT)"), sql)
		if got := fmt.Sprint(effect.Emptied); got != want || len(effect.Definitions) > 0 {
			t.Errorf("%s\nemptied %s, want %s; changed %v", sql, got, want, effect.Definitions)
		}
	}
}

// TestStoredFormat pins the JSON that users' state topics hold.
func TestStoredFormat(t *testing.T) {
	const want = `[{"id":{"database":"shop","name":"t"},"table":{"id":{"database":"shop","name":"t"},"columns":[` +
		`{"name":"a","type":"int","unsigned":true,"declared":{"type":"INTEGER UNSIGNED","jdbc_type":4,"automatic":true}},` +
		`{"name":"b","type":"decimal","length":4,"scale":1,"nullable":true,"declared":{"type":"DEC","jdbc_type":3,"length":4,"scale":1}},` +
		`{"name":"c","type":"enum","charset":"utf8mb3","labels":["x"],"nullable":true,` +
		`"declared":{"type":"ENUM","jdbc_type":1,"length":1,"charset":"utf8","labels":["'x'"],"default":"x"}}],` +
		`"key":["a"],"charset":"utf8mb3","declared_charset":"utf8","indexes":[{"name":"PRIMARY","columns":["a"],"unique":true}]}}]`
	effect := run(shop(), "CREATE TABLE t (a INTEGER UNSIGNED AUTO_INCREMENT KEY, b DEC(4,1), c ENUM('x') DEFAULT 'x') CHARSET utf8")
	if diff := cmp.Diff(want, toJSON(t, effect.Definitions)); diff != "" {
		t.Error(diff)
	}
}

func toJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestDefaultsOnMariaDB(t *testing.T) {
	for column, want := range map[string]string{
		`BINARY(2) DEFAULT x'4142'`:          `{}`,
		`CHAR(1) DEFAULT _utf8mb4 'x'`:       `{"default":"_utf8mb4'x'"}`,
		`DATETIME DEFAULT 0 ON UPDATE NOW()`: `{"default":"0"}`,
		`DATETIME ON UPDATE NOW() DEFAULT 0`: `{"default":"0","automatic":true}`,
	} {
		c := shop()
		runOnMariaDB(c, "CREATE TABLE t (a "+column+")")
		declared := c.Table(inShop("t")).Columns[0].Declared
		if got := toJSON(t, schemas.Declaration{Default: declared.Default, Automatic: declared.Automatic}); got != want {
			t.Errorf("%s: got %s, want %s", column, got, want)
		}
	}
}
