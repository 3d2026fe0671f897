package capture_test

import (
	"testing"

	"github.com/binwire/binwire/test/stack"
)

var reselecting = stack.Config{"post.processors": "again", "post.processors.again.type": "io.debezium.processors.reselect.ReselectColumnsPostProcessor"}

func TestNullsAreReselected(t *testing.T) {
	c := newCapture(t, withGTIDs, "CREATE TABLE t (id INT PRIMARY KEY, n INT, word TEXT CHARSET latin1, kept INT); CREATE TABLE keyless (n INT)",
		reselecting.With(stack.Config{"post.processors.again.reselect.columns.exclude.list": "c.t:kept", "column.exclude.list": "c.t.id", "message.key.columns": "c.t:n"}))
	c.catchUp()
	c.follows("INSERT INTO t (id) VALUES (1), (2); INSERT INTO keyless VALUES (NULL); SET sql_log_bin=0; UPDATE t SET n=5, word='é', kept=6; DELETE FROM t WHERE id=2; UPDATE keyless SET n=1",
		`c t {"n":null,"word":"é","kept":null}`, `c t {"n":null,"word":null,"kept":null}`, `c keyless {"n":null}`)

	c.configure(reselecting.With(stack.Config{"post.processors.again.reselect.error.handling.mode": "fail"}))
	c.exec("INSERT INTO t (id) VALUES (3); DELETE FROM t WHERE id=3")
	_ = c.stops("c.t", "id=3", "no longer has the row")
}

func TestARowIsReselectedByAKeyOfAnyType(t *testing.T) {
	c := newCapture(t, withGTIDs, "DO 0", reselecting.With(stack.Config{"post.processors.again.reselect.error.handling.mode": "fail", "column.include.list": "c.t.n"}))
	c.catchUp()
	for column, value := range map[string]string{
		"INT": "-7", "INT UNSIGNED": "4294967295", "DECIMAL(30,4)": "-12345678901234567890.5", "DECIMAL(6,2)": "1.25", "FLOAT": "1.1", "DOUBLE": "1e-9", "BIT(9)": "257",
		"VARCHAR(9) CHARSET latin1": `'é''\\'`, "CHAR(4) CHARSET utf16": "'é'", "BINARY(3)": "x'ff'", "ENUM('2','1')": "'1'", "SET('a','b')": "'a,b'",
		"YEAR": "2001", "DATE": "'2020-02-29'", "TIME(2)": "'-01:02:03.45'", "DATETIME(6)": "'2020-01-02 03:04:05.000006'", "TIMESTAMP(3)": "'2020-01-02 03:04:05.5'",
	} {
		c.follows("DROP TABLE IF EXISTS t; CREATE TABLE t (id "+column+" PRIMARY KEY, n INT); INSERT INTO t VALUES ("+value+", NULL); SET sql_log_bin=0; UPDATE t SET n=1", `c t {"n":1}`)
	}
}
