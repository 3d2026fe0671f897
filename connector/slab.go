package connector

import (
	"slices"

	"github.com/binwire/binwire/internal/binlog"
)

// slabs is those that one holder keeps from being used again.
type slabs []*binlog.Slab

func (s *slabs) hold(one *binlog.Slab) {
	if n := len(*s); n == 0 || (*s)[n-1] != one && !slices.Contains(*s, one) {
		one.Hold()
		*s = append(*s, one)
	}
}

// size leaves out the first and the last, which are shared with other holders.
func (s slabs) size() int { return (len(s) - 2) * binlog.SlabSize }

// release lets go of all but the last few.
func (s *slabs) release(keep int) {
	gone := len(*s) - keep
	if gone <= 0 {
		return
	}
	for _, one := range (*s)[:gone] {
		one.Release()
	}
	*s = slices.Delete(*s, 0, gone)
}
