package values_test

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/test/stack"
)

var unicodeForms = []string{"utf8mb3", "utf8mb4", "ucs2", "utf16", "utf16le", "utf32"}

// charsets lists the server's character sets for text.
func (l *lab) charsets() (names []string) {
	l.t.Helper()
	for _, row := range l.query("SELECT character_set_name FROM information_schema.character_sets ORDER BY 1") {
		if row[0] != "binary" {
			names = append(names, row[0])
		}
	}
	return names
}

func isCodePage(charset string) bool {
	return charset != "ascii" && !slices.Contains(unicodeForms, charset)
}

// code is the bytes of one character, and what the server converts them to.
type code struct{ stored, text string }

// codesOf asks the server for every code of a code page, in order, but for GB 18030's beyond the BMP.
func (l *lab) codesOf(charset string) (codes []code) {
	l.t.Helper()
	var all []string
	for b := range 256 {
		all = append(all, fmt.Sprintf("(x'%02x')", b))
	}
	l.exec("DROP TABLE IF EXISTS bytes; CREATE TABLE bytes (b BINARY(1)); INSERT INTO bytes VALUES %s", strings.Join(all, ", "))
	candidates := []string{"SELECT b AS code FROM bytes"}
	longest := schemas.MaxCharBytes(charset)
	if longest > 1 {
		candidates = append(candidates, "SELECT CONCAT(p.b, q.b) FROM bytes p, bytes q WHERE p.b >= x'80'")
	}
	if longest == 3 {
		candidates = append(candidates, "SELECT CONCAT(x'8F', p.b, q.b) FROM bytes p, bytes q WHERE p.b >= x'80'")
	}
	if longest == 4 {
		candidates = append(candidates, "SELECT CONCAT(p.b, q.b, r.b, s.b) FROM bytes p, bytes q, bytes r, bytes s "+
			"WHERE p.b BETWEEN x'81' AND x'84' AND q.b BETWEEN x'30' AND x'39' AND r.b > x'80' AND s.b BETWEEN x'30' AND x'39'")
	}
	for _, row := range l.query(fmt.Sprintf("SELECT code, CONVERT(%[1]s USING utf8mb4) FROM (%[2]s) c WHERE CHAR_LENGTH(%[1]s) = 1 AND HEX(%[1]s) = HEX(code)",
		"CONVERT(code USING "+charset+")", strings.Join(candidates, " UNION ALL "))) {
		if row[1] != "" { // as MySQL has it for half a code
			codes = append(codes, code{row[0], row[1]})
		}
	}
	slices.SortFunc(codes, func(a, b code) int {
		return cmp.Or(len(a.stored)-len(b.stored), strings.Compare(a.stored, b.stored))
	})
	return codes
}

func decodeText(t *testing.T, charset, stored string) string {
	t.Helper()
	decode, supported := schemas.TextDecoder(charset)
	if !supported {
		t.Fatalf("%s is not supported", charset)
	}
	if decode == nil {
		return stored
	}
	return string(decode([]byte("kept"), []byte(stored))[len("kept"):])
}

func TestEveryCodeOfEveryCodePage(t *testing.T) {
	l, pages := newLab(t, "MINIMAL"), map[string][]code{}
	for _, charset := range l.charsets() {
		if isCodePage(charset) {
			pages[charset] = l.codesOf(charset)
		}
	}
	if *update {
		writeCodePages(t, pages)
		return
	}
	for charset, codes := range pages {
		var stored, text strings.Builder
		for _, c := range codes {
			if got := decodeText(t, charset, c.stored); got != c.text {
				t.Errorf("%s %X: got %+q, want %+q", charset, c.stored, got, c.text)
			}
			stored.WriteString(c.stored)
			text.WriteString(c.text)
		}
		if len(codes) < utf8.RuneSelf || decodeText(t, charset, stored.String()) != text.String() {
			t.Errorf("%s: its %d codes in a row are not the server's text", charset, len(codes))
		}
	}
}

func TestEveryCharacterOfUnicode(t *testing.T) {
	var all []byte
	for char := range utf8.MaxRune + 1 {
		if utf8.ValidRune(char) {
			all = utf8.AppendRune(all, char)
		}
	}
	l := newLab(t, "MINIMAL")
	stack.Must(l.session.Execute("SET @all = _utf8mb4 x'" + hex.EncodeToString(all) + "'"))(t)
	for _, charset := range l.charsets() {
		if slices.Contains(unicodeForms, charset) || charset == "gb18030" {
			row := l.query(fmt.Sprintf("SELECT CAST(%[1]s AS BINARY), CONVERT(%[1]s USING utf8mb4)", "CONVERT(@all USING "+charset+")"))[0]
			if len(row[0]) < 1<<20 || decodeText(t, charset, row[0]) != row[1] {
				t.Errorf("%s: %d bytes are not the server's text", charset, len(row[0]))
			}
		}
	}
}

func TestEveryCollationID(t *testing.T) {
	onBoth(t, verifyCollations)
}

func verifyCollations(t *testing.T, server *stack.MySQL) {
	t.Helper()
	catalogue := "collations"
	if server.IsMariaDB() { // whose uca1400 collations have an id for each character set
		catalogue = "collation_character_set_applicability"
	}
	for _, row := range stack.Must(server.Query("SELECT id, character_set_name, maxlen FROM information_schema." + catalogue +
		" JOIN information_schema.character_sets USING (character_set_name)"))(t) {
		charset := schemas.CharsetOfCollation(uint16(stack.Must(strconv.Atoi(row[0]))(t)), server.IsMariaDB())
		if longest := schemas.MaxCharBytes(charset); charset != row[1] || strconv.Itoa(longest) != row[2] {
			t.Errorf("collation %s: got %q of up to %d bytes, want %s", row[0], charset, longest, row[1:])
		}
	}
}
