package rowimage

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/schemas"
)

func requireError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("error %v does not say %q", err, word)
		}
	}
}

func TestTableID(t *testing.T) {
	if id, ok := TableID(unhex("010203040506 ffff")); !ok || id != 0x060504030201 {
		t.Errorf("got %x, %v", id, ok)
	}
	if _, ok := TableID(unhex("0102030405")); ok {
		t.Error("five bytes gave an id")
	}
}

func TestTableMapOutlivesItsEvent(t *testing.T) {
	body := unhex(ordersMap)
	m, err := ParseTableMap(body)
	if err != nil {
		t.Fatal(err)
	}
	clear(body)
	if _, err := NewDecoder(m, orders, nil); err != nil || m.Table != orders.ID {
		t.Errorf("table %s, error %v", m.Table, err)
	}
}

func TestUnknownTypeMattersOnlyInACapturedTable(t *testing.T) {
	table, body := plain(schemas.Blob, "8b 02").table()
	m, err := ParseTableMap(body)
	if err != nil {
		t.Fatal(err)
	}
	_, err = NewDecoder(m, table, []bool{false})
	requireError(t, err, "table d.t, column c", "type 139", "table.exclude.list")
}

func TestDamagedTableMaps(t *testing.T) {
	table, body := varchar.table()
	for size := range len(body) {
		_, err := ParseTableMap(body[:size])
		requireError(t, err, "damaged")
	}
	for _, optional := range []string{"03", "0302 ff", "0302 2d2d", "0203 2d 012d", "0401 05", "0409 fe ffffffffffffffff"} {
		_, err := decoderOf(table, append(body, unhex(optional)...), nil)
		requireError(t, err, "table d.t", "damaged")
	}
	for _, stored := range []string{"0f 08", "03 00", "fc 00", "fc 05", "12 07", "f6 4200", "f6 0203", "10 0009", "fe f703", "fe f809", "fe f501"} {
		table, body := plain(schemas.Blob, stored).table()
		_, err := decoderOf(table, body, nil)
		requireError(t, err, "table d.t", "damaged")
	}
}

func TestMismatchIsToldFromARefusal(t *testing.T) {
	for charset, mismatched := range map[string]bool{"klingon": false, "gbk": true} {
		table, body := textual(schemas.Text, 0, charset, "fc 02").table()
		if mismatched {
			body = append(body, unhex("0301 08")...)
		}
		if _, err := decoderOf(table, body, nil); err == nil || errors.Is(err, ErrMismatch) != mismatched {
			t.Errorf("%s: error %v", charset, err)
		}
	}
}

// The id 1032 is latin1's in MariaDB, and in MySQL that of whatever collation a user added.
func TestCustomCollationIsNotTakenForMariaDBs(t *testing.T) {
	table, body := varchar.table()
	m, err := ParseTableMap(append(body, unhex("0303 fc0804")...))
	if err != nil {
		t.Fatal(err)
	}
	for _, m.MariaDB = range []bool{false, true} {
		if _, err := NewDecoder(m, table, nil); (err != nil) != m.MariaDB {
			t.Errorf("MariaDB is %v: error %v", m.MariaDB, err)
		}
	}
}

func TestSignednessWithAndWithoutABitForYear(t *testing.T) {
	table := &schemas.Table{Columns: []schemas.Column{
		{Type: schemas.Int, Unsigned: true}, {Type: schemas.Year}, {Type: schemas.Int}, {Type: schemas.Int, Unsigned: true},
	}}
	for server, flags := range map[string]string{"8.0.19": "a0", "8.4": "d0"} {
		if _, err := decoderOf(table, unhex("010000000000 0100 016400 017400 04 030d0303 00 00 0101"+flags), nil); err != nil {
			t.Errorf("MySQL %s: %v", server, err)
		}
	}
}

// A managed service may add a BIGINT to the rows of a table that has no key.
func TestHiddenRowID(t *testing.T) {
	table, _ := plain(schemas.TinyInt, "01").table()
	tableMap := unhex("010000000000 0100 016400 017400 02 0108 00 00")
	named := func(name string) []byte {
		return append(append(slices.Clone(tableMap), fieldNames, byte(3+len(name)), 1, 'c', byte(len(name))), name...)
	}
	_, err := decoderOf(table, tableMap, nil)
	requireError(t, err, "table d.t", "columns is 2", "hidden row id", "binlog_row_metadata=FULL")
	_, err = decoderOf(table, named("added"), nil)
	requireError(t, err, "table d.t", "columns is 2")

	d, err := decoderOf(table, named("__#alibaba_rds_row_id#__"), nil)
	if err != nil {
		t.Fatal(err)
	}
	images, rows, err := d.Images(unhex("010000000000 0100 0200 02 ff 00 07 0100000000000000 00 08 0200000000000000"), true, false)
	if err != nil || rows != 2 || !bytes.Equal(images, unhex("0007 0008")) {
		t.Errorf("%d rows in %x, error %v", rows, images, err)
	}
}

func TestCurrentRowsEndAtTheMaximum(t *testing.T) {
	stamp, transaction := sized(schemas.Timestamp, 0, 6, "11 06"), shape{schemas.Column{Type: schemas.BigInt, Unsigned: true}, "08"}
	for _, c := range []struct {
		shape
		end     string
		current bool
	}{
		{stamp, "7fffffff 0f423f", true},
		{stamp, "ffffffff 0f423f", true},
		{stamp, "7fffffff 0f423e", false},
		{stamp, "80000000 000000", false},
		{transaction, "ffffffffffffffff", true},
		{transaction, "0500000000000000", false},
	} {
		c.Hidden = true
		table, body := c.table()
		table.RowEnd = "c"
		d, err := decoderOf(table, body, []bool{false})
		if err != nil {
			t.Fatal(err)
		}
		slots := make([]schemas.Value, 1)
		if _, err := d.Decode(image(c.end), slots, new([]byte)); err != nil || !d.Versioned() || d.Current(slots) != c.current {
			t.Errorf("%s: current is %v, error %v", c.end, d.Current(slots), err)
		}
	}
}

func TestImages(t *testing.T) {
	for _, c := range []struct {
		name, afterFlags string
		version2, update bool
		rows             int
		says             string
	}{
		{"version 1", "01 01 0001 0002", false, false, 2, ""},
		{"extra data", "0500 010700 01 ff 0001", true, false, 1, ""},
		{"update", "0200 01 ff ff 0001 0002", true, true, 1, ""},
		{"no rows", "0200 01 ff", true, false, 0, ""},
		{"half an update", "0200 01 ff ff 0001", true, true, 0, "ends too early"},
		{"extra data shorter than its length", "0100 01 ff 0001", true, false, 0, "ends too early"},
		{"no bitmap", "0200 01", true, false, 0, "ends too early"},
		{"other table", "0200 02 ff 0001", true, false, 0, "has 2 columns"},
		{"partial before image", "0200 01 fe ff 0001", true, true, 0, "binlog_row_image=FULL"},
		{"after image of no changes", "0200 01 ff fe 0001 0002", true, true, 2, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			images, rows, err := letters.decoder(t).Images(unhex("010000000000 0100"+c.afterFlags), c.version2, c.update)
			if c.says != "" {
				requireError(t, err, "table d.t", c.says)
			} else if err != nil || rows != c.rows || rows > 0 && images[1] != 1 {
				t.Errorf("%d rows in %x, error %v", rows, images, err)
			}
		})
	}
}
