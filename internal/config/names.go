package config

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// NameMode is schema.name.adjustment.mode or field.name.adjustment.mode. The zero mode changes nothing.
type NameMode string

// The ways to make a name fit Avro's rules.
const (
	NamesKept NameMode = "none"
	// NamesAvro puts an underscore in the place of each forbidden character.
	NamesAvro NameMode = "avro"
	// NamesAvroUnicode spells each forbidden character, and the underscore, as _uXXXX.
	NamesAvroUnicode NameMode = "avro_unicode"
)

// Schema adjusts a schema's full name, whose dots stay.
func (m NameMode) Schema(name string) string { return m.adjust(name, true) }

// Field adjusts a field's name.
func (m NameMode) Field(name string) string { return m.adjust(name, false) }

func (m NameMode) adjust(name string, dotted bool) string {
	if m != NamesAvro && m != NamesAvroUnicode {
		return name
	}
	var adjusted strings.Builder
	for i, unit := range utf16.Encode([]rune(name)) {
		c := rune(unit)
		letter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		switch {
		case letter, i > 0 && ('0' <= c && c <= '9' || c == '.' && dotted):
			adjusted.WriteRune(c)
		case m == NamesAvroUnicode:
			adjusted.WriteString(unicodeEscape(unit))
		case i == 0 && unicode.IsDigit(c):
			adjusted.WriteString("_" + string(c))
		default:
			adjusted.WriteByte('_')
		}
	}
	return adjusted.String()
}

// unicodeEscape pads as Debezium does, which is not always to four digits.
func unicodeEscape(unit uint16) string {
	if unit < 0x100 {
		return fmt.Sprintf("_u00%x", unit)
	}
	return fmt.Sprintf("_u%x", unit)
}
