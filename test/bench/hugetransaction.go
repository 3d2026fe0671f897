package main

import (
	"fmt"
	"strings"
)

// hugeTransaction is one transaction of just over 2 GiB: a million rows that take about 2,200 bytes each in the binlog.
var hugeTransaction = workload{
	name: "huge-transaction", once: true,
	load: &load{rows: 1_000_000, tables: []string{"documents"}, before: createDocuments, during: insertDocuments},
}

// documentsAtOnce is the rows of each of the transaction's statements.
const documentsAtOnce = 1000

func createDocuments(int) string {
	return inserts(documentsAtOnce)(documentsAtOnce) + `
		CREATE TABLE documents LIKE orders;
		ALTER TABLE documents ADD body TEXT;
		CREATE TABLE bodies (id BIGINT PRIMARY KEY, body TEXT) SELECT id,
			REPEAT(CONCAT('The customer in ', city, ' wrote "please leave it at the door" and signed with ', SHA2(id, 256), '. '), 15) AS body
			FROM orders;
	`
}

// insertDocuments does without the redo log, which takes most of the time to load and has no bearing on the binlog.
func insertDocuments(rows int) string {
	var sql strings.Builder
	sql.WriteString("ALTER INSTANCE DISABLE INNODB REDO_LOG; BEGIN;\n")
	for base := 0; base < rows; base += documentsAtOnce {
		fmt.Fprintf(&sql, "INSERT INTO documents SELECT id + %d, customer_id, status, amount, quantity, email, city, note, weight, "+
			"ordered_on, created_at, updated_at, body FROM orders JOIN bodies USING (id) ORDER BY id;\n", base)
	}
	return sql.String() + "COMMIT; ALTER INSTANCE ENABLE INNODB REDO_LOG;\n"
}
