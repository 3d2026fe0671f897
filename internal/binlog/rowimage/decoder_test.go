package rowimage

import (
	"errors"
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
	table, body := plain(schemas.Blob, "8c 02").table()
	m, err := ParseTableMap(body)
	if err != nil {
		t.Fatal(err)
	}
	_, err = NewDecoder(m, table, []bool{false})
	requireError(t, err, "table d.t, column c", "type 140", "table.exclude.list")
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
	for length, mismatched := range map[int]bool{4: false, 5: true} {
		table, body := textual(schemas.VarChar, length, "gbk", "0f 0800").table()
		if _, err := decoderOf(table, body, nil); err == nil || errors.Is(err, ErrMismatch) != mismatched {
			t.Errorf("VARCHAR(%d): error %v", length, err)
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

func TestOldTemporalFormatsAreRefusedUnlessExcluded(t *testing.T) {
	for value, old := range map[string]shape{
		"010203":           plain(schemas.Time, "0b"),
		"01020304":         plain(schemas.Timestamp, "07"),
		"0102030405060708": plain(schemas.DateTime, "0c"),
	} {
		table, body := old.table()
		_, err := decoderOf(table, body, nil)
		requireError(t, err, "table d.t, column c", "before 5.6", "ALTER TABLE")

		slots := []schemas.Value{text("stale")}
		rest, err := old.decoder(t, false).Decode(image(value), slots, new([]byte))
		if err != nil || len(rest) > 0 || slots[0].Kind != schemas.KindNull {
			t.Errorf("%s: slot %v, rest %x, error %v", old.Type, slots[0], rest, err)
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
		{"partial after image", "0200 01 ff fe 0001", true, true, 0, "binlog_row_image=FULL"},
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
