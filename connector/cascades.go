package connector

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/schemas"
)

// skipsForeignKeys is set in the flags of a rows event that was made under foreign_key_checks=0, which carries nothing on.
const skipsForeignKeys = 2

// cascades finds the tables whose rows a foreign key may have changed, of which the binlog has only the parent's.
type cascades struct {
	// parents remembers, until a definition changes, what follows from the rows of each table map.
	parents map[*binding]*parent
}

// parent is a table, with the captured ones that its deletes and updates can reach.
type parent struct {
	onDelete, onUpdate []consequence
	// decoder reads the slots that onUpdate depends on. If it is nil, any update counts.
	decoder *rowimage.Decoder
	slots   []int
	row     []schemas.Value
	scratch []byte
	keys    [2][]byte
}

type consequence struct {
	table schemas.TableID
	why   string
}

// cascade marks as diverged the tables to which the server may have carried on a rows event. The binlog cannot tell whether it did.
func (a *assembler) cascade(b *binding, e *binlog.Event, op envelope.Op) {
	c := &a.cascades
	if !a.history.catalog.Cascades() || a.server.LogsCascades || op == envelope.OpCreate || len(e.Body) <= numberSize || e.Body[numberSize]&skipsForeignKeys != 0 {
		return
	}
	p := c.parents[b]
	if p == nil {
		if c.parents == nil || len(c.parents) > maxBindings {
			c.parents = map[*binding]*parent{}
		}
		p = a.newParent(b.tableMap)
		c.parents[b] = p
	}
	reached := p.onDelete
	if op == envelope.OpUpdate {
		if reached = p.onUpdate; len(reached) == 0 || !p.rekeys(e) {
			return
		}
	}
	for _, child := range reached {
		a.relapse(child)
		a.repeatAtCommit(child)
	}
}

// relapse marks a table as diverged, and leaves it the cause that it may have already.
func (a *assembler) relapse(c consequence) {
	if why, marked := a.diverged[c.table.String()]; marked && why != snapshotStopped {
		a.lapses.note(c.table)
	} else {
		a.markDiverged(c.table, c.why)
	}
}

func (a *assembler) newParent(tableMap *rowimage.TableMap) *parent {
	id, p := tableMap.Table, new(parent)
	var referenced []string
	for _, child := range a.history.catalog.Children(id) {
		for _, key := range a.history.catalog.Table(child).ForeignKeys {
			if !key.Cascades || !a.isNamed(key.Parent, id.String()) {
				continue
			}
			const why = "rows of %s %s, which foreign key %s of %s may have carried on without row events"
			if key.OnDelete {
				p.onDelete = a.reach(p.onDelete, child, fmt.Sprintf(why, id, "were deleted", key.Name, child))
			}
			if key.OnUpdate {
				p.onUpdate = a.reach(p.onUpdate, child, fmt.Sprintf(why, id, "had their keys changed", key.Name, child))
				referenced = append(referenced, key.Referenced...)
			}
		}
	}
	uncaptured := func(c consequence) bool { return !a.captures(c.table) }
	p.onDelete, p.onUpdate = slices.DeleteFunc(p.onDelete, uncaptured), slices.DeleteFunc(p.onUpdate, uncaptured)
	if table := a.history.catalog.Table(id); table != nil && len(p.onUpdate) > 0 {
		p.watch(tableMap, table, referenced)
	}
	return p
}

// reach adds a table to those that a change has reached, and then all that depend on it.
func (a *assembler) reach(reached []consequence, table schemas.TableID, why string) []consequence {
	if slices.ContainsFunc(reached, func(c consequence) bool { return c.table == table }) {
		return reached
	}
	reached = append(reached, consequence{table, why})
	for _, child := range a.history.catalog.Children(table) {
		reached = a.reach(reached, child, why)
	}
	return reached
}

// watch takes the table's key for a column that has another name by now.
func (p *parent) watch(tableMap *rowimage.TableMap, table *schemas.Table, referenced []string) {
	var columns []string
	for _, name := range referenced {
		if i := slices.IndexFunc(table.Columns, func(c schemas.Column) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
			columns = append(columns, table.Columns[i].Name)
		} else {
			columns = append(columns, table.Key...)
		}
	}
	if len(columns) == 0 {
		columns = table.Key
	}
	if decoder, err := rowimage.NewKeyDecoder(tableMap, table, columns); err == nil && len(columns) > 0 {
		p.decoder, p.slots, p.row = decoder, slotsOf(table, columns), make([]schemas.Value, len(table.Columns))
	}
}

// rekeys reports whether an update changes a column that a foreign key refers to. In doubt it says yes.
func (p *parent) rekeys(e *binlog.Event) bool {
	if p.decoder == nil {
		return true
	}
	images, rows, err := imagesOf(p.decoder, e, envelope.OpUpdate)
	for i := 0; err == nil && i < 2*rows; i++ {
		p.scratch = p.scratch[:0]
		images, err = p.decoder.Decode(images, p.row, &p.scratch)
		p.keys[i%2] = snapshot.AppendKey(p.keys[i%2][:0], p.row, p.slots)
		if i%2 == 1 && !bytes.Equal(p.keys[0], p.keys[1]) {
			return true
		}
	}
	return err != nil
}
