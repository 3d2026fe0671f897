package schemas

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/binwire/binwire/internal/config"
)

func connectValue(t *testing.T, column Column, modes config.Types, slot Value) (Value, error) {
	t.Helper()
	_, conversion, err := ConnectColumn(&column, modes)
	if err != nil {
		t.Fatal(err)
	}
	var out Converted
	err = conversion.Apply(&slot, &out)
	return out.Value, err
}

func showConnectValue(v Value) string {
	switch v.Kind {
	case KindNull:
		return "null"
	case KindText:
		return string(v.Bytes)
	case KindBytes:
		return fmt.Sprintf("%x", v.Bytes)
	case KindFloat64:
		return fmt.Sprint(math.Float64frombits(v.Bits))
	case KindDecimal, KindBigDecimal:
		return string(AppendDecimal(nil, &v, 0))
	default:
		return fmt.Sprint(int64(v.Bits))
	}
}

func civilSlot(year, month, day, hour, minute, second, micros int) Value {
	return Value{Kind: KindCivil, Bits: uint64(NewCivil(year, month, day, hour, minute, second, micros))}
}

func TestEveryDateAgreesWithPackageTime(t *testing.T) {
	_, conversion, err := ConnectColumn(&Column{Type: Date}, config.Types{})
	if err != nil {
		t.Fatal(err)
	}
	for year := 1; year <= 9999; year++ {
		for month := 1; month <= 12; month++ {
			for _, day := range []int{1, 28, 29, 30, 31} {
				slot, want := civilSlot(year, month, day, 0, 0, 0, 0), time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
				var got Converted
				err := conversion.Apply(&slot, &got)
				if exists := want.Day() == day; exists != (err == nil) || exists && int64(got.Bits)*secondsPerDay != want.Unix() {
					t.Fatalf("%d-%d-%d gives day %d, error %v", year, month, day, int64(got.Bits), err)
				}
			}
		}
	}
}

func TestTimesAgreeWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		digits := random.IntN(7)
		unit := time.Duration(math.Pow10(9 - digits))
		at := time.UnixMicro(random.Int64N(500*365*microsPerDay) - 250*365*microsPerDay).UTC().Truncate(unit)
		civil := civilSlot(at.Year(), int(at.Month()), at.Day(), at.Hour(), at.Minute(), at.Second(), at.Nanosecond()/1000)
		clock := at.Sub(at.Truncate(24 * time.Hour))
		duration := Value{Kind: KindDuration, Bits: uint64(clock.Microseconds())}
		stamp := time.UnixMicro(microsPerSecond + random.Int64N(math.MaxUint32*microsPerSecond)).UTC().Truncate(unit)
		stampLayout := strings.TrimSuffix("2006-01-02T15:04:05."+strings.Repeat("0", digits), ".") + "Z"
		for _, c := range []struct {
			column Type
			mode   config.TimeMode
			slot   Value
			want   any
		}{
			{DateTime, config.TimeConnect, civil, at.UnixMilli()},
			{DateTime, config.TimeMicroseconds, civil, at.UnixMicro()},
			{DateTime, config.TimeNanoseconds, civil, at.UnixNano()},
			{DateTime, config.TimeISOString, civil, at.Format(time.RFC3339Nano)},
			{Date, config.TimeISOString, civil, at.Format("2006-01-02Z")},
			{Time, config.TimeConnect, duration, clock.Milliseconds()},
			{Time, config.TimeNanoseconds, duration, clock.Nanoseconds()},
			{Time, config.TimeISOString, duration, at.Format("15:04:05.999999Z")},
			{Timestamp, config.TimeAdaptive, Value{Kind: KindInstant, Bits: uint64(stamp.UnixMicro())}, stamp.Format(stampLayout)},
		} {
			got, err := connectValue(t, Column{Type: c.column, Scale: digits}, config.Types{Time: c.mode}, c.slot)
			if err != nil || showConnectValue(got) != fmt.Sprint(c.want) {
				t.Fatalf("%s(%d) in mode %s gives %s, error %v, want %v", c.column, digits, c.mode, showConnectValue(got), err, c.want)
			}
		}
	}
}

func TestDecimalsAgreeWithPackageBig(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		unscaled, scale := randomUnscaled(random), random.IntN(31)
		exact := new(big.Rat).SetFrac(unscaled, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil))
		wire := twosComplementOf(unscaled)
		slots := []Value{{Kind: KindBigDecimal, Bytes: wire}}
		if unscaled.IsInt64() {
			slots = append(slots, Value{Kind: KindDecimal, Bits: uint64(unscaled.Int64())})
		}
		for _, slot := range slots {
			if got := string(AppendDecimal(nil, &slot, scale)); got != exact.FloatString(scale) {
				t.Fatalf("%v at scale %d is written %s", unscaled, scale, got)
			}
			java := string(AppendJavaDecimal(nil, &slot, scale))
			if back, ok := new(big.Rat).SetString(java); !ok || back.Cmp(exact) != 0 {
				t.Fatalf("%v at scale %d is written %s for Java", unscaled, scale, java)
			}
			if want, _ := exact.Float64(); decimalAsDouble(&slot, scale, new(Converted)) != want {
				t.Fatalf("%v at scale %d is not the double %v", unscaled, scale, want)
			}
			if got := AppendUnscaled([]byte{7}, &slot)[1:]; !bytes.Equal(got, wire) {
				t.Fatalf("%v has the bytes %x, want %x", unscaled, got, wire)
			}
		}
	}
}

// randomUnscaled favours the neighbours of powers of two and ten, where lengths change.
func randomUnscaled(random *rand.Rand) *big.Int {
	n := new(big.Int)
	switch random.IntN(3) {
	case 0:
		n.Lsh(big.NewInt(1), random.UintN(215))
	case 1:
		n.Exp(big.NewInt(10), big.NewInt(random.Int64N(65)), nil)
	default:
		for range random.IntN(65) {
			n.Add(n.Mul(n, big.NewInt(10)), big.NewInt(random.Int64N(10)))
		}
	}
	if n.Add(n, big.NewInt(random.Int64N(3)-1)); random.IntN(2) == 0 {
		n.Neg(n)
	}
	return n
}

func TestJavaDecimalTakesAnExponentBelowOneMillionth(t *testing.T) {
	for _, c := range []struct {
		unscaled int64
		scale    int
		want     string
	}{{150, 2, "1.50"}, {100, 8, "0.00000100"}, {10, 8, "1.0E-7"}, {-1, 10, "-1E-10"}, {0, 6, "0.000000"}, {0, 8, "0E-8"}} {
		if got := string(AppendJavaDecimal(nil, &Value{Kind: KindDecimal, Bits: uint64(c.unscaled)}, c.scale)); got != c.want {
			t.Errorf("%d at scale %d is written %s, want %s", c.unscaled, c.scale, got, c.want)
		}
	}
}

func TestValuesThatASchemaCannotHold(t *testing.T) {
	noon, today := "12:00:00", "2020-01-02"
	hours := func(n int64) Value { return Value{Kind: KindDuration, Bits: uint64(n * 3600e6)} }
	huge, february := Value{Kind: KindUint, Bits: 1 << 63}, civilSlot(2011, 2, 31, 0, 0, 0, 0)
	for _, c := range []struct {
		column Column
		mode   config.TimeMode
		slot   Value
		cause  error
		// standIn is what the warn mode publishes, or empty if even that stops.
		standIn string
	}{
		{Column{Type: BigInt, Unsigned: true, Nullable: true}, "", huge, errBeyondInt64, "null"},
		{Column{Type: BigInt, Unsigned: true, Declared: &Declaration{Default: new("0")}}, "", huge, errBeyondInt64, ""},
		{Column{Type: Date, Nullable: true}, "", february, errNoSuchDay, "null"},
		{Column{Type: Date}, config.TimeISOString, february, errNoSuchDay, "1970-01-01Z"},
		{Column{Type: Date, Declared: &Declaration{Default: &today}}, "", february, errNoSuchDay, "18263"},
		{Column{Type: Time}, config.TimeConnect, hours(-1), errOutsideDay, ""},
		{Column{Type: Time, Declared: &Declaration{Default: &noon}}, config.TimeISOString, hours(25), errOutsideDay, "12:00:00Z"},
		{Column{Type: Time, Nullable: true}, config.TimeISOString, hours(24), errOutsideDay, "null"},
		{Column{Type: DateTime}, config.TimeNanoseconds, civilSlot(2263, 1, 1, 0, 0, 0, 0), errBeyondNanos, ""},
	} {
		if _, err := connectValue(t, c.column, config.Types{Time: c.mode}, c.slot); !errors.Is(err, c.cause) {
			t.Errorf("%+v: the error is %v, want %v", c.column, err, c.cause)
		}
		for mode, want := range map[config.FailureMode]string{config.FailureStops: "", config.FailureWarns: c.standIn, config.FailureSkips: c.standIn} {
			_, conversion, _ := ConnectColumn(&c.column, config.Types{Time: c.mode, Unconvertible: mode})
			if got, ok := conversion.StandIn(c.cause); ok != (want != "") || ok && showConnectValue(got) != want {
				t.Errorf("%+v in mode %s: the stand-in is %s, %v, want %q", c.column, mode, showConnectValue(got), ok, want)
			}
		}
	}
}

func TestNoLiteralBreaksADefault(t *testing.T) {
	pieces := []string{"0", "1", "9", "00", "13", "2020", "99999999999999999999", "-", "+", ".", ":", " ", "e", "e999", "true", "x", "\xff", "2020-01-02"}
	types := []Type{TinyInt, BigInt, Bit, Decimal, Float, Double, VarChar, Blob, Year, Date, Time, DateTime, Timestamp}
	random := rand.New(rand.NewPCG(5, 6))
	for range 30_000 {
		literal := ""
		for range random.IntN(7) {
			literal += pieces[random.IntN(len(pieces))]
		}
		column := Column{Type: types[random.IntN(len(types))], Length: random.IntN(65), Scale: random.IntN(7), Declared: &Declaration{Default: &literal}}
		schema, _, err := ConnectColumn(&column, config.Types{})
		if err != nil {
			t.Fatal(err)
		}
		kinds := map[ConnectType][]Kind{
			ConnectString: {KindText}, ConnectBytes: {KindBytes, KindDecimal, KindBigDecimal},
			ConnectFloat32: {KindFloat32}, ConnectFloat64: {KindFloat64},
		}[schema.Type]
		if kinds == nil {
			kinds = []Kind{KindInt}
		}
		if kind := schema.Default.Kind; kind != KindNull && !slices.Contains(kinds, kind) {
			t.Fatalf("%s DEFAULT %q gives a %s a default of kind %d", column.Type, literal, schema.Type, kind)
		}
	}
}
