package ddl

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/binwire/binwire/schemas"
)

// longestName is the most characters that the name of a table can have.
const longestName = 64

// shadowSuffix matches how gh-ost and pt-online-schema-change end the names of their tables.
var shadowSuffix = regexp.MustCompile(`_(gho|ghc|ghk|(\d{14}_)?del|new|old)$`)

// Shadow reports whether a table is a working table of gh-ost or pt-online-schema-change.
func (c *Catalog) Shadow(id schemas.TableID) bool {
	id = c.fold(id)
	name := shadowSuffix.ReplaceAllString(id.Name, "")
	for name != id.Name && strings.HasPrefix(name, "_") && utf8.RuneCountInString(name) <= longestName {
		if name = name[1:]; c.Table(schemas.TableID{Database: id.Database, Name: name}) != nil {
			return true
		}
	}
	return false
}
