package rowimage

import "github.com/binwire/binwire/schemas"

// The sizes of the whole seconds. A byte follows for every two digits of the fraction, and the
// whole value is one big-endian number.
const (
	timeSize      = 3
	timestampSize = 4
	dateTimeSize  = 5
)

const (
	microsPerSecond = 1_000_000
	maxYear         = 9999
	maxHours        = 838
	// microsBits is the room for microseconds in a schemas.Civil, and in a packed TIME.
	microsBits = 24
)

// microsPerUnit is the worth of a fraction's lowest digit, by the fraction's size.
var microsPerUnit = [4]uint64{0, 10_000, 100, 1}

// splitFraction parts a number whose lowest size bytes are the fraction of a second.
func splitFraction(n uint64, size uint8) (whole, micros uint64) {
	size &= 3
	return n >> (8 * size), n & (1<<(8*size) - 1) * microsPerUnit[size]
}

func year(w uint64) uint64 {
	if w &= 0xFF; w != 0 {
		return 1900 + w
	}
	return 0
}

// date reads 15 bits of year, 4 of month and 5 of day.
func date(w uint64) (civil uint64, ok bool) {
	year, month, day := w>>9&0x7FFF, w>>5&15, w&31
	return (year*13+month)<<46 | day<<41, year <= maxYear && month <= 12
}

// dateTime reads a set sign bit and then the fields of a schemas.Civil.
func dateTime(w uint64, size uint8) (civil uint64, ok bool) {
	const sign = 1 << (8*dateTimeSize - 1)
	whole, micros := splitFraction(bigEndian(w, size), size-dateTimeSize)
	civil = (whole^sign)<<microsBits | micros
	return civil, micros < microsPerSecond && possibleCivil(schemas.Civil(civil))
}

func possibleCivil(c schemas.Civil) bool {
	hour, minute, second, micros := c.Clock()
	return c>>46 < (maxYear+1)*13 && hour < 24 && minute < 60 && second < 60 && micros < microsPerSecond
}

// instant reads seconds since 1970.
func instant(w uint64, size uint8) (micros uint64, ok bool) {
	seconds, micros := splitFraction(bigEndian(w, size), size-timestampSize)
	return seconds*microsPerSecond + micros, micros < microsPerSecond
}

// duration reads a TIME. Its fields and fraction are negated as one number, and offset by half the
// range: as a TIME(2), 00:00:01.10 is 0x80000000 + 0x010A, and its negative 0x80000000 - 0x010A.
func duration(w uint64, size uint8) (micros uint64, ok bool) {
	n := int64(bigEndian(w, size)) - 1<<(8*size-1)
	whole, micros := splitFraction(uint64(max(n, -n)), size-timeSize)
	hours, minutes, seconds, ok := splitTime(whole)
	ok = ok && micros < microsPerSecond
	micros += (hours*3600 + minutes*60 + seconds) * microsPerSecond
	if n < 0 {
		micros = -micros
	}
	return micros, ok
}

func splitTime(whole uint64) (hours, minutes, seconds uint64, ok bool) {
	hours, minutes, seconds = whole>>12, whole>>6&63, whole&63
	return hours, minutes, seconds, hours <= maxHours && minutes < 60 && seconds < 60
}
