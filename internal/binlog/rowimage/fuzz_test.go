package rowimage

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/binwire/binwire/schemas"
)

// fixture is a table with sound events, for damaging.
type fixture struct {
	table          *schemas.Table
	tableMap, rows []byte
	mariaDB        bool
	form           rowsForm
}

func fixtures() []fixture {
	insert, update := rowsForm{version2: true}, rowsForm{version2: true, update: true}
	all := []fixture{{orders, unhex(ordersMap), unhex(ordersHeader + ordersImages), false, insert}}
	for _, sample := range samples {
		table, tableMap := sample.table()
		all = append(all, fixture{table, tableMap, insertOf(image(sample.stored)), false, insert})
	}
	for _, name := range slices.Sorted(maps.Keys(compressedSamples)) {
		sample := compressedSamples[name]
		if table, tableMap := sample.table(); sample.sound {
			all = append(all, fixture{table, tableMap, insertOf(image(sample.stored)), true, insert})
		}
	}
	// These have names, labels, character sets and a key, as under binlog_row_metadata=FULL.
	table, tableMap := letters.table()
	all = append(all, fixture{table, append(tableMap, unhex("0402 0163 0a01 0b 0605 02 0161 0162 0801 00")...), insertOf(image("01")), false, insert})
	table, tableMap = sized(schemas.DateTime, 0, 4, "0c").table()
	all = append(all, fixture{table, tableMap, insertOf(image("028e2b0a2fdbf3")), true, insert})

	kits := &schemas.Table{Columns: []schemas.Column{{Type: schemas.TinyInt}, {Type: schemas.JSON, Nullable: true}}}
	tableMap = unhex("010000000000 0100 016400 017400 02 01f5 0104 02")
	before := "010000000000 0100 0200 02 03 02  00 07 0d000000 00 0100 0c00 0b000100 05ffff 6b"
	all = append(all, fixture{kits, tableMap, unhex(before + "01"), false, update})
	update.edited = true
	return append(all, fixture{kits, tableMap, unhex(before + "0101 00 0e000000 01 03242e61 03050100 02 03242e6b"), false, update})
}

// check requires that whatever is accepted is sound: Decode finds the rows that Images counted,
// and text is valid. It reports whether all was accepted.
func (f fixture) check(t *testing.T, tableMap, rows []byte) bool {
	m, err := ParseTableMap(tableMap)
	if err != nil {
		return false
	}
	m.MariaDB = f.mariaDB
	if table, ok := m.Definition(); ok {
		checkRows(t, m, table, rows, f.form)
	}
	return checkRows(t, m, f.table, rows, f.form)
}

func checkRows(t *testing.T, m *TableMap, table *schemas.Table, body []byte, form rowsForm) bool {
	d, err := NewDecoder(m, table, nil)
	if err != nil {
		return false
	}
	slots, scratch := make([]schemas.Value, len(table.Columns)), new([]byte)
	images, rows, err := d.images(body, form)
	if err != nil {
		return false
	}
	for rows *= form.imagesPerRow(); len(images) > 0; rows-- {
		if images, err = d.Decode(images, slots, scratch); err != nil {
			return false
		}
		if slices.ContainsFunc(slots, func(v schemas.Value) bool { return v.Kind == schemas.KindText && !utf8.Valid(v.Bytes) }) {
			t.Fatalf("%x gave text that is not UTF-8: %v", body, slots)
		}
	}
	if rows != 0 {
		t.Fatalf("%x: Images counted %d more images than Decode read", body, rows)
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
		f.Add(uint8(i), fixture.tableMap, fixture.rows)
	}
	f.Fuzz(func(t *testing.T, i uint8, tableMap, rows []byte) {
		all[int(i)%len(all)].check(t, tableMap, rows)
	})
}

func FuzzJSON(f *testing.F) {
	for _, document := range documents {
		f.Add(unhex(document))
	}
	f.Add(nested(5, 1))
	for _, c := range editCases {
		f.Add(edited(kit, c.edits...))
	}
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
		if !f.check(t, f.tableMap, f.rows) {
			t.Fatalf("the sound event %x was refused", f.rows)
		}
		r := rand.New(rand.NewPCG(1, 1))
		for range 2000 {
			f.check(t, damage(r, f.tableMap), f.rows)
			f.check(t, f.tableMap, damage(r, f.rows))
		}
	}
	for _, document := range documents {
		r := rand.New(rand.NewPCG(1, 1))
		for range 2000 {
			checkDocument(t, damage(r, unhex(document)))
		}
	}
	for _, c := range editCases {
		r := rand.New(rand.NewPCG(1, 1))
		for range 2000 {
			checkDocument(t, damage(r, edited(kit, c.edits...)))
		}
	}
}
