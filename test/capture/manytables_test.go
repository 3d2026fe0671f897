package capture_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

// The tables have more columns between them than the connector keeps decoders for.
func TestTablesWhoseDecodersMadeWayAreReadAgain(t *testing.T) {
	const tables, columns = 40, 1000
	var padding, creates, inserts strings.Builder
	for i := range columns {
		fmt.Fprintf(&padding, ", p%d TINYINT", i)
	}
	for i := range tables {
		fmt.Fprintf(&creates, "CREATE TABLE t%d (own%[1]d INT%s) ENGINE=MyISAM;", i, &padding)
	}
	var want []string
	for i := range 2 * tables {
		fmt.Fprintf(&inserts, "INSERT INTO t%d (own%[1]d) VALUES (%d);", i%tables, i)
		want = append(want, fmt.Sprintf(`c t%d {"own%[1]d":%d}`, i%tables, i))
	}
	c := newCapture(t, withGTIDs, creates.String(), stack.Config{"column.include.list": `.*\.own\d+`, "include.schema.changes": "false"})
	c.catchUp()
	c.follows(inserts.String(), want...)
}
