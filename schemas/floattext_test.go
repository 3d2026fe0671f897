package schemas_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/binwire/binwire/schemas"
)

func TestJavaFloatText(t *testing.T) {
	for bits, texts := range map[int][]string{
		64: {
			"0.0", "-0.0", "1.0", "-1.5", "100.0", "0.001", "9.999E-4", "1.0E-4", "9999999.0", "1.0E7", "-1.2345678E7",
			"1.0E23", "2.0E-100", "4.9E-324", "9.9E-324", "1.7976931348623157E308", "NaN", "Infinity", "-Infinity",
		},
		32: {"0.1", "0.001", "1.1", "1.6777216E7", "1.0E10", "1.4E-45", "3.4028235E38"},
	} {
		for _, want := range texts {
			v, err := strconv.ParseFloat(want, bits)
			if got := schemas.AppendJavaFloat([]byte("x"), v, bits); err != nil || string(got) != "x"+want {
				t.Errorf("%d bits: got %s (%v), want x%s", bits, got, err, want)
			}
		}
	}
}

func TestJavaFloatTextReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		for bits, v := range map[int]float64{
			64: math.Float64frombits(random.Uint64()),
			32: float64(math.Float32frombits(random.Uint32())),
		} {
			text := string(schemas.AppendJavaFloat(nil, v, bits))
			if back, err := strconv.ParseFloat(text, bits); err != nil || back != v && !math.IsNaN(v) {
				t.Fatalf("%v in %d bits printed as %s", v, bits, text)
			}
		}
	}
}
