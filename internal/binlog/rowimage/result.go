package rowimage

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/binwire/binwire/schemas"
)

var errBadResult = errors.New("the server's answer is damaged, or holds a value that does not fit the column")

// ResultField is one field of a SELECT's answer.
type ResultField struct {
	// Column is the index of the table's column that it holds.
	Column int
	// Type is the protocol's number for the form in which it is sent.
	Type byte
	// Note marks a field that tells what the server leaves out of the column, which is the next field.
	// It is NULL, or for a document the answer to JSONTypesQuery, or for a negative zero any text.
	Note bool
}

// SentLike reports whether a decoder for one of two fields can read the other.
func (f ResultField) SentLike(other ResultField) bool {
	return resultWidths[storedType(f.Type)] == resultWidths[storedType(other.Type)]
}

// ResultDecoder reads rows of the binary protocol into the very slots that a Decoder gives for the same rows.
//
// It expects a session in UTC with character_set_results=NULL, and BIT as a number. ENUM and SET
// are numbers too, or else text in UTF-8.
type ResultDecoder struct {
	table      *schemas.Table
	fields     []resultField
	absent     []int // the columns that no field fills
	headerSize int
}

// resultField is the plan for decoding one field.
type resultField struct {
	column
	slot  int
	width uint8 // 0 for a value that follows its length
	scale int
	note  bool
}

// A row starts with a zero, and its bitmap of nulls with two bits that mean nothing.
const firstNullBit = 8 + 2

const (
	sentNull     storedType = 6
	sentTinyBlob storedType = 249
)

// resultWidths has the size of the types that are sent without a length.
var resultWidths = map[storedType]uint8{
	typeTiny: 1, typeShort: 2, typeYear: 2, typeInt24: 4, typeLong: 4, typeLongLong: 8, typeFloat: 4, typeDouble: 8,
}

// NewResultDecoder returns a decoder for rows that have these fields. The other columns are left null.
func NewResultDecoder(t *schemas.Table, fields []ResultField) (*ResultDecoder, error) {
	return newResultDecoder(t, fields, func(int) bool { return true }, (*resultField).planValue)
}

// NewResultKeyDecoder is to NewResultDecoder what NewKeyDecoder is to NewDecoder: it decodes only
// the given columns, with text as it is stored and ENUM and SET as numbers.
func NewResultKeyDecoder(t *schemas.Table, fields []ResultField, columns []int) (*ResultDecoder, error) {
	return newResultDecoder(t, fields, func(column int) bool { return slices.Contains(columns, column) }, (*resultField).planKey)
}

func newResultDecoder(t *schemas.Table, fields []ResultField, wanted func(column int) bool, plan func(*resultField, *schemas.Column) error) (*ResultDecoder, error) {
	d := &ResultDecoder{table: t, headerSize: bitmapSize(firstNullBit + len(fields))}
	filled := make([]bool, len(t.Columns))
	for _, field := range fields {
		sent, defined := storedType(field.Type), &t.Columns[field.Column]
		f := resultField{slot: field.Column, width: resultWidths[sent], note: field.Note}
		if !f.note && wanted(f.slot) {
			f.planType(defined, sent)
			if err := plan(&f, defined); err != nil {
				return nil, columnError(t, f.slot, fmt.Errorf("%w; %s", err, t.HowToLeaveOut(defined.Name)))
			}
			if !f.accepts(sent) {
				return nil, columnError(t, f.slot, fmt.Errorf("the server sends it as type %d, which does not fit a %s", sent, defined.Type))
			}
			filled[f.slot] = true
		}
		d.fields = append(d.fields, f)
	}
	for slot := range filled {
		if !filled[slot] {
			d.absent = append(d.absent, slot)
		}
	}
	return d, nil
}

func (f *resultField) planType(defined *schemas.Column, sent storedType) {
	f.format, f.scale = formats[defined.Type], defined.Scale
	switch {
	case f.format == formatSigned && defined.Unsigned, f.format == formatBit:
		f.format = formatUnsigned
	case f.format == formatYear:
		f.format = formatSigned
	case f.format == formatPadded:
		f.format = formatBytes
	case f.format == formatDecimal && defined.Length > maxSmallDecimalDigits:
		f.format = formatBigDecimal
		f.decimal, _ = newDecimalLayout(defined.Length, defined.Scale) // the server took the definition
	case f.format == formatUUID, f.format == formatInet, f.format == formatJSON && sent != typeJSON,
		(f.format == formatEnum || f.format == formatSet) && f.width == 0:
		f.format = formatUTF8
	}
}

func (f *resultField) planValue(defined *schemas.Column) error {
	switch {
	case f.format == formatEnum || f.format == formatSet:
		f.planLabels(defined)
	case formats[defined.Type] == formatUTF8:
		return f.planText(defined)
	}
	return nil
}

func (f *resultField) planKey(defined *schemas.Column) error {
	switch {
	case defined.Type == schemas.Enum || defined.Type == schemas.Set:
		f.format = formatUnsigned
	case formats[defined.Type] == formatUTF8:
		f.format = formatBytes
	}
	return nil
}

// accepts reports whether the field's format can read what is sent as this type.
func (f *resultField) accepts(sent storedType) bool {
	if sent == sentNull {
		return true
	}
	switch f.format {
	case formatSigned, formatUnsigned, formatEnum, formatSet:
		return f.width > 0 && sent != typeFloat && sent != typeDouble
	case formatFloat:
		return sent == typeFloat
	case formatDouble:
		return sent == typeDouble
	case formatDecimal, formatBigDecimal:
		return sent == typeDecimal
	case formatDate, formatDateTime, formatTimestamp:
		return sent == typeDate || sent == typeOldDateTime || sent == typeOldTimestamp
	case formatTime:
		return sent == typeOldTime
	default:
		return sent >= sentTinyBlob || sent == typeVarChar || sent == typeJSON || sent == typeVector
	}
}

// Decode reads the first of images into slots, and returns the remaining images, as Decoder.Decode does.
func (d *ResultDecoder) Decode(images []byte, slots []schemas.Value, scratch *[]byte) (rest []byte, err error) {
	if len(images) < d.headerSize {
		return nil, fmt.Errorf("table %s: %w", d.table.ID, errBadResult)
	}
	for _, slot := range d.absent {
		slots[slot].Kind = schemas.KindNull
	}
	rest = images[d.headerSize:]
	var note []byte
	for i := range d.fields {
		f := &d.fields[i]
		slot := &slots[f.slot]
		if isNullField(images, i) {
			slot.Kind, note = schemas.KindNull, nil
			continue
		}
		w := word(rest)
		var value []byte
		var ok bool
		if value, rest, ok = f.cut(rest, w); !ok {
			return nil, columnError(d.table, f.slot, errBadResult)
		}
		switch f.format {
		case formatSkipped:
			if note = nil; f.note {
				note = value
			}
			continue
		case formatSigned:
			slot.Kind, slot.Bits = schemas.KindInt, uint64(signed(w, f.width))
		case formatUnsigned:
			slot.Kind, slot.Bits = schemas.KindUint, littleEndian(w, f.width)
		case formatFloat:
			slot.Kind, slot.Bits = schemas.KindFloat32, uint64(uint32(w))|signOfZero(note)>>32
		case formatDouble:
			slot.Kind, slot.Bits = schemas.KindFloat64, w|signOfZero(note)
		case formatDecimal:
			slot.Kind = schemas.KindDecimal
			slot.Bits, ok = unscaledOfText(value, f.scale)
		case formatBigDecimal:
			var grown []byte
			grown, ok = f.appendUnscaledOfText(*scratch, value)
			keep(slot, schemas.KindBigDecimal, scratch, grown)
		case formatDate, formatDateTime:
			slot.Kind, slot.Bits = schemas.KindCivil, uint64(sentCivil(value))
		case formatTimestamp:
			slot.Kind, slot.Bits = schemas.KindInstant, instantOfCivil(sentCivil(value))
		case formatTime:
			slot.Kind, slot.Bits = schemas.KindDuration, sentDuration(value)
		case formatEnum, formatSet:
			if !f.label(littleEndian(w, f.width), slot, scratch) {
				err = columnError(d.table, f.slot, mismatch("the number of labels", "more", len(d.table.Columns[f.slot].Labels)))
			}
		case formatUTF8:
			keepUTF8(slot, scratch, value)
		case formatBytes:
			slot.Kind, slot.Bytes = schemas.KindBytes, value
		case formatJSON:
			var grown []byte
			grown, ok = appendPrintedJSON(*scratch, value, note)
			start := len(*scratch)
			*scratch = grown
			keepUTF8(slot, scratch, grown[start:len(grown):len(grown)])
		default:
			ok = f.convert(value, slot, scratch)
		}
		if !ok {
			return nil, columnError(d.table, f.slot, errBadResult)
		}
		note = nil
	}
	return rest, err
}

// NeedsJSONTypes reports whether a row has a document that cannot be decoded without its note.
func (d *ResultDecoder) NeedsJSONTypes(row []byte) bool {
	rest := row[min(d.headerSize, len(row)):]
	for i := 0; i < len(d.fields) && len(rest) > 0; i++ {
		if f := &d.fields[i]; !isNullField(row, i) {
			var value []byte
			if value, rest, _ = f.cut(rest, word(rest)); f.format == formatJSON && hasAmbiguousScalar(value) {
				return true
			}
		}
	}
	return false
}

func isNullField(row []byte, field int) bool {
	bit := uint(field + firstNullBit)
	return row[bit/8]>>(bit%8)&1 != 0
}

// cut parts the field's value from what follows it. w is the first word of data.
func (f *resultField) cut(data []byte, w uint64) (value, rest []byte, ok bool) {
	start, size := uint64(0), uint64(f.width)
	if size == 0 {
		start, size = 1, w&0xFF
		if size > 0xFA {
			r := reader{rest: data}
			value = r.counted()
			return value[:len(value):len(value)], r.rest, !r.failed
		}
	}
	end := start + size
	if end > uint64(len(data)) {
		return nil, nil, false
	}
	return data[start:end:end], data[end:], true
}

// label decodes an ENUM's index or a SET's members, and reports whether the definition has them.
func (f *resultField) label(n uint64, slot *schemas.Value, scratch *[]byte) bool {
	switch {
	case f.format == formatEnum && n < uint64(len(f.labels)):
		slot.Kind, slot.Bytes = schemas.KindText, f.labels[n]
	case f.format == formatSet && bits.Len64(n) <= len(f.labels):
		keep(slot, schemas.KindText, scratch, appendSet(*scratch, n, f.labels))
	default:
		slot.Kind = schemas.KindNull
	}
	return slot.Kind != schemas.KindNull
}
