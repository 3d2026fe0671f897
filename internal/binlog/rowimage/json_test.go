package rowimage

import (
	"encoding/binary"
	"strings"
	"testing"
)

var documents = map[string]string{
	`true`:                      "04 01",
	`4294967295`:                "08 ffffffff",
	`1.5`:                       "0b 000000000000f83f",
	`99999999999999991611392`:   "0b f64ae1c7022db544",
	`"\"\\\n\u001Fé"`:           "0c 06 225c0a1fc3a9",
	`"AP8="`:                    "0f 0f 02 00ff",
	`-0.05`:                     "0f f6 04 0302 7ffa",
	`0.00`:                      "0f f6 03 0202 7f",
	`"2026-01-01"`:              "0f 0a 08 000000 0000c2b819",
	`"2026-01-01 01:02:03.001"`: "0f 0c 08 e80300 8310c2b819",
	`"-00:00:01.5"`:             "0f 0b 08 e05ef8 feffffffff",
	`[null,65536]`:              "02 0200 0e00 040000 070a00 00000100",
	`[65536]`:                   "03 01000000 0d000000 0700000100",
	`{"k":"v"}`:                 "01 01000000 16000000 130000000100 0c14000000 6b 0176",
}

func TestJSON(t *testing.T) {
	text := make([]byte, 0, 64)
	for want, stored := range documents {
		document := unhex(stored)
		allocations := testing.AllocsPerRun(100, func() {
			if got, ok := appendJSON(text, document); !ok || string(got) != want {
				t.Fatalf("%s: got %s, %v; want %s", stored, got, ok, want)
			}
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations", want, allocations)
		}
		for size := 1; size < len(document); size++ {
			if got, ok := appendJSON(nil, document[:size]); ok {
				t.Errorf("%x, a part of %s, gave %s", document[:size], want, got)
			}
		}
	}
}

// nested returns arrays inside one another, in each of which all members point to the same next one.
func nested(depth, members int) []byte {
	array := unhex("0000 0400")
	for range depth - 1 {
		start := uint16(4 + 3*members)
		outer := binary.LittleEndian.AppendUint16(nil, uint16(members))
		outer = binary.LittleEndian.AppendUint16(outer, start+uint16(len(array)))
		for range members {
			outer = binary.LittleEndian.AppendUint16(append(outer, jsonSmallArray), start)
		}
		array = append(outer, array...)
	}
	return append([]byte{jsonSmallArray}, array...)
}

func TestDeepestJSON(t *testing.T) {
	got, ok := appendJSON(nil, nested(maxJSONDepth, 1))
	if want := strings.Repeat("[", maxJSONDepth) + strings.Repeat("]", maxJSONDepth); !ok || string(got) != want {
		t.Errorf("got %s, %v", got, ok)
	}
}

func TestDamagedJSON(t *testing.T) {
	for name, document := range map[string][]byte{
		"too deep":              nested(maxJSONDepth+1, 1),
		"2^89 shared members":   nested(90, 2),
		"holds itself":          unhex("02 0100 0700 020000"),
		"offset past the end":   unhex("02 0100 0700 0c0700"),
		"key past the end":      unhex("00 0100 0b00 0b000100 040000"),
		"four billion members":  unhex("03 ffffffff 08000000"),
		"endless string length": unhex("0c ffffffffffffffffff01"),
		"unknown literal":       unhex("04 03"),
		"NaN":                   unhex("0b 000000000000f87f"),
		"scale over precision":  unhex("0f f6 04 0102 8000"),
		"short decimal":         unhex("0f f6 03 0900 80"),
		"short date":            unhex("0f 0a 01 00"),
		"least time":            unhex("0f 0b 08 0000000000000080"),
	} {
		if got, ok := appendJSON(nil, document); ok || len(got) > 2*len(document) {
			t.Errorf("%s: accepted is %v, after %d bytes of text", name, ok, len(got))
		}
	}
}
