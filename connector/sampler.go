package connector

import (
	"bytes"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

const (
	// A sampled row's columns share imageBytes, but each has room for between shortestValue and longestValue bytes.
	imageBytes, shortestValue, longestValue = 32 << 10, 96, 1 << 10
	// sampledTables bounds the table versions whose columns a sampler remembers.
	sampledTables = 256
)

// TailChange is a change as the live tail shows it: as the table has it, before any transform, and without what the topic hides.
type TailChange struct {
	Op       string       `json:"op"`
	Table    string       `json:"table"`
	Time     time.Time    `json:"time"`
	Position string       `json:"position"`
	Columns  []TailColumn `json:"columns"`
}

// TailColumn is one column of a TailChange.
type TailColumn struct {
	Name string `json:"name"`
	Key  bool   `json:"key,omitempty"`
	// Before and After are text, so that no reader rounds a number. They are nil for NULL, and where the change has no such row.
	Before *string `json:"before"`
	After  *string `json:"after"`
	// Changed is for an update. It goes by the whole value, also where Cut says that only its start is here.
	Changed bool `json:"changed,omitempty"`
	Cut     bool `json:"cut,omitempty"`
	// Masked says that a transform masks the column, so nothing is told of it.
	Masked bool `json:"masked,omitempty"`
}

// size is about the memory that c takes.
func (c *TailChange) size() int {
	size := eventSize
	for _, column := range c.Columns {
		size += fieldSize
		for _, text := range []*string{column.Before, column.After} {
			if text != nil {
				size += len(*text)
			}
		}
	}
	return size
}

// sampler makes TailChanges. One goroutine at a time may use it.
type sampler struct {
	typer  *typer
	tables map[*schemas.Table][]sampledColumn
}

type sampledColumn struct {
	typedColumn
	key, masked bool
}

func newSampler(settings *config.Connector) *sampler {
	return &sampler{typer: newTyper(settings, slog.New(slog.DiscardHandler)), tables: map[*schemas.Table][]sampledColumn{}}
}

func (s *sampler) show(c *envelope.Change) *TailChange {
	shown := &TailChange{
		Op: c.Op.String(), Table: c.Table.ID.String(), Time: time.UnixMicro(c.Source.Micros).UTC(),
		Position: fmt.Sprintf("%s:%d", c.Source.File, c.Source.Pos), Columns: []TailColumn{},
	}
	if c.Before == nil && c.After == nil {
		return shown
	}
	columns := s.columnsOf(c.Table)
	room := min(max(imageBytes/max(len(columns), 1), shortestValue), longestValue)
	shown.Columns = make([]TailColumn, len(columns))
	for i := range columns {
		shown.Columns[i] = s.showColumn(&columns[i], c, room)
	}
	return shown
}

// columnsOf has none for a table whose masks cannot be applied. Nor can its rows be published.
func (s *sampler) columnsOf(table *schemas.Table) []sampledColumn {
	columns, known := s.tables[table]
	if known {
		return columns
	}
	if len(s.tables) == sampledTables {
		clear(s.tables)
		clear(s.typer.tables)
	}
	typed, _ := s.typer.columnsOf(table)
	format, topic := &s.typer.settings.Format, s.typer.format.Topic(table.ID)
	for _, column := range typed {
		if masked, dropped := format.Hides(topic, format.Types.FieldNames.Field(column.Name)); !dropped {
			columns = append(columns, sampledColumn{column, slices.Contains(table.Key, column.Name), masked})
		}
	}
	s.tables[table] = columns
	return columns
}

func (s *sampler) showColumn(column *sampledColumn, c *envelope.Change, room int) TailColumn {
	shown := TailColumn{Name: column.Name, Key: column.key, Masked: column.masked}
	if column.masked {
		return shown
	}
	var beforeCut, afterCut bool
	shown.Before, beforeCut = s.text(&column.typedColumn, c.Before, room)
	shown.After, afterCut = s.text(&column.typedColumn, c.After, room)
	shown.Cut = beforeCut || afterCut
	switch {
	case c.Op != envelope.OpUpdate:
	case shown.Before == nil || shown.After == nil:
		shown.Changed = shown.Before != shown.After
	case shown.Cut && column.conceal == nil:
		shown.Changed = !bytes.Equal(c.Before[column.slot].Bytes, c.After[column.slot].Bytes)
	default:
		shown.Changed = *shown.Before != *shown.After
	}
	return shown
}

// text copies no more of a value than it shows.
func (s *sampler) text(column *typedColumn, row []schemas.Value, room int) (_ *string, cut bool) {
	if row == nil {
		return nil, false
	}
	v := row[column.slot]
	if column.conceal != nil {
		if s.typer.conceal(column.conceal, &v) != nil {
			return nil, false
		}
		v = s.typer.concealed.Value
	}
	if v.Kind == schemas.KindNull {
		return nil, false
	}
	if v.Kind == schemas.KindBytes {
		room /= 2 // in hex
	}
	if cut = (v.Kind == schemas.KindText || v.Kind == schemas.KindBytes) && len(v.Bytes) > room; cut {
		v.Bytes = v.Bytes[:room]
	}
	text := envelope.Field{Type: column.Type, Value: goValue(column.Column, &v)}.String()
	if cut {
		text = strings.ToValidUTF8(text, "")
	}
	return &text, cut
}
