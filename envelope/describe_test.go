package envelope

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/binwire/binwire/schemas"
)

func TestWithoutValuesLeavesNoneOfAnyKind(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`"`, `\`, ", ", ") at ", "=", "x", "\n", "é", "\xff", " holds ", "7"}
	value := func() schemas.Value {
		var text []byte
		for range random.IntN(8) {
			text = append(text, pieces[random.IntN(len(pieces))]...)
		}
		values := []schemas.Value{
			schemas.TextValue(text), {Kind: schemas.KindBytes, Bytes: text},
			{Kind: schemas.KindInt, Bits: random.Uint64()}, {Kind: schemas.KindUint, Bits: random.Uint64()},
			{Kind: schemas.KindFloat64, Bits: math.Float64bits(math.Ldexp(random.NormFloat64(), random.IntN(400)-200))},
			{Kind: schemas.KindDecimal, Bits: uint64(random.Int64N(2e9) - 1e9)}, {Kind: schemas.KindCivil, Bits: random.Uint64() >> 4},
			{Kind: schemas.KindDuration, Bits: uint64(random.Int64N(2e12) - 1e12)}, {Kind: schemas.KindInstant, Bits: uint64(random.Int64N(2e15))},
		}
		return values[random.IntN(len(values))]
	}
	table, format := itemTable("item", schemas.Column{Type: schemas.DateTime, Scale: 3}), newFormat(plain)
	table.Key = []string{"id", "v"}
	want := "cannot publish shop.item (id=?, v=?) at " + someSource().Place() + ": column v holds ?: the cause"
	for range 2000 {
		row := []schemas.Value{value(), value()}
		text := "cannot publish " + format.Describe(&Change{Op: OpCreate, Table: table, After: row, Source: someSource()}) +
			": column v holds " + format.describeColumn(table, 1, &row[1]) + ": the cause"
		if got := WithoutValues(text); got != want {
			t.Fatalf("%s\nbecomes %s", text, got)
		}
	}
}
