package binlog

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// SlabSize is what a slab holds: any event that is not lasting.
const SlabSize = pageSize

// Slab is memory that is used again once all its holders have let go. A stream reads into slabs,
// so rows that have to outlive their block need no copy. Its maker fills it, and any goroutine may release it, or hold it while another holder does.
type Slab struct {
	Bytes   *[SlabSize]byte
	holders atomic.Int32
}

var freeSlabs = sync.Pool{New: func() any { return &Slab{Bytes: new([SlabSize]byte)} }}

// NewSlab returns a slab, which the caller holds.
func NewSlab() *Slab {
	s := freeSlabs.Get().(*Slab) // the pool holds nothing else
	s.Hold()
	return s
}

// Hold keeps the slab's bytes as they are until a matching Release.
func (s *Slab) Hold() { s.holders.Add(1) }

// Release lets go of the slab.
func (s *Slab) Release() {
	if s.holders.Add(-1) == 0 {
		freeSlabs.Put(s)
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
	if e.slab == nil || address(bytes)-address(e.slab.Bytes[:]) >= SlabSize {
		return nil
	}
	return e.slab
}

func address(bytes []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(bytes))) }
