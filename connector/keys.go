package connector

import (
	"bytes"
	"slices"

	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/internal/snapshot/agenda"
	"github.com/binwire/binwire/schemas"
)

// keyedRow is a row of a segment, with its keys. An image that is absent, or is history, has none.
type keyedRow struct {
	segment       *segment
	index         int
	images        []byte
	before, after imageKey
	rekeyed       bool
}

type imageKey struct {
	key     snapshot.Key
	present bool
}

// keyReader finds the keys of one table version's rows.
type keyReader struct {
	table    *schemas.Table
	tableMap *rowimage.TableMap
	decoder  *rowimage.Decoder
	// key is the slots by which the table is read. watched adds those of the message key, whose change is a delete too.
	key, watched []int

	slots          []schemas.Value
	scratch, bytes []byte
	seen           [2][]byte
}

func (g *gate) readerFor(job *agenda.Job, s *segment) (*keyReader, error) {
	if r := g.readers[job]; r != nil && r.table == s.table && r.tableMap == s.tableMap {
		return r, nil
	}
	key := job.KeyColumns(s.table)
	messageKey, err := s.table.MessageKey(g.types)
	if err != nil {
		return nil, err
	}
	watched := slices.Concat(key, messageKey)
	decoder, err := rowimage.NewKeyDecoder(s.tableMap, s.table, watched)
	if err != nil {
		return nil, err
	}
	g.readers[job] = &keyReader{
		table: s.table, tableMap: s.tableMap, decoder: decoder,
		key: slotsOf(s.table, key), watched: slotsOf(s.table, watched), slots: make([]schemas.Value, len(s.table.Columns)),
	}
	return g.readers[job], nil
}

func slotsOf(table *schemas.Table, columns []string) []int {
	slots := make([]int, len(columns))
	for i, name := range columns {
		slots[i] = table.Slot(name)
	}
	return slots
}

func (r *keyReader) appendRows(rows []keyedRow, s *segment) (_ []keyedRow, err error) {
	rest := s.images
	for index := range s.rows {
		row := keyedRow{segment: s, index: index, images: rest}
		if s.op.HasBefore() {
			row.before, rest, err = r.read(rest, &r.seen[0])
		}
		if s.op.HasAfter() && err == nil {
			row.after, rest, err = r.read(rest, &r.seen[1])
		}
		if err != nil {
			return nil, err
		}
		row.images = row.images[:len(row.images)-len(rest)]
		row.rekeyed = row.before.present && row.after.present && !bytes.Equal(r.seen[0], r.seen[1])
		if index >= s.skip {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (r *keyReader) read(images []byte, watched *[]byte) (_ imageKey, rest []byte, err error) {
	r.scratch = r.scratch[:0]
	if rest, err = r.decoder.Decode(images, r.slots, &r.scratch); err != nil || r.decoder.Versioned() && !r.decoder.Current(r.slots) {
		return imageKey{}, rest, err
	}
	r.bytes, *watched = snapshot.AppendKey(r.bytes[:0], r.slots, r.key), snapshot.AppendKey((*watched)[:0], r.slots, r.watched)
	return imageKey{snapshot.Key(r.bytes), true}, rest, nil
}
