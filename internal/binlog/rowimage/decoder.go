package rowimage

import (
	"errors"
	"fmt"

	"github.com/binwire/binwire/schemas"
)

// Decoder reads the rows of one version of one table.
type Decoder struct {
	table      *schemas.Table
	columns    []column
	strides    []stride
	bitmapSize int
}

// column is the plan for decoding one column.
type column struct {
	format   format
	size     uint8 // as in storedColumn
	prefixed bool
	nullable bool
	maxBytes uint32 // of a prefixed value

	decimal   decimalLayout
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
)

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
}

// NewDecoder checks that m describes t, and returns a decoder for the rows that follow m.
// Columns whose entry in wanted is false are stepped over and left null; nil wants them all.
func NewDecoder(m *TableMap, t *schemas.Table, wanted []bool) (*Decoder, error) {
	if err := same("the number of columns", len(m.types), len(t.Columns)); err != nil {
		return nil, fmt.Errorf("table %s: %w", t.ID, err)
	}
	if wanted != nil && len(wanted) != len(t.Columns) {
		return nil, fmt.Errorf("table %s: the column filter covers %d of %d columns", t.ID, len(wanted), len(t.Columns))
	}
	stored, err := m.storedColumns(t)
	if err != nil {
		return nil, err
	}
	columns := make([]column, len(stored))
	for i := range stored {
		s, c := &stored[i], &t.Columns[i]
		columns[i] = column{size: s.size, prefixed: s.prefixed, nullable: s.nullable, maxBytes: s.maxBytes()}
		err := s.check(c)
		if err == nil && (wanted == nil || wanted[i]) {
			if err = columns[i].plan(s, c); err != nil {
				err = fmt.Errorf("%w; %s", err, t.HowToLeaveOut(c.Name))
			}
		}
		if err != nil {
			return nil, columnError(t, i, err)
		}
	}
	return &Decoder{table: t, columns: columns, strides: planStrides(columns), bitmapSize: bitmapSize(len(columns))}, nil
}

// plan prepares to decode a wanted column.
func (c *column) plan(stored *storedColumn, defined *schemas.Column) error {
	if stored.typ == typeOldTime || stored.typ == typeOldDateTime || stored.typ == typeOldTimestamp {
		return errors.New("the temporal format of MySQL before 5.6 is not supported (ALTER TABLE ... FORCE ends it for later rows)")
	}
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
	case formatUTF8, formatEnum, formatSet:
		return c.planText(defined)
	default:
	}
	return nil
}

func (c *column) planText(defined *schemas.Column) error {
	transcode, supported := schemas.TextDecoder(defined.Charset)
	if !supported {
		return fmt.Errorf("the character set %s is not supported yet", defined.Charset)
	}
	if defined.Charset == "ascii" {
		transcode = appendASCII
	}
	if c.format == formatUTF8 && transcode != nil {
		c.format, c.transcode = formatTranscoded, transcode
	}
	if c.format == formatEnum {
		c.labels = [][]byte{{}}
	}
	for _, label := range defined.Labels {
		c.labels = append(c.labels, appendValidUTF8([]byte{}, []byte(label)))
	}
	return nil
}
