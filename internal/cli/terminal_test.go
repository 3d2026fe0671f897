package cli

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
)

func TestOnlyTextIsShown(t *testing.T) {
	for text, want := range map[string]string{
		"华为 café 👩‍💻":                  "华为 café 👩‍💻",
		"a\x1b]0;b\a\r\n\t":            `a\x1b]0;b\a\r\n\t`,
		"\x7f\u009b\u202e\u2066\u2028": `\x7f\u009b\u202e\u2066\u2028`,
		"\x9b2J":                       "\ufffd2J",
	} {
		if have := printable(text); have != want {
			t.Errorf("%q is shown as %q, want %q", text, have, want)
		}
	}
}

func TestEscapedJSONKeepsItsValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var runes []rune
		for _, most := range []rune{0x100, 0x2100, unicode.MaxRune} {
			runes = append(runes, random.Int32N(most), '\\')
		}
		var shown strings.Builder
		var back []string
		if err := writeJSON(&shown, []string{string(runes)}); err != nil {
			t.Fatal(err)
		}
		obeyed := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
		if err := json.Unmarshal([]byte(shown.String()), &back); err != nil || back[0] != string(runes) || strings.ContainsFunc(shown.String(), obeyed) {
			t.Fatalf("%q is shown as %q: %v", runes, &shown, err)
		}
	}
}
