package envelope

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// orders is the table of `make bench`.
var orders = &schemas.Table{
	ID:  schemas.TableID{Database: "bench", Name: "orders"},
	Key: []string{"id"},
	Columns: []schemas.Column{
		{Name: "id", Type: schemas.BigInt},
		{Name: "customer_id", Type: schemas.Int},
		{Name: "status", Type: schemas.Enum, Labels: []string{"new", "paid", "shipped", "done", "cancelled"}},
		{Name: "amount", Type: schemas.Decimal, Length: 12, Scale: 2},
		{Name: "quantity", Type: schemas.SmallInt},
		{Name: "email", Type: schemas.VarChar},
		{Name: "city", Type: schemas.VarChar, Nullable: true},
		{Name: "note", Type: schemas.VarChar, Nullable: true},
		{Name: "weight", Type: schemas.Double, Nullable: true},
		{Name: "ordered_on", Type: schemas.Date},
		{Name: "created_at", Type: schemas.DateTime, Scale: 3},
		{Name: "updated_at", Type: schemas.Timestamp, Nullable: true},
	},
}

func orderRows(count int) [][]schemas.Value {
	random, rows := rand.New(rand.NewPCG(1, 2)), make([][]schemas.Value, count)
	for i := range rows {
		var note schemas.Value
		if i%3 != 0 {
			note = schemas.TextValue(fmt.Appendf(nil, "leave at door %040x", random.Uint64()))
		}
		rows[i] = []schemas.Value{
			schemas.IntValue(int64(500_000 + i)),
			schemas.IntValue(random.Int64N(100_000)),
			schemas.TextValue([]byte(orders.Columns[2].Labels[i%5])),
			{Kind: schemas.KindDecimal, Bits: random.Uint64N(1_000_000)},
			schemas.IntValue(int64(1 + i%20)),
			schemas.TextValue(fmt.Appendf(nil, "%012x@example.com", random.Uint32())),
			schemas.TextValue([]byte([]string{"Berlin", "上海", "São Paulo", "Lagos"}[i%4])),
			note,
			{Kind: schemas.KindFloat64, Bits: math.Float64bits(float64(random.IntN(100_000)) / 1000)},
			{Kind: schemas.KindCivil, Bits: uint64(schemas.NewCivil(2026, 1+i/30%12, 1+i%28, 0, 0, 0, 0))},
			{Kind: schemas.KindCivil, Bits: uint64(schemas.NewCivil(2026, 1, 1, 0, 8, 20, i%1000*1000))},
			{Kind: schemas.KindInstant, Bits: uint64(1767225600+i) * 1e6},
		}
	}
	return rows
}

func discard(*Record) error { return nil }

func TestARowAllocatesNothing(t *testing.T) {
	rows := orderRows(2)
	rows[1][3] = schemas.Value{Kind: schemas.KindBigDecimal, Bytes: []byte("twenty-seven bytes of digit")}
	for _, types := range []config.Types{
		{},
		{Decimal: config.DecimalDouble, Time: config.TimeConnect},
		{Decimal: config.DecimalString, Time: config.TimeISOString},
	} {
		settings := plain
		settings.Types, settings.ContextHeaders, settings.Value = types, true, config.Converter{Schemas: true, NumericDecimals: true}
		e := newFormat(settings).NewEncoder()
		change := &Change{Op: OpUpdate, Table: orders, Before: rows[0], After: rows[1], Source: someSource()}
		allocations := testing.AllocsPerRun(100, func() {
			e.Tick()
			change.Source.Pos++
			if err := e.Encode(change, discard); err != nil {
				t.Fatal(err)
			}
		})
		if allocations != 0 {
			t.Errorf("with %+v a row allocates %v times", types, allocations)
		}
	}
}

func BenchmarkOrders(b *testing.B) {
	for _, c := range []struct {
		name         string
		rowsPerEvent int
		schemas      bool
	}{{"bulk", 50, false}, {"single", 1, false}, {"schemas", 50, true}} {
		b.Run(c.name, func(b *testing.B) {
			settings := plain
			settings.ContextHeaders, settings.Key.Schemas, settings.Value.Schemas = true, c.schemas, c.schemas
			e, rows := newFormat(settings).NewEncoder(), orderRows(1024)
			change := &Change{Op: OpCreate, Table: orders, Source: someSource()}
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if change.Row++; change.Row == c.rowsPerEvent {
					change.Row = 0
					change.Source.Pos += 300
					change.Source.Micros += 40
				}
				change.After = rows[i%1024]
				if err := e.Encode(change, discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
