package connector

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/binwire/binwire/internal/binlog"
)

// TestImagesOutliveTheirTransaction recycles units in any order, while later transactions fill slabs again.
func TestImagesOutliveTheirTransaction(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	var held heldRows
	waiting := []*unit{new(unit)}
	for range 3000 {
		for range random.IntN(6) {
			mark := random.IntN(256)
			rows := segment{row: mark, images: bytes.Repeat([]byte{byte(mark)}, 1+random.IntN(2*binlog.SlabSize)>>random.IntN(12))}
			if len(rows.images) > binlog.SlabSize || random.IntN(2) == 0 {
				held.add(&heldSegment{segment: rows})
				continue
			}
			rows.slab = binlog.NewSlab() // as a stream lends it
			rows.images = append(rows.slab.Bytes[:0], rows.images...)
			held.add(&heldSegment{segment: rows})
			rows.slab.Release()
		}
		for i := range held.segments {
			if random.IntN(4) == 0 {
				waiting = append(waiting, new(unit))
			}
			waiting[len(waiting)-1].add(&held.segments[i].segment)
		}
		held.reset()
		for len(waiting) > 4 {
			i := random.IntN(len(waiting) - 1)
			for _, s := range waiting[i].segments {
				if bytes.Count(s.images, []byte{byte(s.row)}) != len(s.images) {
					t.Fatalf("an image of %d bytes was overwritten while its unit was waiting", len(s.images))
				}
			}
			waiting[i].recycle()
			waiting = append(waiting[:i], waiting[i+1:]...)
		}
	}
}

func TestFewRowsOfALongTransactionKeepFewSlabs(t *testing.T) {
	var held heldRows
	for range 1000 {
		slab := binlog.NewSlab()
		held.add(&heldSegment{segment: segment{images: slab.Bytes[:100], slab: slab}})
		slab.Release()
	}
	if kept := len(held.borrowed) + len(held.copies); kept > 4 {
		t.Errorf("100 KB of rows keep %d slabs", kept)
	}
}
