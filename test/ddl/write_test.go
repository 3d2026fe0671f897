package ddl_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
	"github.com/binwire/binwire/test/stack"
)

// TestStatementWrites takes the tables that a statement really changed for the judge, both of a
// catalog that followed the making of its programs and of one that was read from the server.
// The steps of a test are separated by bars.
func TestStatementWrites(t *testing.T) {
	const bump = "CREATE FUNCTION bump() RETURNS INT BEGIN UPDATE c SET x = x + 1; RETURN 5; END|"
	tests := []string{
		"/* job */ INSERT LOW_PRIORITY IGNORE a SELECT x + 1 FROM b",
		"REPLACE INTO d_main.b SET x = 5",
		"UPDATE a SET a.x = (SELECT MAX(x) + 1 FROM b) ORDER BY x LIMIT 1",
		"UPDATE a AS b JOIN b a USING (x), c SET b.x = 7, d_main.c.x = 8",
		"UPDATE (a, b) LEFT JOIN (SELECT x FROM c) c ON c.x = a.x SET b.x = 9",
		"/*!80000 WITH w AS (SELECT x FROM a) */ /*M! ANALYZE */ UPDATE b /*!80000 , w */ SET b.x = 2",
		"ALTER TABLE a ADD y INT|UPDATE a JOIN b USING (x), c SET y = 1, a.x = 2, c.x = 3",
		"ALTER TABLE b ADD y INT|CREATE TRIGGER g BEFORE UPDATE ON b FOR EACH ROW SET NEW.x = 2|UPDATE a, b SET y = 1",
		"DELETE QUICK FROM c WHERE x IN (SELECT x FROM a)",
		"DELETE one.*, c FROM a one STRAIGHT_JOIN b USE INDEX FOR JOIN () JOIN c",
		"DELETE FROM two USING a JOIN b AS two",
		"CREATE VIEW v AS SELECT x FROM b|CREATE VIEW w AS SELECT * FROM v|RENAME TABLE w TO y|UPDATE y SET x = 2",
		"CREATE VIEW v AS SELECT x FROM b|ALTER VIEW v AS SELECT x FROM c|INSERT INTO v VALUES (2)",
		"CREATE TRIGGER g AFTER INSERT ON a FOR EACH ROW BEGIN SET @v = REPLACE('delete from c', 'a', 'b'); " +
			"IF NEW.x THEN INSERT INTO b SELECT x FROM c ON DUPLICATE KEY UPDATE x = 3; END IF; END|INSERT INTO a VALUES (2)",
		"CREATE PROCEDURE Tidy() DELETE FROM c|CREATE TRIGGER g BEFORE UPDATE ON a FOR EACH ROW CALL tidy|" +
			"RENAME TABLE a TO z, b TO a, z TO b|UPDATE b SET x = 2",
		"CREATE TRIGGER g BEFORE UPDATE ON a FOR EACH ROW DELETE FROM c|DROP TRIGGER g|UPDATE a SET x = 2",
		"CREATE TRIGGER g BEFORE INSERT ON a FOR EACH ROW DELETE FROM c|DROP TABLE a|CREATE TABLE a (x INT)|INSERT INTO a VALUES (2)",
		"CREATE TRIGGER g BEFORE UPDATE ON a FOR EACH ROW DELETE FROM c|INSERT INTO a VALUES (2)",
		"CREATE TRIGGER g BEFORE INSERT ON a FOR EACH ROW DELETE FROM c|DELETE FROM a",
		"ALTER TABLE a ADD UNIQUE (x)|CREATE TRIGGER g BEFORE UPDATE ON a FOR EACH ROW DELETE FROM c|INSERT INTO a VALUES (1) ON DUPLICATE KEY UPDATE x = 2",
		"ALTER TABLE a ADD UNIQUE (x)|CREATE TRIGGER g BEFORE DELETE ON a FOR EACH ROW DELETE FROM c|REPLACE INTO a VALUES (1), (2)",
		bump + "DO bump()",
		bump + "UPDATE a SET x = d_main.BUMP ()",
		bump + "CREATE VIEW v AS SELECT bump() AS x|INSERT INTO a SELECT v.x FROM (SELECT x FROM b) d, v",
	}
	for _, test := range tests {
		t.Run(test, func(t *testing.T) {
			f := followMain(t, db)
			names := []string{"a", "b", "c"}
			for _, name := range names {
				f.run("CREATE TABLE " + name + " (x INT); INSERT INTO " + name + " VALUES (1)")
			}
			for step := range strings.SplitSeq("SET binlog_format = STATEMENT|"+test, "|") {
				stack.Must(f.writer.Execute(step))(t)
			}
			var changed []schemas.TableID
			for _, name := range names {
				if f.ask("SELECT GROUP_CONCAT(x) FROM d_main." + name)[0][0] != "1" {
					changed = append(changed, inMain(name))
				}
			}
			logged := f.catchUp()
			read, _, err := ddl.ReadServer(querier(f.judge), notBuiltIn)
			stack.Check(t, err)
			for route, catalog := range map[string]*ddl.Catalog{"followed": f.catalog, "read": read} {
				tables, untold := catalog.Writes(logged[len(logged)-1])
				slices.SortFunc(tables, func(a, b schemas.TableID) int { return strings.Compare(a.Name, b.Name) })
				if diff := cmp.Diff(changed, tables); diff != "" || untold != "" {
					t.Errorf("%s: untold %q (-changed +found):\n%s", route, untold, diff)
				}
			}
		})
	}
}
