package mysql

import (
	"strings"
	"unicode"
)

// laterCapitals spans the capitals that got their small letters after Unicode 3.0, by whose tables the server folds names.
var laterCapitals = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0220, Hi: 0x0220, Stride: 1}, {Lo: 0x023a, Hi: 0x037f, Stride: 1}, {Lo: 0x03cf, Hi: 0x03d8, Stride: 1},
	{Lo: 0x03f4, Hi: 0x03ff, Stride: 1}, {Lo: 0x048a, Hi: 0x048a, Stride: 1}, {Lo: 0x04c0, Hi: 0x04c0, Stride: 1},
	{Lo: 0x04c5, Hi: 0x04cd, Stride: 4}, {Lo: 0x04f6, Hi: 0x04f6, Stride: 1}, {Lo: 0x04fa, Hi: 0x052e, Stride: 1},
	{Lo: 0x10a0, Hi: 0x1cbf, Stride: 1}, {Lo: 0x1e9e, Hi: 0x1e9e, Stride: 1}, {Lo: 0x1efa, Hi: 0x1efe, Stride: 1},
	{Lo: 0x2132, Hi: 0x2132, Stride: 1}, {Lo: 0x2183, Hi: 0x2183, Stride: 1}, {Lo: 0x2c00, Hi: 0xa7ff, Stride: 1},
}}

// FoldName spells a database's or a table's name as a server does whose lower_case_table_names is not 0.
func FoldName(name string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(laterCapitals, r) {
			return r
		}
		return unicode.ToLower(r)
	}, name)
}
