package rowimage

import (
	"bytes"
	"fmt"

	"github.com/binwire/binwire/schemas"
)

const (
	tableIDSize = 6
	flagsSize   = 2
	// maxColumns is four times the servers' own limit.
	maxColumns = 16384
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
	// MariaDB says whose layout the optional metadata has. The caller sets it before any other use.
	MariaDB bool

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
	if len(m.types) == 0 || len(m.types) > maxColumns {
		return nil, fmt.Errorf("read a table map: the event is damaged: it has %d columns", len(m.types))
	}
	return &m, nil
}

// description is all that a table map says of its table.
type description struct {
	mariaDB bool
	columns []storedColumn
	// key lists the primary key's columns by their places.
	key []int
	// signsYears says that the server is known to count YEAR among the types with a sign.
	signsYears bool
}

// describe interprets the map. It takes from t the names for errors, and what a map cannot say.
func (m *TableMap) describe(t *schemas.Table) (*description, error) {
	d := &description{columns: make([]storedColumn, len(m.types)), mariaDB: m.MariaDB, signsYears: m.MariaDB}
	metadata := reader{rest: m.metadata}
	for i := range d.columns {
		var err error
		if d.columns[i], err = readStoredColumn(storedType(m.types[i]), &metadata); err != nil {
			return nil, columnError(t, i, err)
		}
		d.columns[i].nullable = isSet(m.nullable, i)
		if d.columns[i].isOldTemporal() && m.MariaDB && i < len(t.Columns) {
			d.columns[i].addOldFraction(t.Columns[i].Scale)
		}
	}
	if metadata.failed || len(metadata.rest) > 0 || !d.readOptional(m.optional) {
		return nil, fmt.Errorf("table %s: its table map is damaged: the metadata does not fit the columns", t.ID)
	}
	return d, nil
}

func columnError(t *schemas.Table, column int, err error) error {
	if column >= len(t.Columns) {
		return fmt.Errorf("table %s, column number %d: %w", t.ID, column+1, err)
	}
	return fmt.Errorf("table %s, column %s: %w", t.ID, t.Columns[column].Name, err)
}
