package rowimage

import (
	"bytes"
	"testing"

	"github.com/binwire/binwire/schemas"
)

// The benchmark's table, with its map and an insert of four rows as MySQL 8.4 logged them.
var orders = &schemas.Table{ID: schemas.TableID{Database: "bench", Name: "orders"}, Columns: []schemas.Column{
	{Name: "id", Type: schemas.BigInt},
	{Name: "customer_id", Type: schemas.Int},
	{Name: "status", Type: schemas.Enum, Charset: "utf8mb4", Labels: []string{"new", "paid", "shipped", "done", "cancelled"}},
	{Name: "amount", Type: schemas.Decimal, Length: 12, Scale: 2},
	{Name: "quantity", Type: schemas.SmallInt},
	{Name: "email", Type: schemas.VarChar, Length: 80, Charset: "utf8mb4"},
	{Name: "city", Type: schemas.VarChar, Length: 40, Charset: "utf8mb4", Nullable: true},
	{Name: "note", Type: schemas.VarChar, Length: 255, Charset: "utf8mb4", Nullable: true},
	{Name: "weight", Type: schemas.Double, Nullable: true},
	{Name: "ordered_on", Type: schemas.Date},
	{Name: "created_at", Type: schemas.DateTime, Scale: 3},
	{Name: "updated_at", Type: schemas.Timestamp, Nullable: true},
}}

const (
	ordersMap = `310100000000 0100 0562656e636800 066f726465727300 0c 0803fef6020f0f0f050a1211
		0d f7010c024001a000fc03080300 c009 010100 0203fcff00`
	ordersHeader = "310100000000 0100 0200 0c ffff"
	ordersImages = `
		0000 0100000000000000 77710100 02 800000086a25 0200 1800633463613432333861306239406578616d706c652e636f6d 06e4b88ae6b5b7
		36006c6561766520617420646f6f722033353661313932623739313362303463353435373464313863323864343665363339353432386162
		46b6f3fdd4382f40 22d40f 99b8c20000000a 6955b901
		0000 0200000000000000 4d3c0000 03 80000014240b 0300 1800633831653732386439643463406578616d706c652e636f6d 0a53c3a36f205061756c6f
		36006c6561766520617420646f6f722064613462393233376261636363646631396330373630636162376165633461383335393031306230
		8d976e1283805840 23d40f 99b8c200000014 6955b902
		8000 0300000000000000 fb3c0000 04 8000001f2c08 0400 1800656363626338376534623563406578616d706c652e636f6d 054c61676f73
		ba490c022b870c40 24d40f 99b8c20000001e 6955b903
		0000 0400000000000000 d87e0100 05 80000007f342 0500 1800613837666636373961326633406578616d706c652e636f6d 064265726c696e
		36006c6561766520617420646f6f722031623634353338393234373361343637643037333732643435656230356162633230333136343761
		a4703d0ad7233d40 25d40f 99b8c200000028 6955b904`
)

func BenchmarkOrders(b *testing.B) {
	const rows = 60 // as many as fit an event of the default size
	d, err := decoderOf(orders, unhex(ordersMap), nil)
	if err != nil {
		b.Fatal(err)
	}
	images := bytes.Repeat(unhex(ordersImages), rows/4)
	perRow := func(b *testing.B) { b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row") }

	b.Run("count", func(b *testing.B) {
		body := append(unhex(ordersHeader), images...)
		for b.Loop() {
			if _, n, err := d.Images(body, true, false); n != rows {
				b.Fatal(n, err)
			}
		}
		perRow(b)
	})
	b.Run("decode", func(b *testing.B) {
		slots := make([]schemas.Value, len(orders.Columns))
		var scratch []byte
		for b.Loop() {
			for rest := images; len(rest) > 0; scratch = scratch[:0] {
				if rest, err = d.Decode(rest, slots, &scratch); err != nil {
					b.Fatal(err)
				}
			}
		}
		perRow(b)
	})
}
