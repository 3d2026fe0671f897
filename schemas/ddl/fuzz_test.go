package ddl

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/schemas"
)

func fuzzSeeds() []string {
	seeds := []string{
		"CREATE TABLE n ( a SERIAL , b ENUM ( 'x' , 0x41 ) CHARSET latin1 DEFAULT _utf8 'x' , c DEC ( 5 , 2 ) AS ( 1 ) , UNIQUE k ( b , ( a ) ) ) COLLATE ascii_bin",
		"ALTER TABLE t CHANGE a b TIMESTAMP ( 3 ) ON UPDATE NOW ( ) FIRST , RENAME COLUMN b TO a , ADD ( c TEXT , KEY ( c ( 3 ) ) ) , DROP PRIMARY KEY",
		"ALTER TABLE t ALTER a SET DEFAULT - 1 , CONVERT TO CHARSET binary , ADD CONSTRAINT k UNIQUE ( b ) , DROP b , ADD b BIT AFTER a , RENAME u",
		"ALTER TABLE t /*!80000 EXCHANGE PARTITION p WITH TABLE u */",
		"CREATE OR REPLACE TABLE t ( a TEXT COMPRESSED UNIQUE , s DATE , e oracle_schema . DATE DEFAULT CASE a WHEN 1 THEN 2 END , " +
			"z TIMESTAMP ( 6 ) AS ROW END , PERIOD FOR p ( s , e ) , UNIQUE ( a ( 9 ) , p WITHOUT OVERLAPS ) USING HASH ) WITH SYSTEM VERSIONING",
		"ALTER IGNORE TABLE IF EXISTS t WAIT 1 ADD IF NOT EXISTS c UUID UNIQUE , MODIFY IF EXISTS c JSON , DROP IF EXISTS a , /*M!100300 ADD SYSTEM VERSIONING */",
		"ALTER TABLE h DROP SYSTEM VERSIONING , DROP PERIOD FOR p , DROP z , CHANGE s y DATE , ENGINE = MyISAM",
		"SET STATEMENT sql_mode = '' FOR ALTER TABLE h CONVERT PARTITION p TO TABLE _h_new",
		"CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW BEGIN CALL p ( f ( ) ) ; UPDATE v , h SET a = 1 ; END",
		"CREATE OR REPLACE VIEW v AS SELECT f ( ) FROM ( t , v )",
		"CREATE SEQUENCE s", "DROP SEQUENCE s , t", "OPTIMIZE TABLE h , t", "RENAME TABLE t TO _t_old , v TO t",
	}
	for _, test := range parseTests {
		seeds = append(seeds, test.sql)
	}
	return seeds
}

// checkStatement requires of any text that Parse lists what Apply changes, that keys name
// columns, and that the stored definitions rebuild the catalog.
func checkStatement(t *testing.T, text string, mode uint64, collation uint16, mariaDB bool) {
	t.Helper()
	c := shop("CREATE TABLE t (a INT PRIMARY KEY, b CHAR(1))", "CREATE VIEW v AS SELECT a FROM t",
		"CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW DELETE FROM v")
	if mariaDB {
		runOnMariaDB(c, "CREATE TABLE h (a TEXT UNIQUE, s DATE, e DATE, z TIMESTAMP(6) AS ROW END, PERIOD FOR p (s, e)) WITH SYSTEM VERSIONING")
	}
	stored := c.Definitions()
	s := Parse(Query{Database: "shop", Text: []byte(text), SQLMode: mode, ClientCollation: collation, MariaDB: mariaDB})
	c.Writes(s)
	changed := c.Apply(s).Definitions
	for _, definition := range changed {
		c.Shadow(definition.ID)
		listed := slices.Contains(s.Tables, definition.ID) || slices.Contains(s.Databases, definition.ID.Database)
		if !s.Defines() || s.Kind == Definition && definition.Table != nil && !listed && !s.garbledNames {
			t.Fatalf("%q changed %s without listing it", text, definition.ID)
		}
		if table := definition.Table; table != nil && slices.ContainsFunc(table.Key, func(name string) bool { return findColumn(table.Columns, name) < 0 }) {
			t.Fatalf("%q left the key %q without its column", text, table.Key)
		}
	}
	var replayed []schemas.Definition
	if err := json.Unmarshal([]byte(toJSON(t, append(stored, changed...))), &replayed); err != nil {
		t.Fatal(err)
	}
	if got := NewCatalog(false, replayed).Definitions(); !reflect.DeepEqual(got, c.Definitions()) {
		t.Fatalf("%q\nreplayed %s\n    from %s", text, toJSON(t, got), toJSON(t, c.Definitions()))
	}
}

func FuzzStatement(f *testing.F) {
	for _, seed := range fuzzSeeds() {
		f.Add(seed, uint64(0), uint16(collationUTF8MB4), false)
		f.Add(seed, uint64(modeOracle|modeANSIQuotes), uint16(collationSJIS), true)
	}
	f.Fuzz(checkStatement)
}

func TestMangledStatements(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	seeds := fuzzSeeds()
	vocabulary := append(strings.Fields(strings.Join(seeds, " ")), "", "'", "`", "\\", "\xff", "/*", ";")
	for range 20_000 {
		words := strings.Split(seeds[random.IntN(1+random.IntN(len(seeds)))], " ")
		for range 1 + random.IntN(2) {
			words[random.IntN(len(words))] = vocabulary[random.IntN(len(vocabulary))]
		}
		collation := []uint16{collationUTF8MB4, collationLatin1, collationSJIS}[random.IntN(3)]
		checkStatement(t, strings.Join(words, " "), random.Uint64(), collation, random.IntN(2) == 0)
	}
}
