package schemas

import "unicode/utf8"

var charsetByCollation = func() map[uint16]string {
	names := make(map[uint16]string)
	for name, charset := range charsets {
		for _, ids := range charset.collations {
			for id := ids.first; id <= ids.last; id++ {
				names[id] = name
			}
		}
	}
	return names
}()

// CharsetOfCollation names the character set of a collation id, or returns "" for an id that
// MySQL does not have. The old utf8 is spelled utf8mb3.
func CharsetOfCollation(id uint16) string { return charsetByCollation[id] }

// MaxCharBytes returns the size of a character set's longest character, or 0 for an unknown name.
func MaxCharBytes(charset string) int { return charsets[charset].maxBytes }

// TextDecoder returns a function that appends src, which is text in charset, to dst as UTF-8.
// The function is nil for a supported character set whose bytes already are UTF-8.
func TextDecoder(charset string) (decode func(dst, src []byte) []byte, supported bool) {
	switch charset {
	case "utf8mb4", "utf8mb3", "ascii":
		return nil, true
	case "latin1":
		return appendLatin1, true
	}
	return nil, false
}

// latin1Extras are the characters of the bytes 0x80 to 0x9F. MySQL's latin1 is Windows-1252,
// except that the five bytes which that leaves out stand for the control codes of the same number.
var latin1Extras = [32]rune{
	'€', 0x81, '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', 0x8D, 'Ž', 0x8F,
	0x90, '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', 0x9D, 'ž', 'Ÿ',
}

func appendLatin1(dst, src []byte) []byte {
	copied := 0
	for i, b := range src {
		if b < utf8.RuneSelf {
			continue
		}
		r := rune(b)
		if b < 0xA0 {
			r = latin1Extras[b-0x80]
		}
		dst = utf8.AppendRune(append(dst, src[copied:i]...), r)
		copied = i + 1
	}
	return append(dst, src[copied:]...)
}
