package rowimage

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/binwire/binwire/schemas"
)

// sentCivil reads two bytes of year, one each of month, day, hour, minute and second, and four of
// microseconds. The server leaves out the zeros at the end.
func sentCivil(sent []byte) schemas.Civil {
	var b [11]byte
	copy(b[:], sent)
	year, micros := binary.LittleEndian.Uint16(b[:]), binary.LittleEndian.Uint32(b[7:])
	return schemas.NewCivil(int(year), int(b[2]), int(b[3]), int(b[4]), int(b[5]), int(b[6]), int(micros))
}

// instantOfCivil undoes the server's conversion of a TIMESTAMP to a time in UTC.
func instantOfCivil(c schemas.Civil) (micros uint64) {
	year, month, day := c.Date()
	hour, minute, second, fraction := c.Clock()
	if year == 0 {
		return uint64(fraction)
	}
	return uint64(time.Date(year, time.Month(month), day, hour, minute, second, 0, time.UTC).Unix())*microsPerSecond + uint64(fraction)
}

// sentDuration reads a sign, four bytes of days, one each of hours, minutes and seconds, and four of microseconds.
func sentDuration(sent []byte) (micros uint64) {
	var b [12]byte
	copy(b[:], sent)
	hours := uint64(binary.LittleEndian.Uint32(b[1:]))*24 + uint64(b[5])
	micros = (hours*3600+uint64(b[6])*60+uint64(b[7]))*microsPerSecond + uint64(binary.LittleEndian.Uint32(b[8:]))
	if b[0] != 0 {
		return -micros
	}
	return micros
}

// signOfZero returns a double's sign bit if there is a note.
func signOfZero(note []byte) uint64 { return uint64(min(len(note), 1)) << 63 }

// hasScale reports whether a DECIMAL is printed with just so many digits after its point.
func hasScale(text []byte, scale int) bool {
	point := bytes.IndexByte(text, '.')
	return scale == 0 && point < 0 || point >= 0 && point == len(text)-1-scale
}

// unscaledOfText reads a DECIMAL of up to 18 digits.
func unscaledOfText(text []byte, scale int) (unscaled uint64, ok bool) {
	for _, c := range text {
		if digit := c - '0'; digit <= 9 {
			unscaled = unscaled*10 + uint64(digit)
		}
	}
	if len(text) > 0 && text[0] == '-' {
		unscaled = -unscaled
	}
	return unscaled, hasScale(text, scale)
}

// appendUnscaledOfText reads a longer DECIMAL, by way of its stored form.
func (f *resultField) appendUnscaledOfText(dst, text []byte) ([]byte, bool) {
	text, negative := bytes.CutPrefix(text, []byte("-"))
	ok := hasScale(text, f.scale)
	var room [4 * maxGroups]byte
	stored := room[:f.decimal.size]
	end := len(stored)
	for group := int(f.decimal.count) - 1; group >= 0; group-- {
		digits := f.decimal.digits[group]
		var n uint32
		for place := uint8(0); place < digits && len(text) > 0; text = text[:len(text)-1] {
			if c := text[len(text)-1]; c != '.' {
				n += uint32(c-'0') * groupLimits[place]
				place++
			}
		}
		for range groupSizes[digits] {
			end--
			if stored[end], n = byte(n), n>>8; negative {
				stored[end] ^= 0xFF
			}
		}
	}
	room[0] ^= 0x80
	dst, sound := f.decimal.appendUnscaled(dst, stored)
	return dst, ok && sound && len(bytes.Trim(text, "0.")) == 0
}
