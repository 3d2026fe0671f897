package schemas

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// AppendJSONString quotes UTF-8 as Kafka Connect's JSON library does. It escapes only quotes, backslashes,
// control characters and the characters of four bytes. It may overwrite dst's spare capacity.
func AppendJSONString(dst, s []byte) []byte {
	dst = append(slices.Grow(dst, len(s)+len(`""`)+wordSize), '"')
	for i := 0; i < len(s); {
		var word uint64
		if i+wordSize <= len(s) {
			word = binary.LittleEndian.Uint64(s[i:])
		} else {
			word = lastWord(s, i)
		}
		// The whole word is stored, and what follows its first escape is taken back.
		dst = binary.LittleEndian.AppendUint64(dst, word)
		marks := escapeMarks(word)
		if marks == 0 {
			i += wordSize
			continue
		}
		plain := bits.TrailingZeros64(marks) / 8
		dst, i = dst[:len(dst)-wordSize+plain], i+plain
		switch {
		case i == len(s):
		case shortEscapes[s[i]] != 0:
			dst, i = append(dst, '\\', shortEscapes[s[i]]), i+1
		default:
			r, size := utf8.DecodeRune(s[i:])
			dst, i = appendUnicodeEscape(dst, r), i+size
		}
	}
	return append(dst, '"')
}

const wordSize = 8

// lastWord returns the few bytes of s from start on. The zeros that pad them are marked as escapes.
func lastWord(s []byte, start int) (word uint64) {
	if len(s) >= wordSize {
		return binary.LittleEndian.Uint64(s[len(s)-wordSize:]) >> (8 * (start + wordSize - len(s)) & 63)
	}
	for i, b := range s[start:] {
		word |= uint64(b) << (8 * i & 63)
	}
	return word
}

// escapeMarks sets the top bit of the lowest byte that needs an escape, and perhaps of higher ones.
// Subtracting n from an ASCII byte sets that bit only if the byte is below n.
func escapeMarks(word uint64) uint64 {
	const eachByte = 0x0101010101010101
	control := word - ' '*eachByte
	quote := (word ^ '"'*eachByte) - eachByte
	backslash := (word ^ '\\'*eachByte) - eachByte
	pairs := word & (word << 1)
	fourByteLead := pairs & (pairs << 2)
	return ((control|quote|backslash)&^word | fourByteLead) & (0x80 * eachByte)
}

var shortEscapes = [256]byte{'\b': 'b', '\t': 't', '\n': 'n', '\f': 'f', '\r': 'r', '"': '"', '\\': '\\'}

func appendUnicodeEscape(dst []byte, r rune) []byte {
	if r > 0xffff {
		high, low := utf16.EncodeRune(r)
		dst, r = appendUnicodeEscape(dst, high), low
	}
	const digits = "0123456789ABCDEF"
	return append(dst, '\\', 'u', digits[r>>12&15], digits[r>>8&15], digits[r>>4&15], digits[r&15])
}
