package snapshot

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// Key is a row's key as stored, in a canonical encoding: equal strings are the same stored values.
// It is bytes, not text. Checkpoints hold it, so the encoding must not change: each column is a 0
// and eight bytes of number, or a 1, a length and that many bytes, or a 2 for null.
type Key string

const (
	tagNumber = iota
	tagBytes
	tagNull
)

var errBadKey = errors.New("a stored key does not fit the table's key")

// KeyColumns is the key by which a table is read: its primary key, else its first unique index of
// NOT NULL columns, else nil. A system-versioned table's end column is left out, since it is the
// same in all current rows. Whether the index also keeps the rows in order shows in [Pass.Whole].
func KeyColumns(t *schemas.Table) []string {
	var key []string
	for _, index := range t.Indexes {
		columns := slices.DeleteFunc(slices.Clone(index.Columns), func(name string) bool { return name != "" && name == t.RowEnd })
		if index.Unique && len(columns) > 0 && neverNull(t, columns) && (key == nil || index.Name == "PRIMARY") {
			key = columns
		}
	}
	return key
}

func neverNull(t *schemas.Table, columns []string) bool {
	return !slices.ContainsFunc(columns, func(name string) bool {
		at := findColumn(t, name)
		return at < 0 || t.Columns[at].Nullable
	})
}

func findColumn(t *schemas.Table, name string) int {
	return slices.IndexFunc(t.Columns, func(c schemas.Column) bool { return strings.EqualFold(c.Name, name) })
}

// AppendKey encodes the given columns of slots that one of rowimage's key decoders filled.
func AppendKey(dst []byte, slots []schemas.Value, columns []int) []byte {
	for _, column := range columns {
		switch slot := &slots[column]; slot.Kind {
		case schemas.KindNull:
			dst = append(dst, tagNull)
		case schemas.KindText, schemas.KindBytes, schemas.KindBigDecimal:
			dst = append(binary.AppendUvarint(append(dst, tagBytes), uint64(len(slot.Bytes))), slot.Bytes...)
		default:
			dst = binary.BigEndian.AppendUint64(append(dst, tagNumber), slot.Bits)
		}
	}
	return dst
}

// part is one column of a key. Its column's type says which of the fields it uses.
type part struct {
	number uint64
	bytes  string
}

// appendParts appends the parts of a key that has the given number of columns.
func (k Key) appendParts(dst []part, columns int) ([]part, error) {
	for range columns {
		head := []byte(k[min(1, len(k)):min(1+binary.MaxVarintLen64, len(k))])
		size, n := binary.Uvarint(head)
		switch {
		case len(head) >= 8 && k[0] == tagNumber:
			dst, k = append(dst, part{number: binary.BigEndian.Uint64(head)}), k[1+8:]
		case n > 0 && k[0] == tagBytes && size <= uint64(len(k)-1-n):
			dst, k = append(dst, part{bytes: string(k[1+n:][:size])}), k[1+n:][size:]
		default:
			return nil, errBadKey
		}
	}
	if k != "" {
		return nil, errBadKey
	}
	return dst, nil
}
