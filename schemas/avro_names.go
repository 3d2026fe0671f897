package schemas

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/binwire/binwire/internal/config"
)

const unnamedRecord = "io.confluent.connect.avro.ConnectDefault"

// fullName numbers the structs that have no name, and gives equal ones the same number.
func (w *avroWriter) fullName(s *Schema) string {
	if s.Name != "" {
		parts := strings.Split(s.Name, ".")
		for i, part := range parts {
			parts[i] = AvroFieldName(part, w.options)
		}
		return strings.Join(parts, ".")
	}
	required := *s
	required.Optional = false
	i := slices.IndexFunc(w.unnamed, func(other *Schema) bool { return reflect.DeepEqual(other, &required) })
	if i < 0 {
		i, w.unnamed = len(w.unnamed), append(w.unnamed, &required)
	}
	if i == 0 {
		return unnamedRecord
	}
	return unnamedRecord + strconv.Itoa(i+1)
}

func splitAvroName(full string) (namespace, name string) {
	dot := strings.LastIndexByte(full, '.')
	return full[:max(dot, 0)], full[dot+1:]
}

// javaEscapes turns what Go's escaping of a query gives into what Java's does.
var javaEscapes = strings.NewReplacer("%2A", "*", "~", "%7E")

// AvroFieldName is the name that a struct's field, or one part of a dotted name, has in Avro. Under
// scrub.invalid.names it is escaped as in a URL, and what is still forbidden becomes an underscore.
func AvroFieldName(name string, options *config.Avro) string {
	if !options.ScrubNames || name == "" {
		return name
	}
	if isDigit(rune(name[0])) {
		name = "x" + name
	}
	return strings.Map(func(c rune) rune {
		if isForbiddenCharacter(c) {
			return '_'
		}
		return c
	}, javaEscapes.Replace(url.QueryEscape(name)))
}

func isForbiddenInAvro(name string) bool {
	return name == "" || isDigit(rune(name[0])) || strings.ContainsFunc(name, isForbiddenCharacter)
}

func isForbiddenCharacter(c rune) bool {
	return c != '_' && !isDigit(c) && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z')
}

func isDigit(c rune) bool { return '0' <= c && c <= '9' }

// forbiddenName takes the word with which the setting for that kind of name starts.
func forbiddenName(kind, name string) error {
	return fmt.Errorf("the %s name %q is not valid in Avro, whose names have only ASCII letters, digits and underscores, and no digit first; "+
		"set %s.name.adjustment.mode to avro or avro_unicode or, where that is not enough, the converter's scrub.invalid.names to true", kind, name, kind)
}
