package schemas

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/segmentio/asm/ascii"
)

// AppendJSONString quotes UTF-8 as Kafka Connect's JSON library does. It escapes only quotes, backslashes,
// control characters and the characters of four bytes. It may overwrite dst's spare capacity.
func AppendJSONString(dst, s []byte) []byte { return appendQuoted(dst, s, escapeFourBytes) }

// AppendJSONText is AppendJSONString for a string. A conversion would copy each one to the heap.
func AppendJSONText(dst []byte, s string) []byte {
	return AppendJSONString(dst, unsafe.Slice(unsafe.StringData(s), len(s))) // which only reads it
}

// AppendDocumentString quotes a string of a JSON column, where bytes beyond ASCII stay as they are.
// It may overwrite dst's spare capacity, and read that of s.
func AppendDocumentString(dst, s []byte) []byte {
	// Most keys and many values are shorter than a word, and a document has more bytes after them.
	if n := len(s); n < wordSize && cap(s) >= wordSize {
		if word := binary.LittleEndian.Uint64(s[:wordSize]); keepHighBytes.marks(word)&(1<<(8*n&63)-1) == 0 {
			return append(binary.LittleEndian.AppendUint64(append(dst, '"'), word)[:len(dst)+1+n], '"')
		}
	}
	return appendQuoted(dst, s, keepHighBytes)
}

// escaping is a word that, added to one of text, overflows those of its bytes beyond ASCII that are to be escaped.
type escaping uint64

const (
	keepHighBytes   escaping = 0
	escapeFourBytes escaping = 0x10 * eachByte
)

// markWords is a variable because an operand in memory is one instruction, and a constant of 64 bits takes two.
var markWords = struct{ swap, space, backslash, one, top uint64 }{2 * eachByte, 0x21 * eachByte, '\\' * eachByte, eachByte, 0x80 * eachByte}

// marks sets the top bit of the lowest byte that needs an escape, and perhaps of higher ones.
// Subtracting n from an ASCII byte sets that bit only if the byte is below n, and once a quote has
// swapped places with the space it is next to the control characters. Any other byte is left with the bit set.
func (e escaping) marks(word uint64) uint64 {
	return (asciiMarks(word) ^ (word & (word + uint64(e)))) & markWords.top
}

func asciiMarks(word uint64) uint64 {
	k := &markWords
	return ((word ^ k.swap) - k.space) | ((word ^ k.backslash) - k.one)
}

// A repertoire has a length of 0 if the text is all ASCII. Being a type, it gets code of its own, without a test for each word.
type repertoire interface{ onlyASCII | anyText }

type (
	onlyASCII [0]byte
	anyText   [1]byte
)

func appendQuoted(dst, s []byte, e escaping) []byte {
	dst = append(slices.Grow(dst, len(s)+len(`""`)+wordSize), '"')
	if len(s) > 2*windowSize {
		if e == escapeFourBytes && (s[0] == '{' || s[0] == '[') {
			dst, s = appendDense(dst, s)
		}
		if len(s) > longText && ascii.Valid(s) {
			dst, s = appendSparse[onlyASCII](dst, s, e)
		} else {
			dst, s = appendSparse[anyText](dst, s, e)
		}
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
		marks := e.marks(word)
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
	// longText is the length from which it pays to look first whether all is ASCII.
	longText = 256
)

// appendSparse copies a window at a time, and takes back what follows its first escape. It leaves the last few bytes.
func appendSparse[R repertoire](dst, s []byte, e escaping) (_, rest []byte) {
	marksOf := func(bytes []byte) uint64 {
		var r R
		if word := binary.LittleEndian.Uint64(bytes); len(r) > 0 {
			return e.marks(word)
		}
		return asciiMarks(binary.LittleEndian.Uint64(bytes)) & markWords.top
	}
	dst = slices.Grow(dst, len(s)+len(s)/4+2*windowSize)
	i, size, room := 0, len(dst), dst[:cap(dst)]
	for i < len(s)-windowSize && size < len(room)-2*windowSize {
		from, to := (*[windowSize]byte)(s[i:i+windowSize]), (*[2 * windowSize]byte)(room[size:size+2*windowSize])
		*(*[16]byte)(to[:]) = [16]byte(from[:])
		*(*[16]byte)(to[16:]) = [16]byte(from[16:])
		var plain int
		if marks := marksOf(from[:]); marks != 0 {
			plain = bits.TrailingZeros64(marks) >> 3
		} else if marks = marksOf(from[8:]); marks != 0 {
			plain = 8 + bits.TrailingZeros64(marks)>>3
		} else if marks = marksOf(from[16:]); marks != 0 {
			plain = 16 + bits.TrailingZeros64(marks)>>3
		} else if marks = marksOf(from[24:]); marks != 0 {
			plain = 24 + bits.TrailingZeros64(marks)>>3
		} else {
			i, size = i+windowSize, size+windowSize
			continue
		}
		if spelling := spellings[from[plain&(windowSize-1)]]; spelling&unicodeEscape == 0 {
			binary.LittleEndian.PutUint16(to[plain&(windowSize-1):], uint16(spelling))
			i, size = i+plain+1, size+plain+2
		} else {
			r, n := utf8.DecodeRune(s[i+plain:])
			i, size = i+plain+n, size+len(appendUnicodeEscape(to[:plain], r))
		}
	}
	return room[:size], s[i:]
}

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
