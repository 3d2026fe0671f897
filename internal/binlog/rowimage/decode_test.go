package rowimage

import (
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/binwire/binwire/schemas"
)

func unhex(text string) []byte {
	b, err := hex.DecodeString(strings.Join(strings.Fields(text), ""))
	if err != nil {
		panic(err)
	}
	return b
}

// shape is a column's definition, with its type and metadata as a table map gives them.
type shape struct {
	schemas.Column
	stored string
}

func plain(typ schemas.Type, stored string) shape { return sized(typ, 0, 0, stored) }

func sized(typ schemas.Type, length, scale int, stored string) shape {
	return shape{schemas.Column{Type: typ, Length: length, Scale: scale}, stored}
}

func textual(typ schemas.Type, length int, charset, stored string, labels ...string) shape {
	return shape{schemas.Column{Type: typ, Length: length, Charset: charset, Labels: labels}, stored}
}

// table returns the table d.t, which has this column alone, and the body of its map.
func (s shape) table() (*schemas.Table, []byte) {
	s.Name = "c"
	stored := unhex(s.stored)
	body := slices.Concat(unhex("010000000000 0100 016400 017400 01"), []byte{stored[0], byte(len(stored) - 1)}, stored[1:], []byte{0})
	return &schemas.Table{ID: schemas.TableID{Database: "d", Name: "t"}, Columns: []schemas.Column{s.Column}}, body
}

func decoderOf(t *schemas.Table, mapBody []byte, wanted []bool) (*Decoder, error) {
	m, err := ParseTableMap(mapBody)
	if err != nil {
		return nil, err
	}
	return NewDecoder(m, t, wanted)
}

func (s shape) decoder(t testing.TB, wanted ...bool) *Decoder {
	t.Helper()
	table, body := s.table()
	d, err := decoderOf(table, body, wanted)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func number(kind schemas.Kind, n int64) schemas.Value {
	return schemas.Value{Kind: kind, Bits: uint64(n)}
}

func octets(kind schemas.Kind, hex string) schemas.Value {
	return schemas.Value{Kind: kind, Bytes: unhex(hex)}
}

func text(s string) schemas.Value { return schemas.Value{Kind: schemas.KindText, Bytes: []byte(s)} }

func civil(c schemas.Civil) schemas.Value { return number(schemas.KindCivil, int64(c)) }

var (
	money      = sized(schemas.Decimal, 12, 2, "f6 0c02")
	bigDecimal = sized(schemas.Decimal, 19, 0, "f6 1300")
	centiTime  = sized(schemas.Time, 0, 2, "13 02")
	varchar    = textual(schemas.VarChar, 2, "utf8mb4", "0f 0800")
	letters    = textual(schemas.Enum, 0, "ascii", "fe f701", "a", "b")
	jsonColumn = plain(schemas.JSON, "f5 04")
)

var samples = []struct {
	shape
	stored string
	want   schemas.Value
}{
	{plain(schemas.TinyInt, "01"), "80", number(schemas.KindInt, -128)},
	{plain(schemas.MediumInt, "09"), "feffff", number(schemas.KindInt, -2)},
	{shape{schemas.Column{Type: schemas.MediumInt, Unsigned: true}, "09"}, "feffff", number(schemas.KindUint, 1<<24-2)},
	{plain(schemas.BigInt, "08"), "0000000000000080", number(schemas.KindInt, math.MinInt64)},
	{sized(schemas.Bit, 10, 0, "10 0201"), "0205", number(schemas.KindUint, 0x205)},
	{plain(schemas.Year, "0d"), "00", number(schemas.KindInt, 0)},
	{plain(schemas.Year, "0d"), "ff", number(schemas.KindInt, 2155)},
	{plain(schemas.Float, "04 04"), "0000c03f", number(schemas.KindFloat32, int64(math.Float32bits(1.5)))},
	{plain(schemas.Double, "05 08"), "000000000000f83f", number(schemas.KindFloat64, int64(math.Float64bits(1.5)))},
	{money, "81 0dfb38d2 0c", number(schemas.KindDecimal, 123456789012)},
	{money, "7e f204c72d f3", number(schemas.KindDecimal, -123456789012)},
	{bigDecimal, "80 00000000 00000080", octets(schemas.KindBigDecimal, "0080")},
	{bigDecimal, "7f ffffffff ffffff7f", octets(schemas.KindBigDecimal, "80")},
	{bigDecimal, "7f ffffffff ffffffff", octets(schemas.KindBigDecimal, "00")}, // minus zero
	{plain(schemas.Date, "0a"), "22d40f", civil(schemas.NewCivil(2026, 1, 2, 0, 0, 0, 0))},
	{sized(schemas.DateTime, 0, 3, "12 03"), "99b8c21083 000a", civil(schemas.NewCivil(2026, 1, 1, 1, 2, 3, 1000))},
	{sized(schemas.Timestamp, 0, 6, "11 06"), "00000002 000001", number(schemas.KindInstant, 2_000_001)},
	{centiTime, "800001 0a", number(schemas.KindDuration, 1_100_000)},
	{centiTime, "7ffffe f6", number(schemas.KindDuration, -1_100_000)},
	{varchar, "03 e4b88a", text("上")},
	{varchar, "05 ff eda080 41", text("\uFFFD\uFFFDA")},
	{textual(schemas.Char, 100, "utf8mb4", "fe ee90"), "0100 78", text("x")},
	{textual(schemas.Text, 0, "latin1", "fc 02"), "0300 80c3a9", text("€Ã©")},
	{textual(schemas.Char, 4, "ascii", "fe fe04"), "04 41c3a942", text("A\uFFFD\uFFFDB")},
	{sized(schemas.Binary, 3, 0, "fe fe03"), "01 61", octets(schemas.KindBytes, "610000")},
	{plain(schemas.Blob, "fc 03"), "010000 ff", octets(schemas.KindBytes, "ff")},
	{plain(schemas.Vector, "f2 04"), "04000000 0000803f", octets(schemas.KindBytes, "0000803f")},
	{letters, "00", text("")},
	{letters, "02", text("b")},
	{textual(schemas.Set, 0, "ascii", "fe f801", "a", "b", "c"), "05", text("a,c")},
	{plain(schemas.Time, "0b"), "25d8ff", number(schemas.KindDuration, -3723_000_000)},
	{plain(schemas.DateTime, "0c"), "fa4a0bfd32120000", civil(schemas.NewCivil(2001, 2, 3, 4, 5, 6, 0))},
	{plain(schemas.Timestamp, "07"), "02000000", number(schemas.KindInstant, 2_000_000)},
	{plain(schemas.UUID, "fe fe10"), "0d aabbccdd112213448566778899", text("aabbccdd-1122-1344-8566-778899000000")},
	{plain(schemas.Inet4, "fe fe04"), "03 c00002", text("192.0.2.0")},
	{plain(schemas.Inet6, "fe fe10"), "04 20010db8", text("2001:db8::")},
	{textual(schemas.VarChar, 3, "sjis", "0f 0600"), "04 93fa 41 93", text("日A\uFFFD")},
	{textual(schemas.VarChar, 3, "ujis", "0f 0900"), "05 8fb0a1 8fb0", text("丂\uFFFD\uFFFD")},
	{textual(schemas.VarChar, 3, "gb18030", "0f 0c00"), "09 9439fc36 81308130 81", text("😀\u0080\uFFFD")},
	{textual(schemas.VarChar, 3, "utf16", "0f 0c00"), "07 d83dde00 d83d 00", text("😀\uFFFD\uFFFD")},
	{jsonColumn, "00000000", text("null")},
	{jsonColumn, "0d000000 00 0100 0c00 0b000100 05ffff 6b", text(`{"k":-1}`)},
}

// image returns an image of one value. The spare bits of its null bitmap are set, as old servers do.
func image(value string) []byte { return unhex("fe" + value) }

func insertOf(images []byte) []byte { return append(unhex("010000000000 0100 0200 01 ff"), images...) }

func TestDecode(t *testing.T) {
	for _, sample := range samples {
		for _, after := range []string{"", "ffffffffffffffff"} {
			slots, scratch := make([]schemas.Value, 1), []byte("in use")
			rest, err := sample.decoder(t).Decode(image(sample.stored+after), slots, &scratch)
			if diff := cmp.Diff(sample.want, slots[0], cmpopts.EquateEmpty()); diff != "" || err != nil {
				t.Errorf("%s %s: error %v, value (-want +got):\n%s", sample.Type, sample.stored, err, diff)
			}
			if hex.EncodeToString(rest) != after || !strings.HasPrefix(string(scratch), "in use") {
				t.Errorf("%s %s: left %x, with %q in the scratch", sample.Type, sample.stored, rest, scratch)
			}
		}
	}
}

func TestNothingIsAllocatedPerRow(t *testing.T) {
	slots, scratch := make([]schemas.Value, 1), make([]byte, 0, 64)
	for _, sample := range samples {
		d, body := sample.decoder(t), insertOf(image(sample.stored))
		allocations := testing.AllocsPerRun(100, func() {
			scratch = scratch[:0]
			images, _, countErr := d.Images(body, true, false)
			if _, err := d.Decode(images, slots, &scratch); err != nil || countErr != nil {
				t.Fatal(err, countErr)
			}
		})
		if allocations > 0 {
			t.Errorf("%s %s: %v allocations", sample.Type, sample.stored, allocations)
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for _, sample := range samples {
		d, whole := sample.decoder(t), image(sample.stored)
		for size := 1; size < len(whole); size++ {
			_, _, countErr := d.Images(insertOf(whole[:size]), true, false)
			_, err := d.Decode(whole[:size], make([]schemas.Value, 1), new([]byte))
			if !errors.Is(err, errCutShort) || !errors.Is(countErr, errCutShort) {
				t.Errorf("%s %x: Images gave %v and Decode %v", sample.Type, whole[:size], countErr, err)
			}
		}
	}
}

func TestImpossibleValuesAreErrors(t *testing.T) {
	for name, c := range map[string]struct {
		shape
		image string
	}{
		"null in NOT NULL":   {varchar, "01"},
		"too long":           {sized(schemas.Binary, 1, 0, "fe fe01"), "00 02 6161"},
		"NaN":                {plain(schemas.Float, "04 04"), "00 0000c07f"},
		"infinity":           {plain(schemas.Double, "05 08"), "00 000000000000f07f"},
		"a hundred cents":    {money, "00 80 00000000 64"},
		"ten digits":         {bigDecimal, "00 80 3b9aca00 00000000"},
		"month 13":           {plain(schemas.Date, "0a"), "00 a1d50f"},
		"hour 24":            {plain(schemas.DateTime, "12 00"), "00 99b8c38000"},
		"negative datetime":  {plain(schemas.DateTime, "12 00"), "00 19b8c20000"},
		"minute 60":          {centiTime, "00 800f00 00"},
		"839 hours":          {centiTime, "00 b47000 00"},
		"fraction too large": {sized(schemas.Timestamp, 0, 2, "11 02"), "00 00000001 64"},
		"old minute 60":      {plain(schemas.Time, "0b"), "00 701700"},
		"old month 13":       {plain(schemas.DateTime, "0c"), "00 ffffffffffffffff"},
		"JSON of no type":    {jsonColumn, "00 01000000 0d"},
	} {
		_, err := c.decoder(t).Decode(unhex(c.image), make([]schemas.Value, 1), new([]byte))
		if !errors.Is(err, errImpossible) || !strings.Contains(err.Error(), "table d.t, column c") {
			t.Errorf("%s: error %v", name, err)
		}
	}
}
