package rowimage

import (
	"fmt"
	"math"
	"slices"

	"github.com/binwire/binwire/schemas"
)

// Decoder reads the rows of one version of one table.
type Decoder struct {
	table *schemas.Table
	// logged are the binlog's columns: those of the table, and any that the server has added.
	logged, columns []column
	strides         []stride
	bitmapSize      int
	rowEnd          int // the place of table.RowEnd, or -1
	// rewrites says that even a whole image is not yet as Decode reads it.
	rewrites bool
}

// column is the plan for decoding one column.
type column struct {
	format           format
	size             uint8 // as in storedColumn
	prefixed         bool
	nullable         bool
	maxBytes         uint32 // of a prefixed value
	json, compressed bool

	decimal   decimalLayout
	old       oldTemporal
	labels    [][]byte // an ENUM's start with the empty one of index 0
	transcode func(dst, src []byte) []byte
}

// format selects the code that decodes a value.
type format uint8

const (
	formatSkipped format = iota
	formatSigned
	formatUnsigned
	formatBit
	formatYear
	formatFloat
	formatDouble
	formatDecimal
	formatBigDecimal
	formatDate
	formatTime
	formatDateTime
	formatTimestamp
	formatEnum
	formatSet
	formatUTF8
	formatTranscoded
	formatBytes
	formatPadded
	formatJSON
	formatOldTemporal
	formatUUID
	formatInet
)

const binaryCharset = "binary"

// formats gives each type's format, before its sign, precision or character set is considered.
var formats = map[schemas.Type]format{
	schemas.TinyInt: formatSigned, schemas.SmallInt: formatSigned, schemas.MediumInt: formatSigned,
	schemas.Int: formatSigned, schemas.BigInt: formatSigned, schemas.Bit: formatBit,
	schemas.Float: formatFloat, schemas.Double: formatDouble, schemas.Decimal: formatDecimal,
	schemas.Year: formatYear, schemas.Date: formatDate, schemas.Time: formatTime,
	schemas.DateTime: formatDateTime, schemas.Timestamp: formatTimestamp,
	schemas.Char: formatUTF8, schemas.VarChar: formatUTF8, schemas.Text: formatUTF8,
	schemas.Enum: formatEnum, schemas.Set: formatSet, schemas.JSON: formatJSON,
	schemas.Binary: formatPadded, schemas.VarBinary: formatBytes, schemas.Blob: formatBytes,
	schemas.Point: formatBytes, schemas.Geometry: formatBytes, schemas.Vector: formatBytes,
	schemas.UUID: formatUUID, schemas.Inet4: formatInet, schemas.Inet6: formatInet,
}

// NewDecoder checks that m describes t, and returns a decoder for the rows that follow m.
// Columns whose entry in wanted is false are stepped over and left null; nil wants them all.
// Whatever it says, t.RowEnd is decoded and the other hidden columns are not.
func NewDecoder(m *TableMap, t *schemas.Table, wanted []bool) (*Decoder, error) {
	if wanted != nil && len(wanted) != len(t.Columns) {
		return nil, fmt.Errorf("table %s: the column filter covers %d of %d columns", t.ID, len(wanted), len(t.Columns))
	}
	described, err := m.describe(t)
	if err == nil {
		err = checkCount(described.columns, t)
	}
	if err != nil {
		return nil, err
	}
	d := &Decoder{table: t, logged: make([]column, len(described.columns)), bitmapSize: bitmapSize(len(t.Columns)), rowEnd: -1}
	for i := range d.logged {
		if err := d.addColumn(i, &described.columns[i], wanted); err != nil {
			return nil, columnError(t, i, err)
		}
	}
	d.columns = d.logged[:len(t.Columns)]
	d.strides = planStrides(d.columns)
	d.rewrites = len(d.logged) > len(d.columns) || slices.ContainsFunc(d.columns, func(c column) bool { return c.compressed })
	return d, nil
}

// NewKeyDecoder is NewDecoder for the named columns alone, which it leaves as the server compares
// them: text as KindBytes in its own character set, and an ENUM or SET as KindUint of its number.
// A CHAR has no padding, and a BINARY has.
func NewKeyDecoder(m *TableMap, t *schemas.Table, columns []string) (*Decoder, error) {
	wanted := make([]bool, len(t.Columns))
	for _, name := range columns {
		i := t.Slot(name)
		if i < 0 {
			return nil, fmt.Errorf("table %s has no column %s", t.ID, name)
		}
		wanted[i] = true
	}
	d, err := NewDecoder(m, t, wanted)
	if err != nil {
		return nil, err
	}
	for i := range d.columns {
		d.columns[i].leaveAsStored()
	}
	return d, nil
}

func (d *Decoder) addColumn(i int, stored *storedColumn, wanted []bool) error {
	c := &d.logged[i]
	*c = column{size: stored.size, prefixed: stored.prefixed, nullable: stored.nullable, maxBytes: stored.maxBytes()}
	c.json, c.compressed = stored.typ == typeJSON, stored.compressed
	if i >= len(d.table.Columns) {
		return nil
	}
	defined := &d.table.Columns[i]
	isRowEnd := d.table.RowEnd != "" && defined.Name == d.table.RowEnd
	if isRowEnd {
		d.rowEnd = i
	}
	if defined.Hidden && !isRowEnd {
		return stored.checkType(defined)
	}
	if err := stored.check(defined); err != nil || wanted != nil && !wanted[i] && !isRowEnd {
		return err
	}
	if err := c.plan(stored, defined); err != nil {
		return fmt.Errorf("%w; %s", err, d.table.HowToLeaveOut(defined.Name))
	}
	return nil
}

// plan prepares to decode a wanted column.
func (c *column) plan(stored *storedColumn, defined *schemas.Column) error {
	c.format = formats[defined.Type]
	switch c.format {
	case formatSigned:
		if defined.Unsigned {
			c.format = formatUnsigned
		}
	case formatDecimal:
		c.decimal, _ = newDecimalLayout(stored.length, stored.scale) // checked with the metadata
		if stored.length > maxSmallDecimalDigits {
			c.format = formatBigDecimal
		}
	case formatTime, formatDateTime, formatTimestamp:
		if stored.isOldTemporal() {
			c.format, c.old = formatOldTemporal, oldTemporal{stored.typ, uint8(stored.scale)}
		}
	case formatUTF8:
		return c.planText(defined)
	case formatEnum, formatSet:
		c.planLabels(defined)
	default:
	}
	return nil
}

func (c *column) planText(defined *schemas.Column) error {
	transcode, supported := schemas.TextDecoder(defined.Charset)
	if !supported {
		return fmt.Errorf("binwire does not know the character set %s", defined.Charset)
	}
	if defined.Charset == "ascii" {
		transcode = appendASCII
	}
	if transcode != nil {
		c.format, c.transcode = formatTranscoded, transcode
	}
	return nil
}

func (c *column) planLabels(defined *schemas.Column) {
	if c.format == formatEnum {
		c.labels = [][]byte{{}}
	}
	for _, label := range defined.Labels {
		c.labels = append(c.labels, appendValidUTF8([]byte{}, []byte(label)))
	}
}

func (c *column) leaveAsStored() {
	switch c.format {
	case formatUTF8, formatTranscoded:
		c.format = formatBytes
	case formatEnum, formatSet:
		c.format, c.labels = formatUnsigned, nil
	default:
	}
}

// Versioned reports whether the table is system-versioned, so that its binlog also has history rows.
func (d *Decoder) Versioned() bool { return d.rowEnd >= 0 }

// Current reports whether decoded slots hold a row that SELECT would return, and not one of history.
func (d *Decoder) Current(slots []schemas.Value) bool {
	// A current row ends at the last TIMESTAMP, which MariaDB 11.5 moved from 2038 to 2106.
	const (
		endOf2038 = (math.MaxInt32+1)*microsPerSecond - 1
		endOf2106 = (math.MaxUint32+1)*microsPerSecond - 1
	)
	if !d.Versioned() {
		return true
	}
	end := &slots[d.rowEnd]
	if end.Kind == schemas.KindInstant {
		return end.Bits == endOf2038 || end.Bits == endOf2106
	}
	return end.Kind == schemas.KindUint && end.Bits == math.MaxUint64 // a transaction's id
}
