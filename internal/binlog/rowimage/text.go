package rowimage

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

const (
	replacement = string(utf8.RuneError)
	highBits    = 0x8080808080808080
	// shortText is the longest for which isASCII is worth a pass of its own.
	shortText = 128
)

// isASCII is quicker than utf8.Valid on short text, because its last word overlaps the one before.
func isASCII(text []byte) bool {
	if len(text) < 8 {
		return shortWord(text)&highBits == 0
	}
	all := binary.LittleEndian.Uint64(text[len(text)-8:])
	for ; len(text) > 8; text = text[8:] {
		all |= binary.LittleEndian.Uint64(text)
	}
	return all&highBits == 0
}

// appendValidUTF8 appends text with U+FFFD in place of whatever is not a character, as Debezium
// does. MySQL lets half a surrogate pair into a UTF-8 column when it converts from ucs2; its three
// bytes stand for one character, and so get one replacement.
func appendValidUTF8(dst, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if len(text) >= 3 && text[0] == 0xED && text[1]&0xE0 == 0xA0 && text[2]&0xC0 == 0x80 {
			size = 3
		}
		dst, text = utf8.AppendRune(dst, r), text[size:]
	}
	return dst
}

// appendASCII replaces the high bytes that older servers let into an ascii column. They are no
// characters to MySQL, even where they happen to be valid UTF-8.
func appendASCII(dst, text []byte) []byte {
	if isASCII(text) {
		return append(dst, text...)
	}
	copied := 0
	for i, b := range text {
		if b >= utf8.RuneSelf {
			dst = append(append(dst, text[copied:i]...), replacement...)
			copied = i + 1
		}
	}
	return append(dst, text[copied:]...)
}

// appendSet joins the labels of a SET's members. Like SELECT, it writes no comma after a leading empty label.
func appendSet(dst []byte, members uint64, labels [][]byte) []byte {
	start := len(dst)
	for ; members != 0; members &= members - 1 {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		dst = append(dst, labels[bits.TrailingZeros64(members)]...)
	}
	return dst
}
