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
	if len(s) > 2*windowSize && (s[0] == '{' || s[0] == '[') {
		dst, s = appendDense(dst, s)
	}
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
		case spellings[s[i]]&unicodeEscape == 0:
			dst, i = binary.LittleEndian.AppendUint16(dst, uint16(spellings[s[i]])), i+1
		default:
			r, size := utf8.DecodeRune(s[i:])
			dst, i = appendUnicodeEscape(dst, r), i+size
		}
	}
	return append(dst, '"')
}

const (
	wordSize = 8
	// windowSize is more than a word can become without a Unicode escape.
	windowSize = 32
)

// appendDense spells words with no branch for each byte, until one needs a Unicode escape.
// That suits a JSON document, which has a quote in nearly every word.
func appendDense(dst, s []byte) (_, rest []byte) {
	dst = slices.Grow(dst, len(s)+len(s)/2)
	size, room := len(dst), dst[:cap(dst)]
	for ; len(s) >= wordSize && size+windowSize <= len(room); s = s[wordSize:] {
		window := (*[windowSize]byte)(room[size:])
		// Above the length that it adds up, sum gathers the marks of Unicode escapes.
		var sum uint32
		spell := func(b byte) {
			spelling := spellings[b]
			binary.LittleEndian.PutUint16(window[sum&15:], uint16(spelling))
			sum += spelling >> 16
		}
		spell(s[0])
		spell(s[1])
		spell(s[2])
		spell(s[3])
		spell(s[4])
		spell(s[5])
		spell(s[6])
		spell(s[7])
		if sum > 2*wordSize {
			break
		}
		size += int(sum)
	}
	return room[:size], s
}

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
	control := word - ' '*eachByte
	quote := (word ^ '"'*eachByte) - eachByte
	backslash := (word ^ '\\'*eachByte) - eachByte
	pairs := word & (word << 1)
	fourByteLead := pairs & (pairs << 2)
	return ((control|quote|backslash)&^word | fourByteLead) & (0x80 * eachByte)
}

const unicodeEscape = 1 << 24

// spellings holds, for each byte, the one or two that stand for it and above them their number, or else unicodeEscape.
var spellings = func() (table [256]uint32) {
	for b := range table {
		if table[b] = 1<<16 | uint32(b); b < ' ' || b >= 0xF0 {
			table[b] = unicodeEscape
		}
	}
	for b, letter := range map[byte]uint32{'\b': 'b', '\t': 't', '\n': 'n', '\f': 'f', '\r': 'r', '"': '"', '\\': '\\'} {
		table[b] = 2<<16 | letter<<8 | '\\'
	}
	return table
}()

func appendUnicodeEscape(dst []byte, r rune) []byte {
	if r > 0xffff {
		high, low := utf16.EncodeRune(r)
		dst, r = appendUnicodeEscape(dst, high), low
	}
	const digits = "0123456789ABCDEF"
	return append(dst, '\\', 'u', digits[r>>12&15], digits[r>>8&15], digits[r>>4&15], digits[r&15])
}
