package rowimage

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/binwire/binwire/schemas"
)

// sentRow returns a decoder, and a row for it that takes each of the formats that rewrite a value.
func sentRow(t *testing.T) (*ResultDecoder, []byte) {
	t.Helper()
	table := &schemas.Table{}
	fields, row := []ResultField{}, []byte{0, 0, 0}
	add := func(c schemas.Column, sent storedType, values ...string) {
		for i, value := range values {
			fields = append(fields, ResultField{Column: len(table.Columns), Type: byte(sent), Note: i < len(values)-1})
			if resultWidths[sent] == 0 {
				row = append(row, byte(len(value)))
			}
			row = append(row, value...)
		}
		table.Columns = append(table.Columns, c)
	}
	add(schemas.Column{Type: schemas.Decimal, Length: 30, Scale: 2}, typeDecimal, "-1234567890123456789012.34")
	add(schemas.Column{Type: schemas.Timestamp}, typeOldTimestamp, "\xe4\x07\x02\x1d")
	add(schemas.Column{Type: schemas.Time}, typeOldTime, "\x01\x02\x00\x00\x00\x03\x04\x05")
	add(schemas.Column{Type: schemas.Set, Labels: []string{"a", "b"}}, typeTiny, "\x03")
	add(schemas.Column{Type: schemas.VarChar, Charset: "latin1"}, typeVarChar, "\xe9")
	add(schemas.Column{Type: schemas.JSON}, typeJSON, "001,0110", `{"a": [1e20, 0.0001, "01:02:03.500000", "\u001a"], "b": "base64:type15:AP8="}`)
	d, err := NewResultDecoder(table, fields)
	if err != nil {
		t.Fatal(err)
	}
	return d, row
}

func TestResultsDecodeWithoutAllocating(t *testing.T) {
	d, row := sentRow(t)
	slots, scratch := make([]schemas.Value, len(d.table.Columns)), make([]byte, 0, 1024)
	allocations := testing.AllocsPerRun(10, func() {
		scratch = scratch[:0]
		if rest, err := d.Decode(row, slots, &scratch); err != nil || len(rest) > 0 || !d.NeedsJSONTypes(row) {
			t.Fatalf("%d bytes left, error %v", len(rest), err)
		}
	})
	const want = `{"a":[100000000000000000000,0.0001,"01:02:03.5","\u001A"],"b":"AP8="}`
	if got := string(slots[len(slots)-1].Bytes); allocations > 0 || got != want {
		t.Errorf("%v allocations for %s", allocations, got)
	}
}

func TestDamagedResultsDoNotPanic(t *testing.T) {
	d, row := sentRow(t)
	slots, r := make([]schemas.Value, len(d.table.Columns)), rand.New(rand.NewPCG(5, 1))
	for size := range row {
		if _, err := d.Decode(row[:size], slots, new([]byte)); err == nil {
			t.Errorf("decoded the first %d of %d bytes", size, len(row))
		}
	}
	for range 50_000 {
		damaged := slices.Clone(row)
		for range 1 + r.IntN(3) {
			damaged[r.IntN(len(row))] = []byte{byte(r.Uint32()), row[r.IntN(len(row))]}[r.IntN(2)]
		}
		d.NeedsJSONTypes(damaged)
		_, _ = d.Decode(damaged, slots, new([]byte)) // much damage leaves a possible row
	}
}
