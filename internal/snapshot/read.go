package snapshot

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/binwire/binwire/internal/binlog/rowimage"
)

const (
	blockBytes = 128 << 10
	// aheadBytes is how far each view may read ahead of the caller. A range is meant to fit.
	aheadBytes = 3 << 20
	rangeBytes = aheadBytes / 2
	// maxSilence is the longest wait for a block.
	maxSilence = 400 * time.Millisecond
)

// Block is rows of one target, in key order. It is valid until the next block.
type Block struct {
	Target int
	// Decoder is the same for all of a target's blocks that have rows, in one pass.
	Decoder *rowimage.ResultDecoder
	// Images holds about 128 KiB of rows, or ends with one large row.
	Images []byte
	// Rows is 0 in a block that only moves Through, has End, or shows that the server is still searching.
	Rows int
	// FirstEnd is the offset in Images at which the first row ends, and LastStart that at which the last begins.
	FirstEnd, LastStart int
	// Through is a key up to which every row has now been yielded or omitted.
	Through Key
	// End says that the target is finished.
	End bool

	// release gives Images back to the view that read them.
	release func()
}

// piece is what one query reads. Its blocks are closed after err is set.
type piece struct {
	*table
	span
	// limit, if not 0, ends a piece that has no through after so many rows.
	limit  int
	blocks chan *Block
	err    error
}

// schedule hands out the pieces in order. Its lock is held until the next piece's start is known.
type schedule struct {
	sync.Mutex
	tables []*table
	after  Key
	pieces chan *piece
}

// Read reads the targets one after another and yields their rows in key order, once per pass.
// Rows whose key is in omit(target) are left out; omit may be nil. The caller may stop at any block.
// The pass is closed afterwards.
func (p *Pass) Read(ctx context.Context, omit func(target int) map[Key]struct{}) iter.Seq2[*Block, error] {
	return func(yield func(*Block, error) bool) {
		defer p.Close()
		defer context.AfterFunc(ctx, p.endLife)()
		pieces := p.start(omit)
		for block, err := range p.collect(pieces) {
			if err == nil {
				err = p.wait(block.Rows)
			}
			if err != nil {
				yield(nil, cmp.Or(ctx.Err(), err))
				return
			}
			if !yield(block, nil) {
				return
			}
			block.release()
		}
	}
}

func (p *Pass) start(omit func(target int) map[Key]struct{}) <-chan *piece {
	s := &schedule{tables: p.readable(func(*table) bool { return true }), pieces: make(chan *piece, aheadBytes/blockBytes*len(p.reader.views))}
	for _, t := range s.tables {
		if omit != nil && !t.whole() {
			t.omit = maps.Clone(omit(t.number)) // the caller stays free to change its own
		}
	}
	p.starting.Lock()
	defer p.starting.Unlock()
	if p.life.Err() == nil {
		for _, view := range p.reader.views {
			w := &worker{Pass: p, view: view, room: semaphore.NewWeighted(aheadBytes)}
			p.workers.Go(func() { w.run(s) })
		}
	}
	return s.pieces
}

// collect yields the pieces' blocks, up to the end of the last table or the first error.
func (p *Pass) collect(pieces <-chan *piece) iter.Seq2[*Block, error] {
	return func(yield func(*Block, error) bool) {
		c := &collector{life: p.life, pieces: pieces, silence: time.NewTimer(maxSilence)}
		defer c.silence.Stop()
		for _, t := range p.readable(func(*table) bool { return true }) {
			for through, end := t.After, false; !end; {
				block, err := c.next()
				if err != nil {
					yield(nil, err)
					return
				}
				if block == nil {
					block = &Block{Target: t.number, Through: through, release: func() {}}
				}
				if through, end = block.Through, block.End; !yield(block, nil) {
					return
				}
			}
		}
	}
}

// collector receives the blocks of one piece after another.
type collector struct {
	life    context.Context
	pieces  <-chan *piece
	current *piece
	silence *time.Timer
}

// next returns the next block, or nil if that takes long.
func (c *collector) next() (*Block, error) {
	c.silence.Reset(maxSilence)
	for c.life.Err() == nil {
		pieces, blocks := c.pieces, (<-chan *Block)(nil)
		if c.current != nil {
			pieces, blocks = nil, c.current.blocks
		}
		select {
		case c.current = <-pieces:
		case block, open := <-blocks:
			if open {
				return block, nil
			}
			if c.current.err != nil && c.life.Err() == nil {
				return nil, c.current.fail()
			}
			c.current = nil
		case <-c.silence.C:
			return nil, nil
		case <-c.life.Done():
		}
	}
	return nil, ErrClosed
}

// fail words a piece's error, and makes it the table's problem unless waiting may cure it.
func (c *piece) fail() error {
	if err := passing(c.err); err != c.err { //nolint:errorlint // whether it was wrapped
		return err
	}
	c.problem = c.explain(c.err)
	return c.problem
}

func send[T any](ctx context.Context, to chan<- *T, value *T) bool {
	select {
	case to <- value:
		return true
	case <-ctx.Done():
		return false
	}
}

// wait keeps to the limit on rows per second.
func (p *Pass) wait(rows int) error {
	if p.reader.pace.WaitN(p.life, rows) != nil {
		return ErrClosed
	}
	return nil
}
