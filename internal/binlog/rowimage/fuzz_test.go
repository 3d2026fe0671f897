package rowimage

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/binwire/binwire/schemas"
)

// fixture is a table with sound events, for damaging.
type fixture struct {
	table             *schemas.Table
	tableMap, inserts []byte
}

func fixtures() []fixture {
	all := []fixture{{orders, unhex(ordersMap), unhex(ordersHeader + ordersImages)}}
	for _, sample := range samples {
		table, tableMap := sample.table()
		all = append(all, fixture{table, tableMap, insertOf(image(sample.stored))})
	}
	// This one has a name, labels and their character set, as under binlog_row_metadata=FULL.
	table, tableMap := letters.table()
	return append(all, fixture{table, append(tableMap, unhex("0402 0163 0a01 0b 0605 02 0161 0162")...), insertOf(image("01"))})
}

// checkEvents requires that whatever is accepted is sound: Decode finds the rows that Images
// counted, and text is valid. It reports whether all was accepted.
func checkEvents(t *testing.T, table *schemas.Table, tableMap, inserts []byte) bool {
	d, err := decoderOf(table, tableMap, nil)
	if err != nil {
		return false
	}
	slots, scratch := make([]schemas.Value, len(table.Columns)), new([]byte)
	images, rows, err := d.Images(inserts, true, false)
	if err != nil {
		return false
	}
	for ; len(images) > 0; rows-- {
		if images, err = d.Decode(images, slots, scratch); err != nil {
			return false
		}
		if slices.ContainsFunc(slots, func(v schemas.Value) bool { return v.Kind == schemas.KindText && !utf8.Valid(v.Bytes) }) {
			t.Fatalf("%x gave text that is not UTF-8: %v", inserts, slots)
		}
	}
	if rows != 0 {
		t.Fatalf("%x: Images counted %d more rows than Decode read", inserts, rows)
	}
	return true
}

func checkDocument(t *testing.T, document []byte) {
	// The exact value of a tiny double is the longest text per byte.
	const maxGrowth = 150
	text, ok := appendJSON(nil, document)
	if ok && (!json.Valid(text) || !utf8.Valid(text)) || len(text) > maxGrowth*(1+len(document)) {
		t.Fatalf("%x gave %q", document, text)
	}
}

func FuzzEvents(f *testing.F) {
	all := fixtures()
	for i, fixture := range all {
		f.Add(uint8(i), fixture.tableMap, fixture.inserts)
	}
	f.Fuzz(func(t *testing.T, i uint8, tableMap, inserts []byte) {
		checkEvents(t, all[int(i)%len(all)].table, tableMap, inserts)
	})
}

func FuzzJSON(f *testing.F) {
	for _, document := range documents {
		f.Add(unhex(document))
	}
	f.Add(nested(5, 1))
	f.Fuzz(checkDocument)
}

func damage(r *rand.Rand, sound []byte) []byte {
	damaged := slices.Clone(sound)
	for range 1 + r.IntN(3) {
		damaged[r.IntN(len(damaged))] = byte(r.Uint32()) >> r.IntN(8)
	}
	return damaged
}

func TestRandomDamage(t *testing.T) {
	for _, f := range fixtures() {
		if !checkEvents(t, f.table, f.tableMap, f.inserts) {
			t.Fatalf("the sound event %x was refused", f.inserts)
		}
		r := rand.New(rand.NewPCG(1, 1))
		for range 2000 {
			checkEvents(t, f.table, damage(r, f.tableMap), f.inserts)
			checkEvents(t, f.table, f.tableMap, damage(r, f.inserts))
		}
	}
	for _, document := range documents {
		r := rand.New(rand.NewPCG(1, 1))
		for range 2000 {
			checkDocument(t, damage(r, unhex(document)))
		}
	}
}
