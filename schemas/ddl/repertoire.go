package ddl

import (
	"math"
	"math/big"
	"sync"
	"unicode/utf8"

	"github.com/binwire/binwire/schemas"
)

// holdsRune reports whether a character set has a character beyond ASCII. An unnamed one has all.
func holdsRune(charsetName string, r rune) bool {
	switch charsetName {
	case "", binary, utf8mb4, "utf16", "utf16le", "utf32", "gb18030":
		return true
	case utf8mb3, "ucs2":
		return r <= math.MaxUint16
	case "ascii":
		return false
	}
	letters, known := repertoires.Load(charsetName)
	if !known {
		letters, _ = repertoires.LoadOrStore(charsetName, repertoire(charsetName))
	}
	set, _ := letters.(*big.Int)
	return set.Bit(int(r)) == 1
}

// repertoires keeps the results of repertoire.
var repertoires sync.Map

// repertoire decodes every code of a character set, and returns its characters as a set of bits.
func repertoire(charsetName string) *big.Int {
	letters := new(big.Int)
	decode, _ := schemas.TextDecoder(charsetName)
	var text []byte
	try := func(code ...byte) {
		text = decode(text[:0], code)
		if r, size := utf8.DecodeRune(text); size == len(text) && r != utf8.RuneError {
			letters.SetBit(letters, int(r), 1)
		}
	}
	const thirdPlane = 0x8F // opens the codes of three bytes in EUC-JP
	longest := schemas.MaxCharBytes(charsetName)
	for code := 0; decode != nil && code <= math.MaxUint16; code++ {
		first, last := byte(code>>8), byte(code)
		switch {
		case first == 0:
			try(last)
		case first < utf8.RuneSelf || longest == 1:
		case longest == 3:
			try(thirdPlane, first, last)
			fallthrough
		default:
			try(first, last)
		}
	}
	return letters
}
