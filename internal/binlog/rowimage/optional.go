package rowimage

import (
	"math"
	"slices"

	"github.com/binwire/binwire/schemas"
)

// The fields of a table map's optional metadata that are checked. The first three are always
// written by MySQL 8, and the others under binlog_row_metadata=FULL.
const (
	fieldSignedness          = 1
	fieldDefaultCharset      = 2
	fieldColumnCharsets      = 3
	fieldNames               = 4
	fieldSetLabels           = 5
	fieldEnumLabels          = 6
	fieldLabelDefaultCharset = 10
	fieldLabelColumnCharsets = 11
)

// A field has entries only for the columns of certain types.
var (
	signedTypes  = []storedType{typeTiny, typeShort, typeInt24, typeLong, typeLongLong, typeYear, typeFloat, typeDouble, typeDecimal}
	stringTypes  = []storedType{typeChar, typeVarChar, typeBlob, typeVector}
	labeledTypes = []storedType{typeEnum, typeSet}
)

// readOptional adds the optional metadata to columns, and reports whether it fits them.
func readOptional(optional []byte, columns []storedColumn) bool {
	fields := reader{rest: optional}
	for len(fields.rest) > 0 {
		kind := fields.fixed(1)
		field := reader{rest: fields.counted()}
		readField(kind, &field, columns)
		if field.failed || len(field.rest) > 0 {
			return false
		}
	}
	return !fields.failed
}

func readField(kind uint64, r *reader, columns []storedColumn) {
	switch kind {
	case fieldSignedness:
		readSignedness(r, ofTypes(columns, signedTypes...))
	case fieldDefaultCharset:
		readDefaultCharset(r, ofTypes(columns, stringTypes...))
	case fieldColumnCharsets:
		readColumnCharsets(r, ofTypes(columns, stringTypes...))
	case fieldLabelDefaultCharset:
		readDefaultCharset(r, ofTypes(columns, labeledTypes...))
	case fieldLabelColumnCharsets:
		readColumnCharsets(r, ofTypes(columns, labeledTypes...))
	case fieldSetLabels:
		readLabels(r, ofTypes(columns, typeSet))
	case fieldEnumLabels:
		readLabels(r, ofTypes(columns, typeEnum))
	case fieldNames:
		for i := range columns {
			columns[i].name = string(r.counted())
		}
	default:
		r.rest = nil
	}
}

func ofTypes(columns []storedColumn, types ...storedType) []*storedColumn {
	var chosen []*storedColumn
	for i := range columns {
		if slices.Contains(types, columns[i].typ) {
			chosen = append(chosen, &columns[i])
		}
	}
	return chosen
}

// readSignedness reads a bitmap that, unlike the binlog's others, starts at each byte's top bit.
// Some releases of MySQL 8.0 give a YEAR a bit and others do not, so the bits from there on are ignored.
func readSignedness(r *reader, columns []*storedColumn) {
	var flags uint64
	for i, c := range columns {
		if c.typ == typeYear {
			r.rest = nil
			return
		}
		if i%8 == 0 {
			flags = r.fixed(1)
		}
		c.unsigned = new(flags<<(i%8)&0x80 != 0)
	}
}

// readDefaultCharset reads the commonest collation, then the index and collation of each exception.
func readDefaultCharset(r *reader, columns []*storedColumn) {
	commonest := readCharset(r)
	for _, c := range columns {
		c.charset = commonest
	}
	for len(r.rest) > 0 {
		i := r.packed()
		if i >= uint64(len(columns)) {
			r.failed = true
			return
		}
		columns[i].charset = readCharset(r)
	}
}

func readColumnCharsets(r *reader, columns []*storedColumn) {
	for _, c := range columns {
		c.charset = readCharset(r)
	}
}

// readCharset gives "" for a collation that the user added to the server, which is then not checked.
func readCharset(r *reader) string {
	return schemas.CharsetOfCollation(uint16(min(r.packed(), math.MaxUint16)))
}

func readLabels(r *reader, columns []*storedColumn) {
	for _, c := range columns {
		count := r.packed()
		if count > math.MaxUint16 {
			r.failed = true
		}
		c.labels = nil
		for ; count > 0 && !r.failed; count-- {
			c.labels = append(c.labels, r.counted())
		}
	}
}
