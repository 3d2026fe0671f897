package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/schemas"
)

// buffer has room for a block, and for an ordinary row that crosses its end.
type buffer [blockBytes + blockBytes/8]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// decoders are made from a table's first answer, which tells how the server sends its fields.
type decoders struct {
	fields      []rowimage.ResultField
	values, key *rowimage.ResultDecoder
	err         error
}

func (t *table) planDecoders(types []byte) error {
	fields, err := withTypes(t.fields, types)
	if err != nil {
		return err
	}
	d := &t.decoders
	t.planned.Do(func() {
		d.fields = fields
		if d.values, d.err = rowimage.NewResultDecoder(t.Table, fields); d.err == nil {
			d.key, d.err = rowimage.NewResultKeyDecoder(t.Table, fields, t.key)
		}
	})
	if !slices.EqualFunc(fields, d.fields, rowimage.ResultField.SentLike) {
		return errors.New("the types of its fields changed between two queries")
	}
	return d.err
}

func withTypes(fields []rowimage.ResultField, types []byte) ([]rowimage.ResultField, error) {
	if len(fields) != len(types) {
		return nil, fmt.Errorf("the server answered with %d fields in place of %d", len(types), len(fields))
	}
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Type = types[i]
	}
	return fields, nil
}

// keyReader finds the keys of rows.
type keyReader struct {
	decoder      *rowimage.ResultDecoder
	columns      []int
	slots        []schemas.Value
	scratch, key []byte
}

func newKeyReader(t *table, decoder *rowimage.ResultDecoder) *keyReader {
	return &keyReader{decoder: decoder, columns: t.key, slots: make([]schemas.Value, len(t.Table.Columns))}
}

// read returns a row's key, which is valid until the next call.
func (k *keyReader) read(row []byte) ([]byte, error) {
	k.scratch = k.scratch[:0]
	_, err := k.decoder.Decode(row, k.slots, &k.scratch)
	k.key = AppendKey(k.key[:0], k.slots, k.columns)
	return k.key, err
}

// scan cuts one piece's rows into blocks.
type scan struct {
	worker *worker
	piece  *piece
	keys   *keyReader
	// jsonTypes says that the query asks for the types in documents, and ambiguous that a row needed them.
	jsonTypes, ambiguous bool
	// rows and bytes count what was read, omitted or not.
	rows, bytes int

	buffer *buffer
	block  *Block
	// through is the key of the last row of the blocks that were sent.
	through Key
}

// readRows reads an answer. A second one has the same rows, being of the same view, so it goes on where the first ended.
func (s *scan) readRows(result *mysql.Rows) error {
	c := s.piece
	if err := c.planDecoders(result.Types); err != nil {
		return err
	}
	if s.block == nil {
		s.keys = newKeyReader(c.table, c.decoders.key)
		s.newBlock()
	}
	hasJSON := slices.ContainsFunc(c.fields, func(f rowimage.ResultField) bool { return c.Table.Columns[f.Column].Type == schemas.JSON })
	for seen := 0; ; seen++ {
		images, more, err := result.Append(s.block.Images)
		if err != nil {
			return err
		}
		if !more {
			return s.finish()
		}
		if seen < s.rows {
			continue
		}
		if hasJSON && !s.ambiguous && c.decoders.values.NeedsJSONTypes(images[len(s.block.Images):]) {
			if s.ambiguous = true; !s.jsonTypes {
				return errNeedsJSONTypes
			}
		}
		if err := s.add(images); err != nil {
			return err
		}
	}
}

func (s *scan) newBlock() {
	s.buffer = buffers.Get().(*buffer)
	s.block = &Block{Target: s.piece.number, Decoder: s.piece.decoders.values, Images: s.buffer[:0]}
}

// add takes the block's images with one more row.
func (s *scan) add(images []byte) error {
	b := s.block
	row := images[len(b.Images):]
	s.rows++
	s.bytes += len(row)
	full := len(images) >= blockBytes || s.rows%s.worker.reader.blockRows == 0
	omitted := false
	if !s.piece.whole() && (full || len(s.piece.omit) > 0 || s.rows == s.piece.limit) {
		key, err := s.keys.read(row)
		if err != nil {
			return err
		}
		_, omitted = s.piece.omit[Key(key)]
	}
	if !omitted {
		b.Images, b.FirstEnd, b.LastStart, b.Rows = images, cmp.Or(b.FirstEnd, len(images)), len(b.Images), b.Rows+1
	}
	if !full {
		return nil
	}
	b.Through = Key(s.keys.key)
	s.through = b.Through
	err := s.send()
	s.newBlock()
	return err
}

// finish sends the last block, and sizes the next range by the rows of this one.
func (s *scan) finish() error {
	c, b := s.piece, s.block
	if c.limit > 0 && s.rows == c.limit {
		c.through = Key(s.keys.key)
	}
	if c.through == "" && b.Rows > 0 && !c.whole() {
		key, err := s.keys.read(b.Images[b.LastStart:])
		if err != nil {
			return err
		}
		s.through = Key(key)
	}
	b.Through, b.End = cmp.Or(c.through, s.through, c.after), c.through == ""
	c.jsonTypes.Store(s.ambiguous)
	c.rangeRows.Store(int64(min(1+rangeBytes*(s.rows+1)/(s.bytes+1), s.worker.reader.options.RangeRows)))
	return s.send()
}

// send waits for room, and passes the block on.
func (s *scan) send() error {
	w, buffer := s.worker, s.buffer
	size := int64(min(cap(s.block.Images), aheadBytes))
	s.block.release = func() {
		buffers.Put(buffer)
		w.room.Release(size)
	}
	if w.room.Acquire(w.life, size) != nil || !send(w.life, s.piece.blocks, s.block) {
		return ErrClosed
	}
	return nil
}
