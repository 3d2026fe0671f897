package rowimage

import "github.com/binwire/binwire/schemas"

// oldTemporal reads the times of a table that was made before MySQL 5.6 or MariaDB 10.1. Whole
// seconds are little-endian: a TIME is the number hhmmss, and a DATETIME yyyymmddhhmmss. MariaDB 5.3
// added big-endian forms with a fraction, under the same types, so only the definition tells their size.
type oldTemporal struct {
	typ   storedType
	scale uint8
}

func (c *storedColumn) addOldFraction(digits int) {
	c.scale = min(max(digits, 0), maxFractionDigits)
	c.size = oldTemporal{c.typ, uint8(c.scale)}.size()
}

func (o oldTemporal) size() uint8 {
	switch o.typ {
	case typeOldTime:
		return [...]uint8{3, 4, 4, 5, 5, 5, 6}[o.scale]
	case typeOldDateTime:
		return [...]uint8{8, 6, 6, 7, 7, 7, 8}[o.scale]
	default:
		return timestampSize + (o.scale+1)/2
	}
}

// unit is the worth of the fraction's last digit, in microseconds.
func (o oldTemporal) unit() uint64 { return uint64(groupLimits[maxFractionDigits-o.scale]) }

func (o oldTemporal) read(w uint64) (kind schemas.Kind, bits uint64, ok bool) {
	switch o.typ {
	case typeOldTime:
		micros, ok := o.duration(w)
		return schemas.KindDuration, uint64(micros), ok
	case typeOldDateTime:
		civil, ok := o.dateTime(w)
		return schemas.KindCivil, uint64(civil), ok
	default:
		bits, ok = o.instant(w)
		return schemas.KindInstant, bits, ok
	}
}

func (o oldTemporal) duration(w uint64) (micros int64, ok bool) {
	// A time with a fraction counts from one second below the least.
	const limit = (maxHours + 1) * 3600 * microsPerSecond
	if o.scale > 0 {
		micros = int64(bigEndian(w, o.size())*o.unit()) - limit
		return micros, -limit < micros && micros < limit
	}
	n := signed(w, o.size())
	size := max(n, -n)
	return (n/10000*3600 + n/100%100*60 + n%100) * microsPerSecond, size/100%100 < 60 && size%100 < 60
}

func (o oldTemporal) dateTime(w uint64) (civil schemas.Civil, ok bool) {
	n, micros := w, 0
	// The bases of the second, minute, hour, day and month, of which n is one number.
	bases := [...]uint64{100, 100, 100, 100, 100}
	if o.scale > 0 {
		n = bigEndian(w, o.size()) * o.unit()
		n, micros, bases = n/microsPerSecond, int(n%microsPerSecond), [...]uint64{60, 60, 24, 32, 13}
	}
	var parts [len(bases)]int
	for i, base := range bases {
		n, parts[i] = n/base, int(n%base)
	}
	second, minute, hour, day, month := parts[0], parts[1], parts[2], parts[3], parts[4]
	ok = n <= maxYear && month <= 12 && day <= 31 && hour < 24 && minute < 60 && second < 60
	return schemas.NewCivil(int(n), month, day, hour, minute, second, micros), ok
}

func (o oldTemporal) instant(w uint64) (micros uint64, ok bool) {
	if o.scale == 0 {
		return littleEndian(w, timestampSize) * microsPerSecond, true
	}
	fraction := bigEndian(w>>(8*timestampSize), o.size()-timestampSize) * o.unit()
	return bigEndian(w, timestampSize)*microsPerSecond + fraction, fraction < microsPerSecond
}
