package envelope

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/binwire/binwire/schemas"
)

func TestIntegersAgreeWithStrconv(t *testing.T) {
	numbers := []int64{math.MinInt64, math.MaxInt64}
	for power := int64(1); power < math.MaxInt64/10; power *= 10 {
		numbers = append(numbers, power-1, power, power*10-1, power*10)
	}
	for n := range int64(10_000) {
		numbers = append(numbers, n*10_001)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		numbers = append(numbers, random.Int64()>>random.IntN(64))
	}
	for _, n := range numbers {
		for _, n := range []int64{n, -n} {
			if got := string(schemas.AppendInt([]byte("x"), n)); got != "x"+strconv.FormatInt(n, 10) {
				t.Fatalf("%d is written %s", n, got)
			}
		}
	}
}

// quoteByRune states JsonConverter's escapes one character at a time.
func quoteByRune(s string) string {
	var quoted strings.Builder
	for _, r := range s {
		switch {
		case strings.ContainsRune("\"\\\b\t\n\f\r", r):
			quoted.WriteString(strings.TrimSuffix(strconv.Quote(string(r))[1:], `"`))
		case r < ' ' || r > 0xffff:
			for _, unit := range utf16.Encode([]rune{r}) {
				fmt.Fprintf(&quoted, `\u%04X`, unit)
			}
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}

func TestStringsAreEscapedAtEveryOffset(t *testing.T) {
	alphabet := []rune("é¢Ü华\u2028\uffff🌵\U0010ffff")
	for r := range rune(0x80) {
		alphabet = append(alphabet, r)
	}
	check := func(s string) {
		if got, want := string(schemas.AppendJSONString(nil, []byte(s))), quoteByRune(s); got != want {
			t.Fatalf("%q is written %s, want %s", s, got, want)
		}
		// A document keeps its characters of four bytes, and has other bytes after each string.
		want := strings.NewReplacer(`\uD83C\uDF35`, "🌵", `\uDBFF\uDFFF`, "\U0010ffff").Replace(quoteByRune(s))
		if got := string(schemas.AppendDocumentString(nil, []byte(s + `"\"\"\"\`)[:len(s)])); got != want {
			t.Fatalf("in a document, %q is written %s, want %s", s, got, want)
		}
	}
	for _, r := range alphabet {
		for before := range 18 {
			for after := range 10 {
				check(strings.Repeat("!", before) + string(r) + strings.Repeat("#", after))
			}
		}
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 10_000 {
		runes := make([]rune, random.IntN(40))
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		check(string(runes))
		var sparse strings.Builder
		for _, r := range runes {
			sparse.WriteString(strings.Repeat("é!", random.IntN(12)) + strings.Repeat("]", random.IntN(9)) + string(r))
		}
		check(sparse.String())
		check("{" + strings.Repeat(`"a":"\n",`, random.IntN(30)) + string(runes) + strings.Repeat(`"`, random.IntN(200)))
	}
}

func TestLongASCIIIsEscapedLikeOtherText(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 5000 {
		text, rarity := bytes.Repeat([]byte{" !#[]~"[random.IntN(6)]}, 200+random.IntN(600)), 1+random.IntN(100)
		for i := range text {
			if random.IntN(rarity) == 0 {
				text[i] = byte(random.IntN(0x80))
			}
		}
		at := random.IntN(len(text) + 1)
		for _, s := range []string{string(text), string(text[:at]) + "🌵" + string(text[at:])} {
			if got, want := string(schemas.AppendJSONString(nil, []byte(s))), quoteByRune(s); got != want {
				t.Fatalf("%q is written %s, want %s", s, got, want)
			}
		}
	}
}

func TestFloatsReadBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 20_000 {
		single, double := math.Float32frombits(random.Uint32N(0x7f800000)), -math.Float64frombits(random.Uint64N(0x7ff<<52))
		text := string(style{form: asFloat32}.append(nil, &schemas.Value{Bits: uint64(math.Float32bits(single))}))
		if back, err := strconv.ParseFloat(text, 32); err != nil || float32(back) != single {
			t.Fatalf("the float %v is written %s", single, text)
		}
		text = string(style{form: asFloat64}.append(nil, &schemas.Value{Bits: math.Float64bits(double)}))
		if back, err := strconv.ParseFloat(text, 64); err != nil || back != double {
			t.Fatalf("the double %v is written %s", double, text)
		}
	}
}

func TestShortDoublesHaveTheirShortestDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 50_000 {
		f := float64(random.Int64N(int64(math.Pow10(random.IntN(18))))+random.Int64N(2)) / math.Pow10(random.IntN(12))
		for _, f := range []float64{f, -f, math.Nextafter(f, 0), math.Nextafter(f, 1e300)} {
			want := strconv.FormatFloat(f, 'f', -1, 64)
			if !strings.Contains(want, ".") {
				want += ".0"
			}
			if got, size := string(appendFloat(nil, f, 64)), math.Abs(f); size >= 1e-3 && size < 1e7 && got != want {
				t.Fatalf("%v is written %s, want %s", f, got, want)
			}
		}
	}
}
