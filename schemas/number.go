package schemas

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// These functions store eight digits at a time, and so may overwrite dst's spare capacity.

// eachByte, times a byte, is a word of eight of them.
const eachByte = 0x0101010101010101

// AppendInt appends a number in decimal.
func AppendInt(dst []byte, n int64) []byte {
	u := uint64(n)
	if n < 0 {
		dst, u = append(dst, '-'), -u
	}
	switch {
	case u < 1e8:
		return appendLeadingDigits(dst, uint32(u))
	case u < 1e16:
		dst = appendLeadingDigits(dst, uint32(u/1e8))
	default:
		dst = appendLeadingDigits(dst, uint32(u/1e16))
		dst = binary.LittleEndian.AppendUint64(dst, eightDigits(uint32(u/1e8%1e8)))
	}
	return binary.LittleEndian.AppendUint64(dst, eightDigits(uint32(u%1e8)))
}

// appendLeadingDigits appends a number below 10^8.
func appendLeadingDigits(dst []byte, u uint32) []byte {
	var digits uint64
	if u < 1e4 {
		digits = uint64(fourDigits[u])<<32 | '0'*eachByte
	} else {
		digits = eightDigits(u)
	}
	zeros := bits.TrailingZeros64(digits^'0'*eachByte|1<<56) / 8
	return binary.LittleEndian.AppendUint64(dst, digits>>(8*zeros&63))[:len(dst)+8-zeros]
}

// eightDigits returns the text of a number below 10^8, with its first digit in the lowest byte.
func eightDigits(u uint32) uint64 { return uint64(fourDigits[u/1e4]) | uint64(fourDigits[u%1e4])<<32 }

var fourDigits = func() (table [1e4]uint32) {
	for n := range uint32(len(table)) {
		table[n] = n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24 | 0x30303030
	}
	return table
}()

// appendShortDouble spares most stored doubles the search for the shortest digits: at most 15 digits
// that read back as f are those digits, and zeros. It reports false, and appends nothing, for any other.
func appendShortDouble(dst []byte, f float64) (_ []byte, ok bool) {
	size := math.Abs(f)
	scaled := int64(size*1e8 + 0.5)
	if !(size >= 1e-3 && size < 1e7) || float64(scaled)/1e8 != size {
		return dst, false
	}
	if f < 0 {
		dst = append(dst, '-')
	}
	dst = append(appendLeadingDigits(dst, uint32(scaled/1e8)), '.')
	fraction := eightDigits(uint32(scaled % 1e8))
	zeros := bits.LeadingZeros64(fraction^'0'*eachByte|1) / 8
	return binary.LittleEndian.AppendUint64(dst, fraction)[:len(dst)+8-zeros], true
}
