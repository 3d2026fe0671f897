package rowimage

import (
	"fmt"

	"github.com/binwire/binwire/schemas"
)

// storedType is a value of MySQL's enum_field_types.
type storedType uint8

const (
	typeTiny         storedType = 1
	typeShort        storedType = 2
	typeLong         storedType = 3
	typeFloat        storedType = 4
	typeDouble       storedType = 5
	typeOldTimestamp storedType = 7
	typeLongLong     storedType = 8
	typeInt24        storedType = 9
	typeDate         storedType = 10
	typeOldTime      storedType = 11
	typeOldDateTime  storedType = 12
	typeYear         storedType = 13
	typeVarChar      storedType = 15
	typeBit          storedType = 16
	typeTimestamp    storedType = 17
	typeDateTime     storedType = 18
	typeTime         storedType = 19
	typeZipBlob      storedType = 140 // MariaDB's COMPRESSED
	typeZipVarChar   storedType = 141
	typeVector       storedType = 242
	typeJSON         storedType = 245
	typeDecimal      storedType = 246
	typeEnum         storedType = 247
	typeSet          storedType = 248
	typeBlob         storedType = 252
	typeChar         storedType = 254
	typeGeometry     storedType = 255
)

// storedTypes lists the types that can be read.
var storedTypes = map[storedType]struct {
	// declared are the column types that are stored this way.
	declared []schemas.Type
	// size is that of a value, without any fraction of a second. It is 0 if the metadata decides.
	size uint8
}{
	typeTiny:         {[]schemas.Type{schemas.TinyInt}, 1},
	typeShort:        {[]schemas.Type{schemas.SmallInt}, 2},
	typeInt24:        {[]schemas.Type{schemas.MediumInt}, 3},
	typeLong:         {[]schemas.Type{schemas.Int}, 4},
	typeLongLong:     {[]schemas.Type{schemas.BigInt}, 8},
	typeFloat:        {[]schemas.Type{schemas.Float}, 4},
	typeDouble:       {[]schemas.Type{schemas.Double}, 8},
	typeDecimal:      {[]schemas.Type{schemas.Decimal}, 0},
	typeBit:          {[]schemas.Type{schemas.Bit}, 0},
	typeYear:         {[]schemas.Type{schemas.Year}, 1},
	typeDate:         {[]schemas.Type{schemas.Date}, 3},
	typeTime:         {[]schemas.Type{schemas.Time}, timeSize},
	typeDateTime:     {[]schemas.Type{schemas.DateTime}, dateTimeSize},
	typeTimestamp:    {[]schemas.Type{schemas.Timestamp}, timestampSize},
	typeOldTime:      {[]schemas.Type{schemas.Time}, 3},
	typeOldDateTime:  {[]schemas.Type{schemas.DateTime}, 8},
	typeOldTimestamp: {[]schemas.Type{schemas.Timestamp}, 4},
	typeChar:         {[]schemas.Type{schemas.Char, schemas.Binary, schemas.UUID, schemas.Inet4, schemas.Inet6}, 0},
	typeVarChar:      {[]schemas.Type{schemas.VarChar, schemas.VarBinary, schemas.Vector}, 0}, // MariaDB logs a VECTOR so
	typeBlob:         {[]schemas.Type{schemas.Text, schemas.Blob}, 0},
	typeEnum:         {[]schemas.Type{schemas.Enum}, 0},
	typeSet:          {[]schemas.Type{schemas.Set}, 0},
	typeJSON:         {[]schemas.Type{schemas.JSON}, 0},
	typeGeometry:     {[]schemas.Type{schemas.Geometry, schemas.Point}, 0},
	typeVector:       {[]schemas.Type{schemas.Vector}, 0},
}

var uncompressedTypes = map[storedType]storedType{typeZipBlob: typeBlob, typeZipVarChar: typeVarChar}

// The server's own limits.
const (
	maxDecimalDigits  = 65
	maxFractionDigits = 6
)

// storedColumn is what a table map says of one column.
type storedColumn struct {
	typ storedType
	// size is that of a value in bytes or, if the type is prefixed, that of the length before it.
	size     uint8
	prefixed bool
	// length counts bytes for a CHAR or VARCHAR, bits for a BIT and digits for a DECIMAL.
	length   int
	scale    int
	nullable bool
	// compressed values begin with a header, which length does not count.
	compressed bool

	// The rest is optional metadata, which is nil or empty when the map lacks it.
	unsigned *bool
	// afterYear marks a sign that is right only if the server gives YEAR columns one.
	afterYear bool
	charset   string
	name      string
	labels    [][]byte
	point     bool
}

// readStoredColumn consumes one column's metadata.
func readStoredColumn(typ storedType, metadata *reader) (storedColumn, error) {
	plain, compressed := uncompressedTypes[typ]
	if compressed {
		typ = plain
	}
	traits, known := storedTypes[typ]
	if !known {
		return storedColumn{}, fmt.Errorf("the binlog stores it as type %d, which binwire cannot read; exclude the table with table.exclude.list", typ)
	}
	c := storedColumn{typ: typ, size: traits.size, compressed: compressed}
	if !c.readMetadata(metadata) {
		return c, fmt.Errorf("the table map is damaged: it gives an impossible size for a %s", traits.declared[0])
	}
	return c, nil
}

func (c *storedColumn) readMetadata(r *reader) (possible bool) {
	switch c.typ {
	case typeFloat, typeDouble:
		return r.fixed(1) == uint64(c.size)
	case typeTime, typeDateTime, typeTimestamp:
		c.scale = int(r.fixed(1))
		c.size += uint8((c.scale + 1) / 2)
		return c.scale <= maxFractionDigits
	case typeBit:
		c.length = int(r.fixed(1) + 8*r.fixed(1))
		c.size = uint8(bitmapSize(c.length))
		return c.length >= 1 && c.length <= 64
	case typeDecimal:
		c.length, c.scale = int(r.fixed(1)), int(r.fixed(1))
		layout, ok := newDecimalLayout(c.length, c.scale)
		c.size = layout.size
		return ok && c.length <= maxDecimalDigits
	case typeVarChar:
		c.setMaxBytes(int(r.fixed(2)))
		if c.compressed {
			c.length--
		}
		return c.length >= 0
	case typeChar, typeEnum, typeSet:
		return c.readCharMetadata(uint8(r.fixed(1)), uint8(r.fixed(1)))
	case typeBlob, typeJSON, typeGeometry, typeVector:
		c.size, c.prefixed = uint8(r.fixed(1)), true
		return c.size >= 1 && c.size <= 4
	default: // no metadata
	}
	return true
}

// readCharMetadata tells CHAR, ENUM and SET apart, which a map lists as one type. The true type
// always has the bits 0x30 set, so MySQL keeps two more bits of a CHAR's length there, inverted.
func (c *storedColumn) readCharMetadata(trueType, size uint8) (possible bool) {
	const lengthBits = 0x30
	c.typ = storedType(trueType | lengthBits)
	if c.typ == typeChar {
		c.setMaxBytes(int(^trueType&lengthBits)<<4 | int(size))
		return true
	}
	c.size = size
	return size >= 1 && (c.typ == typeEnum && size <= 2 || c.typ == typeSet && size <= 8)
}

func (c *storedColumn) setMaxBytes(n int) {
	c.length, c.size, c.prefixed = n, 1, true
	if n > 255 {
		c.size = 2
	}
}

// maxBytes returns the greatest length of a prefixed value, once it is inflated.
func (c *storedColumn) maxBytes() uint32 {
	if c.typ == typeChar || c.typ == typeVarChar {
		return uint32(c.length)
	}
	return uint32(littleEndian(1<<32-1, c.size))
}

func (c *storedColumn) isOldTemporal() bool {
	return c.typ == typeOldTime || c.typ == typeOldDateTime || c.typ == typeOldTimestamp
}

func (c *storedColumn) isInteger() bool {
	return c.typ == typeTiny || c.typ == typeShort || c.typ == typeInt24 || c.typ == typeLong || c.typ == typeLongLong
}
