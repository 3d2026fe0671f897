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

// MySQL 5.7 has no JSON_TABLE.
func TestADocumentsTypesAreAskedForOnlyIfNeeded(t *testing.T) {
	t.Parallel()
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{Version: aMySQL(), Options: []string{"--log-output=TABLE", "--general-log"}}))(t)
	c := newCapture(t, db, "CREATE TABLE t (id INT PRIMARY KEY, j JSON)", reselecting.With(stack.Config{"post.processors.again.reselect.error.handling.mode": "fail"}))
	c.catchUp()
	for _, step := range []struct{ document, asked string }{{"JSON_ARRAY(1.5e0,'a')", "0"}, {"JSON_ARRAY(123456789.5,123456789.1e0)", "1"}} {
		c.exec("DELETE FROM t")
		c.catchUp()
		c.take()
		c.exec("INSERT INTO t VALUES (1," + step.document + "),(2,NULL); SET sql_log_bin=0; UPDATE t SET j=" + step.document)
		c.catchUp()
		rows := takeAs[struct{ After struct{ J string } }](c)
		if len(rows) != 2 || rows[0] != rows[1] {
			t.Errorf("the logged and the reselected document are %v", rows)
		}
		asked := stack.Must(db.Query("SELECT COUNT(*) FROM mysql.general_log WHERE command_type='Prepare' AND argument LIKE '%JSON_TABLE%'"))(t)[0][0]
		if asked != step.asked {
			t.Errorf("after %s, types have been asked for %s times", step.document, asked)
		}
	}
}
