package rowimage

import (
	"math"
	"slices"

	"github.com/binwire/binwire/schemas"
)

// The fields of a table map's optional metadata that are read. Signs, the character sets of strings
// and spatial types come with binlog_row_metadata=MINIMAL, and the others with FULL.
const (
	fieldSignedness          = 1
	fieldDefaultCharset      = 2
	fieldColumnCharsets      = 3
	fieldNames               = 4
	fieldSetLabels           = 5
	fieldEnumLabels          = 6
	fieldSpatialTypes        = 7
	fieldKey                 = 8
	fieldKeyWithPrefixes     = 9
	fieldLabelDefaultCharset = 10
	fieldLabelColumnCharsets = 11
	fieldVisibility          = 12 // since MySQL 8.0.23
)

// A field has entries only for the columns of certain types.
var (
	signedTypes = []storedType{typeTiny, typeShort, typeInt24, typeLong, typeLongLong, typeYear, typeFloat, typeDouble, typeDecimal}
	stringTypes = []storedType{typeChar, typeVarChar, typeBlob, typeVector}
	// MariaDB counts spatial types as binary strings.
	mariaDBStringTypes = []storedType{typeChar, typeVarChar, typeBlob, typeGeometry}
	labeledTypes       = []storedType{typeEnum, typeSet}
)

// readOptional adds the optional metadata to the columns, and reports whether it fits them.
func (d *description) readOptional(optional []byte) bool {
	strings := ofTypes(d.columns, stringTypes...)
	if d.mariaDB {
		strings = ofTypes(d.columns, mariaDBStringTypes...)
	}
	var seen [256]bool
	fields := reader{rest: optional}
	for len(fields.rest) > 0 {
		kind := fields.fixed(1)
		field := reader{rest: fields.counted()}
		d.readField(kind, &field, strings)
		if field.failed || len(field.rest) > 0 || seen[kind] {
			return false
		}
		seen[kind] = true
	}
	return !fields.failed
}

func (d *description) readField(kind uint64, r *reader, strings []*storedColumn) {
	columns := d.columns
	switch kind {
	case fieldSignedness:
		readSignedness(r, ofTypes(columns, signedTypes...))
	case fieldDefaultCharset:
		d.readDefaultCharset(r, strings)
	case fieldColumnCharsets:
		d.readColumnCharsets(r, strings)
	case fieldLabelDefaultCharset:
		d.readDefaultCharset(r, ofTypes(columns, labeledTypes...))
	case fieldLabelColumnCharsets:
		d.readColumnCharsets(r, ofTypes(columns, labeledTypes...))
	case fieldSetLabels:
		readLabels(r, ofTypes(columns, typeSet))
	case fieldEnumLabels:
		readLabels(r, ofTypes(columns, typeEnum))
	case fieldNames:
		for i := range columns {
			columns[i].name = string(r.counted())
		}
	case fieldSpatialTypes:
		const point = 1
		for _, c := range ofTypes(columns, typeGeometry) {
			c.point = r.packed() == point
		}
	case fieldKey, fieldKeyWithPrefixes:
		d.readKey(r, kind == fieldKeyWithPrefixes)
	case fieldVisibility:
		d.signsYears, r.rest = true, nil
	default:
		r.rest = nil
	}
}

func (d *description) readKey(r *reader, withPrefixes bool) {
	for len(r.rest) > 0 {
		place := r.packed()
		if withPrefixes {
			r.packed()
		}
		if place >= uint64(len(d.columns)) || len(d.key) == len(d.columns) {
			r.failed = true
			return
		}
		d.key = append(d.key, int(place))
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
// Early releases of MySQL 8.0 give a YEAR no bit. The others give it one that is set.
func readSignedness(r *reader, columns []*storedColumn) {
	var flags uint64
	afterYear := false
	for i, c := range columns {
		afterYear = afterYear || c.typ == typeYear
		if i%8 == 0 {
			if afterYear && len(r.rest) == 0 {
				return
			}
			flags = r.fixed(1)
		}
		unsigned := flags<<(i%8)&0x80 != 0
		if c.typ == typeYear && !unsigned {
			r.rest = nil
			return
		}
		c.unsigned, c.afterYear = &unsigned, afterYear
	}
}

// readDefaultCharset reads the commonest collation, then the index and collation of each exception.
func (d *description) readDefaultCharset(r *reader, columns []*storedColumn) {
	commonest := d.readCharset(r)
	for _, c := range columns {
		c.charset = commonest
	}
	for len(r.rest) > 0 {
		i := r.packed()
		if i >= uint64(len(columns)) {
			r.failed = true
			return
		}
		columns[i].charset = d.readCharset(r)
	}
}

func (d *description) readColumnCharsets(r *reader, columns []*storedColumn) {
	for _, c := range columns {
		c.charset = d.readCharset(r)
	}
}

// readCharset gives "" for a collation that the user added to the server, which is then not checked.
func (d *description) readCharset(r *reader) string {
	return schemas.CharsetOfCollation(uint16(min(r.packed(), math.MaxUint16)), d.mariaDB)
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
