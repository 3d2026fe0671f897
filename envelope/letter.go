package envelope

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/binwire/binwire/schemas"
)

// letter tells of a change that cannot be published. Its values are those of the database, before any handling mode.
type letter struct {
	Cause  string         `json:"cause"`
	Op     string         `json:"op"`
	Source letterSource   `json:"source"`
	Key    []string       `json:"key,omitempty"`
	Before map[string]any `json:"before,omitempty"`
	After  map[string]any `json:"after,omitempty"`
	// Withheld names the masked, truncated and excluded columns, and TooLarge the values that did not fit.
	Withheld []string `json:"withheld,omitempty"`
	TooLarge []string `json:"too_large,omitempty"`
}

type letterSource struct {
	Database string `json:"db,omitempty"`
	Table    string `json:"table,omitempty"`
	File     string `json:"file"`
	Pos      uint64 `json:"pos"`
	Row      int    `json:"row"`
	GTID     string `json:"gtid,omitempty"`
	Millis   int64  `json:"ts_ms"`
}

// cell is a value that a letter could hold.
type cell struct {
	image  map[string]any
	path   string
	column *schemas.Column
	value  *schemas.Value
}

var letterOps = map[Op]Role{OpSchema: RoleDDL, OpBegin: RoleBegin, OpEnd: RoleEnd, OpHeartbeat: RoleHeartbeat, OpNotification: RoleNotification}

// DeadLetter returns a JSON object that tells of a change, and of why it cannot be published. Each value
// is there whole or not at all: the largest are left out, and named, where it would exceed maxBytes.
func (f *Format) DeadLetter(c *Change, cause error, maxBytes int) ([]byte, error) {
	s := c.Source
	l := letter{
		Cause: cause.Error(), Op: string(cmp.Or(letterOps[c.Op], Role(rune(c.Op)))),
		Source: letterSource{File: s.File, Pos: s.Pos, Row: c.Row, Millis: s.Micros / 1000},
	}
	if s.HasGTID {
		l.Source.GTID = string(s.Transaction)
	}
	var cells []cell
	if c.Op == OpSchema {
		l.Source.Database, l.Source.Table = c.Schema.Database, c.Schema.Table
	} else if c.Table != nil {
		l.Source.Database, l.Source.Table, l.Key = c.Table.ID.Database, c.Table.ID.Name, f.keyOf(c.Table)
		cells = f.cellsOf(c, &l)
	}
	// A value takes the place of its name in this list, so no more than its own text is added.
	for _, each := range cells {
		l.TooLarge = append(l.TooLarge, each.path)
	}
	bare, err := json.Marshal(l)
	if err != nil {
		return nil, fmt.Errorf("write a dead letter: %w", err)
	}
	l.TooLarge = nil
	room := maxBytes - len(bare) - len(`"before":{},"after":{},`)
	for _, each := range cells {
		if text := each.text(room); text == nil {
			l.TooLarge = append(l.TooLarge, each.path)
		} else {
			each.image[each.column.Name], room = json.RawMessage(text), room-len(text)
		}
	}
	return json.Marshal(l)
}

// cellsOf lists the values that may be shown, the smallest first.
func (f *Format) cellsOf(c *Change, l *letter) []cell {
	var cells []cell
	l.Before, l.After = map[string]any{}, map[string]any{}
	for i := range c.Table.Columns {
		switch column := &c.Table.Columns[i]; {
		case column.Hidden:
		case f.withholds(c.Table, column.Name):
			l.Withheld = append(l.Withheld, column.Name)
		default:
			if c.Before != nil {
				cells = append(cells, cell{l.Before, "before." + column.Name, column, &c.Before[i]})
			}
			if c.After != nil {
				cells = append(cells, cell{l.After, "after." + column.Name, column, &c.After[i]})
			}
		}
	}
	slices.SortStableFunc(cells, func(a, b cell) int { return a.size() - b.size() })
	return cells
}

func (c cell) size() int {
	if c.value.Kind == schemas.KindText || c.value.Kind == schemas.KindBytes {
		return len(c.value.Bytes)
	}
	return 0
}

// text returns the value as a JSON string or null, or nil if that takes more than room. No number is left to a reader's floats.
func (c cell) text(room int) []byte {
	if c.size() > room {
		return nil
	}
	var value any
	switch c.value.Kind {
	case schemas.KindNull:
	case schemas.KindText:
		value = string(c.value.Bytes)
	case schemas.KindBytes:
		value = "0x" + hex.EncodeToString(c.value.Bytes)
	default:
		value = describeValue(c.column, c.value)
	}
	if text, err := json.Marshal(value); err == nil && len(text) <= room {
		return text
	}
	return nil
}
