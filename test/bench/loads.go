package main

import (
	"fmt"
	"strings"
)

func inserts(perTransaction int) func(int) string {
	return func(rows int) string {
		return fmt.Sprintf("SET cte_max_recursion_depth = %d; CALL fill(%d, %[1]d, 0);\n", perTransaction, rows)
	}
}

// inRanges has each range of ids be a transaction of its own. The statements take turns.
func inRanges(perTransaction int, statements ...string) func(int) string {
	return func(rows int) string {
		var sql strings.Builder
		for i := 0; i*perTransaction < rows; i++ {
			fmt.Fprintf(&sql, "%s WHERE id BETWEEN %d AND %d;\n", statements[i%len(statements)], i*perTransaction+1, (i+1)*perTransaction)
		}
		return sql.String()
	}
}

// column is a type, and the expression over orders that fills it.
type column struct{ definition, value string }

// derived is inserts into a table of other columns.
func derived(rows, perTransaction int, columns []column) *load {
	definitions, values := "id BIGINT PRIMARY KEY", "id"
	for i, c := range columns {
		definitions, values = fmt.Sprintf("%s, c%02d %s", definitions, i, c.definition), values+", "+c.value
	}
	return &load{
		rows: rows, tables: []string{"derived"},
		before: func(rows int) string {
			return inserts(1000)(rows) + "CREATE TABLE derived (" + definitions + "); SET group_concat_max_len = 2000000;\n" +
				"CREATE TABLE items (n INT) AS WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 100) SELECT n FROM s;\n"
		},
		during: inRanges(perTransaction, "INSERT INTO derived SELECT "+values+" FROM orders"),
	}
}

func wideColumns(count int) []column {
	columns := make([]column, count)
	for i := range columns {
		noise := fmt.Sprintf("CRC32(id * 100 + %d)", i)
		columns[i] = []column{
			{"INT", noise + " % 1000000"}, {"VARCHAR(20)", "CONCAT('v', HEX(" + noise + "))"}, {"DECIMAL(10,2)", noise + " % 1000000 / 100"},
			{"DATETIME", "created_at + INTERVAL " + noise + " % 1000000 SECOND"}, {"BIGINT", "IF(" + noise + " % 3 = 0, NULL, " + noise + ")"}, {"DOUBLE", noise + " % 100000 / 1000"},
		}[i%6]
	}
	return columns
}

// Each of these is about 12 KB.
const (
	largeJSON = "(SELECT JSON_OBJECT('order', id, 'items', JSON_ARRAYAGG(JSON_OBJECT('sku', HEX(CRC32(id * 100 + n)), 'name', CONCAT('Widget \"', n, '\" for ', city), " +
		"'price', CRC32(id + n) % 10000 / 1e2, 'count', n, 'gift', n % 7 = 0, 'tags', JSON_ARRAY('home', 'sale')))) FROM items)"
	largeText = "(SELECT GROUP_CONCAT(CONCAT('Line ', n, ' of the order for ', city, ': the customer wrote \"please leave it at the door\" and signed with ', " +
		"LEFT(MD5(id * 100 + n), 16), ' on ', ordered_on) SEPARATOR '\\n') FROM items)"
)

// spread is inserts that go to many tables like orders in turn.
func spread(rows, tables, perTransaction int) *load {
	l := &load{rows: rows}
	var creates string
	var statements []string
	for i := range tables {
		name := fmt.Sprintf("t%04d", i)
		l.tables, statements = append(l.tables, name), append(statements, "INSERT INTO "+name+" SELECT * FROM orders")
		creates += "CREATE TABLE " + name + " LIKE orders;\n"
	}
	l.before = func(rows int) string { return inserts(1000)(rows) + creates }
	l.during = inRanges(perTransaction, statements...)
	return l
}

// snapshotted is the rows that a load leaves behind.
func snapshotted(l *load) *load {
	return &load{rows: l.rows, tables: l.tables, before: func(rows int) string { return l.before(rows) + l.during(rows) }}
}

func rekeyed(alteration string) *load {
	return &load{rows: 400_000, before: func(rows int) string { return inserts(1000)(rows) + "ALTER TABLE orders " + alteration + ";\n" }}
}

// sparseColumns are null in nine rows of ten.
func sparseColumns(count int) []column {
	columns := wideColumns(count)
	for i := range columns {
		columns[i].value = fmt.Sprintf("IF(CRC32(id * 100 + %d + 50) %% 10 = 0, %s, NULL)", i, columns[i].value)
	}
	return columns
}

const (
	// noise is a kilobyte that LZ4 cannot shorten.
	noise = "REPLACE(TO_BASE64(RANDOM_BYTES(768)), '\\n', '')"
	// megabyte is as much as a record may hold by default, on both sides.
	megabyte = "(SELECT LEFT(GROUP_CONCAT(CONCAT('<tr><td>', a.n, '.', b.n, '</td><td>', city, '</td><td>', SHA1(id * 10000 + a.n * 100 + b.n), " +
		"'</td><td>in stock, ships within two days</td></tr>') SEPARATOR ''), 900000) FROM items a, items b)"
)

// mixed is sysbench's write transaction: an update of an indexed column, one of another, a delete and an insert.
func mixed(rows int) *load {
	const steps = 4
	return &load{
		rows: rows, tables: []string{"sbtest"}, deletesEach: steps,
		before: func(rows int) string {
			return inserts(1000)(rows) + fmt.Sprintf(`
CREATE TABLE sbtest (id INT PRIMARY KEY, k INT NOT NULL, c CHAR(120) NOT NULL, pad CHAR(60) NOT NULL, KEY (k));
INSERT INTO sbtest SELECT id, customer_id, %s, %s FROM orders WHERE id %% %d != 0;
DELIMITER //
CREATE PROCEDURE mix(n INT) BEGIN
 DECLARE i INT DEFAULT 0;
 WHILE i < n DO
  START TRANSACTION;
  UPDATE sbtest SET k = k + 1 WHERE id = i + 1;
  UPDATE sbtest SET c = %[1]s WHERE id = i + 2;
  DELETE FROM sbtest WHERE id = i + 3;
  INSERT INTO sbtest VALUES (i + 4, RAND() * 100000, %[1]s, %[2]s);
  COMMIT;
  SET i = i + %[3]d;
 END WHILE;
END//
DELIMITER ;
`, digitGroups(10), digitGroups(5), steps)
		},
		during: func(rows int) string { return fmt.Sprintf("CALL mix(%d);\n", rows) },
	}
}

func digitGroups(count int) string {
	return "CONCAT_WS('-'" + strings.Repeat(", LPAD(FLOOR(RAND() * 1e11), 11, '0')", count) + ")"
}

// altered is inserts into tables that the stretch creates, and of which it alters one after every thousand rows.
func altered(rows, tables int) *load {
	const columns = "id, customer_id, status, amount, quantity, email, city, note, weight, ordered_on, created_at, updated_at"
	l := &load{rows: rows, tables: spread(rows, tables, 1).tables}
	// Debezium starts from today's definitions, so it has to see each table's CREATE, which it heeds only after a DROP.
	l.before = inserts(1000)
	l.during = func(rows int) string {
		var sql strings.Builder
		definition, _, _ := strings.Cut(ordersSQL[strings.Index(ordersSQL, "CREATE TABLE"):], ";")
		for _, table := range l.tables {
			sql.WriteString("DROP TABLE IF EXISTS " + table + "; " + strings.Replace(definition, "orders", table, 1) + ";\n")
		}
		for i := range rows / 1000 {
			table := l.tables[i%tables]
			fmt.Fprintf(&sql, "INSERT INTO %s (%s) SELECT * FROM orders WHERE id BETWEEN %d AND %d;\n", table, columns, i*1000+1, (i+1)*1000)
			if round := i / tables; round < 10 {
				fmt.Fprintf(&sql, "ALTER TABLE %s ADD extra%d INT;\n", table, round)
			} else {
				fmt.Fprintf(&sql, "ALTER TABLE %s ALTER quantity SET DEFAULT %d;\n", table, round)
			}
		}
		return sql.String()
	}
	return l
}

// amongOthers is a server where a hundred rows go to a table that is not captured, for each that goes to one that is.
func amongOthers(rows int) *load {
	return &load{
		rows: rows, tables: []string{"derived"},
		before: func(int) string { return "CREATE TABLE derived LIKE orders;\n" },
		during: func(rows int) string {
			var sql strings.Builder
			for done := 0; done < rows; done += 10 {
				fmt.Fprintf(&sql, "CALL fill(990, 30, %d); INSERT INTO derived SELECT * FROM orders WHERE id BETWEEN %d AND %d;\n", done*99, done+1, done+10)
			}
			return sql.String()
		},
	}
}

// few is a load of so few rows that it is scaled by their number, and not by thousands.
func few(l *load) *load {
	l.grain = 10
	return l
}
