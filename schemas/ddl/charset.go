package ddl

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/binwire/binwire/schemas"
)

const (
	binary  = "binary"
	utf8mb3 = "utf8mb3"
	utf8mb4 = "utf8mb4"
)

// charset is a character set as DDL spelled it. It is empty when none is given or known.
type charset string

// name returns MySQL's own name for the character set.
func (c charset) name() string {
	name := strings.ToLower(string(c))
	if name == "utf8" {
		return utf8mb3
	}
	return name
}

// storedCharset recovers the spelling from a definition, which may hold the name alone.
func storedCharset(name, declared string) charset { return charset(cmp.Or(declared, name)) }

// charsetOptions collects CHARACTER SET and COLLATE clauses. Either one settles the character set.
type charsetOptions struct {
	named, collated charset
	// inherited marks CHARACTER SET DEFAULT.
	inherited bool
}

func (o charsetOptions) charset() charset { return cmp.Or(o.named, o.collated) }

// defaultCharset is for a table or database, where Debezium gives a collation's character set its own name.
func (o charsetOptions) defaultCharset() charset { return cmp.Or(o.named, charset(o.collated.name())) }

func (p *parser) acceptCharsetKeyword() bool {
	return p.accept("CHARSET") || p.accept("CHARACTER", "SET") || p.accept("CHAR", "SET")
}

// charsetOption reads a CHARACTER SET or COLLATE clause, if one is next.
func (p *parser) charsetOption(options *charsetOptions) bool {
	switch {
	case p.acceptCharsetKeyword():
		p.accept("=")
		if options.inherited = p.accept("DEFAULT"); !options.inherited {
			options.named = p.knownCharset(p.optionValue())
		}
	case p.accept("COLLATE"):
		// A collation's name begins with that of its character set, unless it suits several.
		prefix, _, _ := strings.Cut(p.optionValue(), "_")
		if !strings.EqualFold(prefix, "DEFAULT") && !strings.EqualFold(prefix, "uca1400") {
			options.collated = p.knownCharset(prefix)
		}
	default:
		return false
	}
	return true
}

func (p *parser) optionValue() string {
	p.accept("=")
	return p.unquote(p.advance())
}

func (p *parser) knownCharset(spelling string) charset {
	c := charset(spelling)
	if schemas.MaxCharBytes(c.name()) == 0 {
		p.fail(fmt.Sprintf("unknown character set %.40q", spelling))
	}
	return c
}

// decodeText converts bytes in the named character set to UTF-8, and reports whether it could.
func decodeText(raw, charsetName string) (string, bool) {
	decode, supported := schemas.TextDecoder(charsetName)
	switch {
	case decode != nil:
		return string(decode(nil, []byte(raw))), true
	case supported, charsetName == binary:
		return raw, utf8.ValidString(raw)
	}
	return raw, isASCII(raw) && !isWide(charsetName)
}

// wideUnits gives the size of an ASCII character, where that is several bytes.
var wideUnits = map[string]int{"ucs2": 2, "utf16": 2, "utf16le": 2, "utf32": 4}

func isWide(charsetName string) bool { return wideUnits[charsetName] > 0 }

// sameBytes reports whether text is known to be stored alike in two character sets.
func sameBytes(text, from, to string) bool {
	isUTF8 := func(name string) bool { return name == utf8mb3 || name == utf8mb4 || name == binary }
	return from == to || isASCII(text) && !isWide(from) && !isWide(to) ||
		isUTF8(from) && isUTF8(to) && fitInto(text, to) == text
}

// fitInto puts a question mark, as the server does, for each character that a character set lacks.
func fitInto(text, charsetName string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && !holdsRune(charsetName, r) {
			return '?'
		}
		return r
	}, text)
}

// blankInvalid puts a question mark, as the server does, for each byte of a character that
// the text's own character set lacks: an emoji after SET NAMES utf8 becomes four of them.
func blankInvalid(text, charsetName string) string {
	if charsetName != utf8mb3 && charsetName != "ascii" {
		return text // It has been decoded, so it has no such character.
	}
	var kept strings.Builder
	for _, r := range text {
		if letter := string(r); fitInto(letter, charsetName) == letter {
			kept.WriteString(letter)
		} else {
			kept.WriteString(strings.Repeat("?", len(letter)))
		}
	}
	return kept.String()
}
