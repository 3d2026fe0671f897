package binlog

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// SlabSize is what the usual slab holds. One for a single large event holds a multiple of it, up to largestSlab.
const SlabSize, largestSlab = pageSize, 16 * pageSize

// Slab is memory that is used again once all its holders have let go. A stream reads into slabs,
// so rows that have to outlive their block need no copy. Its maker fills it, and any goroutine may release it, or hold it while another holder does.
type Slab struct {
	Bytes   []byte
	holders atomic.Int32
}

// freeSlabs has a pool for each multiple of SlabSize.
var freeSlabs [largestSlab/SlabSize + 1]sync.Pool

// NewSlab returns a slab of the usual size, which the caller holds.
func NewSlab() *Slab { return slabFor(SlabSize) }

func slabFor(size int) *Slab {
	multiple := (size + SlabSize - 1) / SlabSize
	s, pooled := freeSlabs[multiple].Get().(*Slab)
	if !pooled {
		s = &Slab{Bytes: make([]byte, multiple*SlabSize)}
	}
	s.Hold()
	return s
}

// Hold keeps the slab's bytes as they are until a matching Release.
func (s *Slab) Hold() { s.holders.Add(1) }

// Release lets go of the slab.
func (s *Slab) Release() {
	if s.holders.Add(-1) == 0 {
		freeSlabs[len(s.Bytes)/SlabSize].Put(s)
	}
}

// renew gives a holder a slab to fill in place of s, which is s itself if nobody else holds it.
func (s *Slab) renew() *Slab {
	if s.holders.Load() == 1 {
		return s
	}
	s.Release()
	return NewSlab()
}

// SlabOf returns the slab that keeps some bytes of the event's body valid, or nil if they are elsewhere, as inflated ones are.
func (e *Event) SlabOf(bytes []byte) *Slab {
	if e.slab == nil || address(bytes)-address(e.slab.Bytes) >= uintptr(len(e.slab.Bytes)) {
		return nil
	}
	return e.slab
}

func address(bytes []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(bytes))) }
