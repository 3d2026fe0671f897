package connector

import (
	"fmt"
	"testing"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// letterDecoder reads an image of one letter as a key. A capital is a history row.
type letterDecoder struct{}

func (letterDecoder) Decode(images []byte, slots []schemas.Value, _ *[]byte) ([]byte, error) {
	slots[0] = schemas.IntValue(int64(images[0]))
	return images[1:], nil
}

func (letterDecoder) Versioned() bool                  { return true }
func (letterDecoder) Current(row []schemas.Value) bool { return row[0].Bits >= 'a' }

func TestRowsAreReadAndCountedAsPublished(t *testing.T) {
	table := &schemas.Table{Key: []string{"k"}, Columns: []schemas.Column{{Name: "k", Type: schemas.Int}}}
	for _, c := range []struct {
		op         envelope.Op
		images     string
		rows, skip int
		skipped    config.Operations
		// changes spells each as its operation, its row and the events before it.
		changes string
		events  int64
	}{
		{op: envelope.OpCreate, images: "aAb", rows: 3, changes: "c0:0 c2:1 ", events: 2},
		{op: envelope.OpDelete, images: "AB", rows: 2},
		{op: envelope.OpUpdate, images: "aaabaAABbb", rows: 5, changes: "u0:0 u1:1 d2:3 u4:4 ", events: 5},
		{op: envelope.OpUpdate, images: "aaabaAABbb", rows: 5, skip: 2, changes: "d2:3 u4:4 ", events: 5},
		{op: envelope.OpUpdate, images: "aaaAbB", rows: 3, skipped: config.Operations{Update: true}, changes: "u0:0 d1:0 d2:1 ", events: 2},
		{op: envelope.OpUpdate, images: "aAabaa", rows: 3, skipped: config.Operations{Delete: true}, changes: "d0:0 u1:0 u2:2 ", events: 3},
	} {
		reader := newRowReader(&config.Connector{Filter: new(config.Filter), Format: config.Format{Transactions: true, Skipped: c.skipped}})
		s := &segment{op: c.op, table: table, decoder: letterDecoder{}, images: []byte(c.images), rows: c.rows, skip: c.skip}
		changes := ""
		reader.read(s, func(change *envelope.Change) bool {
			changes += fmt.Sprintf("%c%d:%d ", change.Op, change.Row, change.Preceding.Total)
			return true
		})
		if events := reader.events(s); changes != c.changes || events != c.events {
			t.Errorf("%+v: got %q and %d events", c, changes, events)
		}
	}
}
