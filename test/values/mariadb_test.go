package values_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/test/stack"
)

// Without a fraction, these are also the formats of MySQL before 5.6.
func TestOldTemporalFormats(t *testing.T) {
	l := newLabOn(t, mariaDB, "FULL")
	l.exec("SET GLOBAL mysql56_temporal_format = OFF")
	t.Cleanup(func() { l.exec("SET GLOBAL mysql56_temporal_format = DEFAULT") })
	l.verifyEdges(l.catalogue()["time"])
}

func TestCompressedColumnsWithZlibsWrapping(t *testing.T) {
	l := newLabOn(t, mariaDB, "NO_LOG")
	l.exec("SET column_compression_zlib_wrap = ON, column_compression_threshold = 0")
	l.verifyEdges(compressedColumns())
}

func TestHashColumnIsSteppedOver(t *testing.T) {
	l, table := newLabOn(t, mariaDB, "FULL"), newTable(text(schemas.Text, "TEXT", 0, "utf8mb4"))
	l.create(table, "")
	l.exec("ALTER TABLE t ADD UNIQUE (c1); INSERT INTO t VALUES (1, 'onward')")
	l.expect(table, nil, []string{"1", "onward"}) // known by its name
	table.Columns = append(table.Columns, schemas.Column{Name: "hash", Type: schemas.BigInt, Hidden: true})
	l.verify(table)
}

func TestHistoryRowsAreToldFromCurrentOnes(t *testing.T) {
	l, table := newLabOn(t, mariaDB, "FULL"), newTable(year())
	l.create(table, "WITH SYSTEM VERSIONING")
	for _, name := range []string{"row_start", "row_end"} {
		table.Columns = append(table.Columns, schemas.Column{Name: name, Type: schemas.Timestamp, Scale: 6, Hidden: true})
	}
	table.RowEnd = "row_end"
	l.exec("INSERT INTO t VALUES (1, 2001); UPDATE t SET c1 = 2002; DELETE FROM t")
	var current []uint64
	stack.Check(t, l.eachImage(func(m *rowimage.TableMap) (*rowimage.Decoder, error) {
		if _, ok := m.Definition(); ok {
			t.Error("the table map passed for a definition, though it does not tell of versioning")
		}
		return rowimage.NewDecoder(m, table.Table, []bool{true, true, false, false})
	}, len(table.Columns), func(d *rowimage.Decoder, slots []schemas.Value) {
		if d.Current(slots) {
			current = append(current, slots[1].Bits)
		}
	}))
	// The insert, both images of the update, and the before image of the update that closes the row.
	if diff := cmp.Diff([]uint64{2001, 2001, 2002, 2002}, current); diff != "" {
		t.Errorf("current images (-want +got):\n%s", diff)
	}
}
