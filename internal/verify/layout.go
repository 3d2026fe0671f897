package verify

import (
	"fmt"
	"slices"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/schemas"
)

// layout says what the fields of some rows of a table are. One with no columns is that of alien records, and of removals.
type layout struct {
	number  int
	subject *subject
	columns []column
	// identifying has the column for each of the subject's fields of that name. It is nil if one is lacking.
	identifying []*column
	// table is set on the table's side, and sample by a repair on the topic's.
	table  *schemas.Table
	sample *sample
}

// column is a field that can be compared.
type column struct {
	// member is its place in the row.
	member int
	leaf   *envelope.Leaf
	// Two columns are compared if they have the same thread and class.
	thread  int
	class   string
	reading reading
	// signature is empty if the record has no schema.
	signature string
}

func (c *column) matches(other *column) bool {
	return c.thread == other.thread && c.class == other.class &&
		(c.reading >= asNumber || c.signature == other.signature || c.signature == "" || other.signature == "")
}

func (c *column) name() string {
	if c.leaf.Column != nil {
		return c.leaf.Column.Name
	}
	return c.leaf.Name
}

// columnOf describes a field as it is in one era.
func (s *subject) columnOf(leaf *envelope.Leaf, thread int) column {
	c := column{leaf: leaf, thread: thread, class: classOf(leaf), reading: usualReading(leaf)}
	if how, retyped := s.readings[thread]; retyped && how == widestReading(leaf) {
		c.class, c.reading = fmt.Sprint("any of kind ", how), how
	}
	return c
}

// columnsOf describes a row's members. describe leaves out one by returning false.
func columnsOf(row []value, rowSchema *schema, describe func(field string) (column, bool)) (columns []column) {
	for i := range row {
		name := string(row[i].name)
		if c, known := describe(name); known {
			if own := rowSchema.field(name); own != nil {
				c.signature = own.signature
			}
			c.member = i
			columns = append(columns, c)
		}
	}
	return columns
}

// fitting lists the eras that may have written a row, to judge by its fields' names, and then by their types.
func (s *subject) fitting(row []value, rowSchema *schema) (eras []*era) {
	for _, e := range s.lineage.eras {
		if e.outline != nil && hasFields(row, e.outline) {
			eras = append(eras, e)
		}
	}
	typed := slices.DeleteFunc(slices.Clone(eras), func(e *era) bool {
		return slices.ContainsFunc(e.outline.Row, func(leaf envelope.Leaf) bool {
			own := rowSchema.field(leaf.Name)
			return own == nil || len(own.fields) == 0 && own.signature != signatureOfLeaf(&leaf)
		})
	})
	if len(typed) > 0 {
		return typed
	}
	return eras
}

func hasFields(row []value, outline *envelope.Outline) bool {
	next := outline.Row
	for i := range row {
		if name := string(row[i].name); len(next) > 0 && name == next[0].Name {
			next = next[1:]
		} else if !slices.Contains(outline.Others, name) {
			return false
		}
	}
	return len(next) == 0
}

// agreed describes a field on which all those of some eras that have it agree.
func (s *subject) agreed(eras []*era, field string) (c column, known bool) {
	for _, e := range eras {
		if leaf := e.fields[field]; leaf != nil {
			own := s.columnOf(leaf, s.lineage.threadOf(e, leaf))
			if known && (own.thread != c.thread || classOf(leaf) != classOf(c.leaf)) {
				return c, false
			}
			c, known = own, true
		}
	}
	return c, known
}

// register gives a layout its number. It takes the comparison's lock.
func (c *comparison) register(l *layout) *layout {
	for _, field := range l.subject.identifying {
		i := slices.IndexFunc(l.columns, func(c column) bool { return c.leaf.Name == field })
		if i < 0 {
			l.identifying = nil
			break
		}
		l.identifying = append(l.identifying, &l.columns[i])
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	l.number, c.layouts = len(c.layouts), append(c.layouts, l)
	return l
}
