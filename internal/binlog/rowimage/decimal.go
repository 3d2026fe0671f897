package rowimage

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	// maxSmallDecimalDigits is the greatest precision whose values all fit an int64.
	maxSmallDecimalDigits = 18
	// maxWorkingDigits is the precision of the server's arithmetic, whose results JSON can hold.
	maxWorkingDigits = 81
	groupDigits      = 9
	maxGroups        = maxWorkingDigits/groupDigits + 1
)

// By the number of digits in a group: its size in bytes, and the least value that it cannot hold.
var (
	groupSizes  = [16]uint8{0, 1, 1, 2, 2, 3, 3, 4, 4, 4}
	groupLimits = [16]uint32{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}
)

// decimalLayout says how a DECIMAL's digits are stored: in big-endian groups of nine, counted
// outwards from the point. A negative number has every bit inverted, and then the top bit of any
// number is flipped. As a DECIMAL(12,2), 1234567890.12 is the groups 1, 234567890 and 12, or
// 81 0DFB38D2 0C, and its negative is 7E F204C72D F3.
type decimalLayout struct {
	digits [maxGroups]uint8 // of each group
	count  uint8            // of groups
	size   uint8
}

func newDecimalLayout(precision, scale int) (l decimalLayout, possible bool) {
	if precision < 1 || precision > maxWorkingDigits || scale > precision {
		return l, false
	}
	whole := precision - scale
	l.addGroups(whole % groupDigits)
	l.addGroups(whole - whole%groupDigits)
	l.addGroups(scale)
	return l, true
}

func (l *decimalLayout) addGroups(digits int) {
	for ; digits > 0; digits -= groupDigits {
		n := min(digits, groupDigits)
		l.digits[l.count] = uint8(n)
		l.count++
		l.size += groupSizes[n]
	}
}

// groups is the groups of one value, of which a layout says how many there are.
type groups [maxGroups]uint32

// split reads a value that the caller has found long enough.
func (l *decimalLayout) split(stored []byte, into *groups) (negative, ok bool) {
	inverted := uint64(int64(int8(^stored[0])) >> 7)
	flip := inverted ^ 0x80
	for i, digits := range l.digits[:l.count] {
		size := groupSizes[digits&15]
		into[i] = uint32(bigEndian(word(stored)^flip, size))
		if into[i] >= groupLimits[digits&15] {
			return false, false
		}
		stored, flip = stored[size:], inverted
	}
	return inverted != 0, true
}

// small returns the unscaled value as an int64.
func (l *decimalLayout) small(stored []byte) (unscaled uint64, ok bool) {
	var g groups
	negative, ok := l.split(stored, &g)
	for i, digits := range l.digits[:l.count] {
		unscaled = unscaled*uint64(groupLimits[digits&15]) + uint64(g[i])
	}
	if negative {
		unscaled = -unscaled
	}
	return unscaled, ok
}

// appendUnscaled appends the unscaled value of a column in shortest big-endian two's complement.
func (l *decimalLayout) appendUnscaled(dst, stored []byte) ([]byte, bool) {
	var limbs [4]uint64 // lowest first; 65 digits take 216 bits
	var g groups
	negative, ok := l.split(stored, &g)
	for group, digits := range l.digits[:l.count] {
		carry := uint64(g[group])
		for i, limb := range limbs {
			high, low := bits.Mul64(limb, uint64(groupLimits[digits]))
			limbs[i], carry = bits.Add64(low, carry, 0)
			carry += high
		}
	}
	var full [8 * len(limbs)]byte
	var borrow uint64
	for i, limb := range limbs {
		if negative {
			limb, borrow = bits.Sub64(0, limb, borrow)
		}
		binary.BigEndian.PutUint64(full[len(full)-8*(i+1):], limb)
	}
	shortest := full[:]
	for len(shortest) > 1 && int8(shortest[0]) == int8(shortest[1])>>7 {
		shortest = shortest[1:]
	}
	return append(dst, shortest...), ok
}

// appendText appends the value in plain notation, with all of its scale.
func (l *decimalLayout) appendText(dst, stored []byte, scale int) ([]byte, bool) {
	var g groups
	negative, ok := l.split(stored, &g)
	if !ok {
		return dst, false
	}
	var room [1 + maxWorkingDigits]byte
	text := append(room[:0], '0') // for a number that has no whole digits
	for i, digits := range l.digits[:l.count] {
		text = appendDigits(text, uint64(g[i]), int(digits))
	}
	point := len(text) - scale
	first := slices.IndexFunc(text, func(digit byte) bool { return digit != '0' })
	if first < 0 {
		first, negative = point, false
	}
	if negative {
		dst = append(dst, '-')
	}
	dst = append(dst, text[min(first, point-1):point]...)
	if scale > 0 {
		dst = append(append(dst, '.'), text[point:]...)
	}
	return dst, true
}

// appendDigits appends the lowest digits of n, with leading zeros, for a width of up to nine.
func appendDigits(dst []byte, n uint64, width int) []byte {
	dst = append(dst, "000000000"[:width]...)
	for i := range width {
		dst[len(dst)-1-i] += byte(n % 10)
		n /= 10
	}
	return dst
}
