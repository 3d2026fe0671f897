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
	utf8mb4 = "utf8mb4"
)

// charset is a character set as DDL spelled it. It is empty when none is given or known.
type charset string

// name returns MySQL's own name for the character set.
func (c charset) name() string {
	name := strings.ToLower(string(c))
	if name == "utf8" {
		return "utf8mb3"
	}
	return name
}

// storedCharset recovers the spelling from a definition, which may hold the name alone.
func storedCharset(name, declared string) charset { return charset(cmp.Or(declared, name)) }

// charsetOptions collects CHARACTER SET and COLLATE clauses. Either one settles the character set.
type charsetOptions struct{ named, collated charset }

func (o charsetOptions) charset() charset { return cmp.Or(o.named, o.collated) }

func (p *parser) acceptCharsetKeyword() bool {
	return p.accept("CHARSET") || p.accept("CHARACTER", "SET") || p.accept("CHAR", "SET")
}

// charsetOption reads a CHARACTER SET or COLLATE clause, if one is next.
func (p *parser) charsetOption(options *charsetOptions) bool {
	switch {
	case p.acceptCharsetKeyword():
		options.named = p.knownCharset(p.optionValue())
	case p.accept("COLLATE"):
		// Every collation's name begins with that of its character set.
		prefix, _, _ := strings.Cut(p.optionValue(), "_")
		options.collated = p.knownCharset(prefix)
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
	wide := charsetName == "ucs2" || strings.HasPrefix(charsetName, "utf")
	return raw, isASCII(raw) && !wide
}
