package schemas

import (
	"encoding/binary"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

func appendUTF16BE(dst, src []byte) []byte { return appendUTF16(dst, src, 0) }

func appendUTF16LE(dst, src []byte) []byte { return appendUTF16(dst, src, 1) }

// appendUTF16 reads units that have their high byte at the offset high.
func appendUTF16(dst, src []byte, high int) []byte {
	dst = slices.Grow(dst, len(src)/2)
	for ; len(src) >= 2; src = src[2:] {
		r := rune(src[high])<<8 | rune(src[1-high])
		if utf16.IsSurrogate(r) && len(src) >= 4 {
			if r = utf16.DecodeRune(r, rune(src[2+high])<<8|rune(src[3-high])); r != utf8.RuneError {
				src = src[2:]
			}
		}
		dst = utf8.AppendRune(dst, r)
	}
	return appendRemnant(dst, src)
}

func appendUTF32(dst, src []byte) []byte {
	dst = slices.Grow(dst, len(src)/4)
	for ; len(src) >= 4; src = src[4:] {
		dst = utf8.AppendRune(dst, rune(binary.BigEndian.Uint32(src)))
	}
	return appendRemnant(dst, src)
}

// appendRemnant marks the bytes, if any, that were too few for a last character.
func appendRemnant(dst, remnant []byte) []byte {
	if len(remnant) == 0 {
		return dst
	}
	return utf8.AppendRune(dst, utf8.RuneError)
}
