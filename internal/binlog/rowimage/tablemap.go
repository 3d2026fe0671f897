package rowimage

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/binwire/binwire/schemas"
)

const (
	tableIDSize = 6
	flagsSize   = 2
)

// TableID returns the number by which a table map, and the rows events after it, refer to a table.
func TableID(body []byte) (uint64, bool) {
	if len(body) < tableIDSize {
		return 0, false
	}
	return littleEndian(word(body), tableIDSize), true
}

// TableMap is a table map event. Its columns are interpreted only by NewDecoder, so that a type
// which this package does not know is no obstacle in a table that is not captured.
type TableMap struct {
	Table schemas.TableID

	types    []byte // one per column
	metadata []byte // up to two bytes per column, depending on its type
	nullable []byte // a bitmap
	optional []byte // what binlog_row_metadata adds
}

// ParseTableMap reads the body of a table map event. The result does not refer to body.
func ParseTableMap(body []byte) (*TableMap, error) {
	r := reader{rest: bytes.Clone(body)}
	r.take(tableIDSize + flagsSize)
	var m TableMap
	for _, name := range []*string{&m.Table.Database, &m.Table.Name} {
		*name = string(r.counted())
		r.take(1) // the terminating zero
	}
	m.types = r.counted()
	m.metadata = r.counted()
	m.nullable = r.take(uint64(bitmapSize(len(m.types))))
	m.optional = r.rest
	if r.failed {
		return nil, fmt.Errorf("read a table map: %w", errCutShort)
	}
	if len(m.types) == 0 {
		return nil, errors.New("read a table map: the event is damaged: it has no columns")
	}
	return &m, nil
}

// storedColumns returns what the map says of each column, given that they are those of t.
func (m *TableMap) storedColumns(t *schemas.Table) ([]storedColumn, error) {
	columns := make([]storedColumn, len(m.types))
	metadata := reader{rest: m.metadata}
	for i := range columns {
		var err error
		if columns[i], err = readStoredColumn(storedType(m.types[i]), &metadata); err != nil {
			return nil, columnError(t, i, err)
		}
		columns[i].nullable = m.nullable[i/8]>>(i%8)&1 != 0
	}
	if metadata.failed || len(metadata.rest) > 0 || !readOptional(m.optional, columns) {
		return nil, fmt.Errorf("table %s: its table map is damaged: the metadata does not fit the columns", t.ID)
	}
	return columns, nil
}

func columnError(t *schemas.Table, column int, err error) error {
	return fmt.Errorf("table %s, column %s: %w", t.ID, t.Columns[column].Name, err)
}
