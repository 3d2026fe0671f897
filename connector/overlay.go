package connector

import (
	"bytes"
	"maps"
	"slices"

	"github.com/binwire/binwire/internal/snapshot"
)

const (
	// overlayBudget bounds what a pass remembers. One that would need more is given up.
	overlayBudget = 16 << 20
	// keySize is about what a changed key takes beside its bytes.
	keySize = 64
)

// overlay is what the stream has shown of a table since a pass began. The views may or may
// not hold those changes, so their rows are left out, and the overlay's stand in for them.
type overlay struct {
	changed map[snapshot.Key]struct{}
	// rows holds the last image of each changed key that still has a row. It is nil for a table that is
	// not gated, since the stream has then published that image itself, and for one that is read whole.
	rows map[snapshot.Key]segment
	// size is shared by the overlays of a pass.
	size *int
}

func newOverlay(keepsRows bool, size *int) *overlay {
	o := &overlay{changed: map[snapshot.Key]struct{}{}, size: size}
	if keepsRows {
		o.rows = map[snapshot.Key]segment{}
	}
	return o
}

var readFate = []fate{asRead}

func (o *overlay) note(row *keyedRow, f fate) {
	if *o.size > overlayBudget {
		return
	}
	if f&beforeAbove != 0 {
		o.forget(row.before.key)
	}
	if f&afterAbove == 0 {
		return
	}
	o.forget(row.after.key)
	if s := row.segment; o.rows != nil {
		*o.size += segmentSize + len(row.images)
		o.rows[row.after.key] = segment{op: s.op, table: s.table, decoder: s.decoder, images: bytes.Clone(row.images), lasting: true, rows: 1, fates: readFate}
	}
}

// forget notes that neither the views' row of a key stands, nor the one that was noted before.
func (o *overlay) forget(key snapshot.Key) {
	if _, known := o.changed[key]; !known {
		*o.size += keySize + len(key)
		o.changed[key] = struct{}{}
	} else if old, kept := o.rows[key]; kept {
		*o.size -= segmentSize + len(old.images)
		delete(o.rows, key)
	}
}

func (o *overlay) keys() []snapshot.Key { return slices.Sorted(maps.Keys(o.rows)) }

// take removes rows, to be published.
func (o *overlay) take(keys []snapshot.Key) []segment {
	rows := make([]segment, len(keys))
	for i, key := range keys {
		rows[i] = o.rows[key]
		delete(o.rows, key)
	}
	return rows
}
