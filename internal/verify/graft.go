package verify

import (
	"context"
	"maps"
	"slices"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/kafka"
)

// piece is a value that is taken out of its document. A published value cannot be turned back into a column's, because of
// masks and transforms, so a repair moves the topic's rows from record to record as they are.
type piece struct {
	bare   []byte
	null   bool
	schema *schema
}

func (p piece) fits(as *schema) bool {
	switch {
	case as == nil:
		return true
	case p.null:
		return as.optional
	}
	return p.schema == nil || p.schema.signature == as.signature
}

// part is a struct in a document.
type part struct {
	*document
	at     value
	schema *schema
	fields []value
}

// partOf reads the struct in the named field of a value, or the value itself for no name.
func partOf(n notation, data []byte, headers []kafka.Header, name string) (p part, err error) {
	p.document = &document{notation: n}
	if err := p.open(data, headers); err != nil {
		return p, err
	}
	if p.at, err = p.find(name); err != nil {
		return p, err
	}
	if p.fields, err = p.members(nil, &p.at); err == nil {
		p.schema = p.head.schema.field(name)
	}
	return p, err
}

func (p *part) pieces() map[string]piece {
	pieces := make(map[string]piece, len(p.fields))
	for _, field := range p.fields {
		name := string(field.name)
		pieces[name] = piece{p.data[field.bare:field.end], field.form == nullForm, p.schema.field(name)}
	}
	return pieces
}

// graft returns the whole document, with those of some pieces that fit in the place of the struct's fields of their names.
func (p *part) graft(pieces map[string]piece) []byte {
	out, done := make([]byte, 0, 2*len(p.data)), 0
	for _, field := range p.fields {
		as := p.schema.field(string(field.name))
		if given, has := pieces[string(field.name)]; has && given.fits(as) {
			out, done = p.notation.write(append(out, p.data[done:field.start]...), given, as), field.end
		}
	}
	return append(out, p.data[done:]...)
}

// withOldRow gives an update the topic's row as its before. In a column that the topic's row lacks, or has
// from before it was masked, the table's value stays.
func (m *mender) withOldRow(ctx context.Context, update *envelope.Record, f *finding, old *relic) ([]byte, error) {
	s := f.subject
	z, err := m.censorOf(ctx, s)
	if err != nil {
		return nil, err
	}
	oldRow, err := partOf(m.values, old.value, old.valueHeaders, s.outline.After)
	if err != nil {
		return nil, err
	}
	before, err := partOf(m.values, update.Value, update.Headers, s.outline.Before)
	if err != nil {
		return nil, err
	}
	table, topic := m.layouts[f.table.layout], m.layouts[f.topic.layout]
	oldPieces, pieces := oldRow.pieces(), map[string]piece{}
	for _, pair := range m.pairs.of(table, topic).pairs {
		now, then := table.columns[pair[0]].leaf, &topic.columns[pair[1]]
		if classOf(now) == classOf(then.leaf) && !z.exposes(topic, &oldRow, then.member) {
			pieces[now.Name] = oldPieces[then.leaf.Name]
		}
	}
	return before.graft(pieces), nil
}

// asDeleted gives the value of an old record's delete, in that record's own schema, with what the delete of a sample
// row tells of the change. For a record that cannot be made one, it gives a tombstone.
func (m *mender) asDeleted(o *envelope.Outline, deleted *envelope.Record, old *relic) ([]byte, error) {
	template := document{notation: m.values}
	if err := template.open(deleted.Value, deleted.Headers); err != nil || template.null() {
		return deleted.Value, err
	}
	if old.value == nil {
		return nil, nil
	}
	value, err := old.value, error(nil)
	if o.Deleted.Path != nil {
		value, err = m.regraft(value, old, deleted, o.After, func(pieces, own map[string]piece) bool {
			maps.DeleteFunc(pieces, func(name string, _ piece) bool { return !slices.Contains(o.Others, name) })
			_, shows := own[o.Deleted.Path[0]]
			return shows
		})
	}
	if o.After != "" && value != nil {
		value, err = m.regraft(value, old, deleted, "", func(pieces, own map[string]piece) bool {
			if o.Deleted.Path != nil {
				delete(pieces, o.After)
			} else if o.Before != "" {
				pieces[o.Before] = own[o.After]
			}
			return true
		})
	}
	deleted.Headers = withHeaders(deleted.Headers, old.valueHeaders)
	return value, err
}

// regraft gives one struct of an old value the pieces that choose leaves of a delete's. It gives nil if choose says no.
func (m *mender) regraft(value []byte, old *relic, deleted *envelope.Record, name string, choose func(pieces, own map[string]piece) bool) ([]byte, error) {
	own, err := partOf(m.values, value, old.valueHeaders, name)
	if err != nil {
		return nil, err
	}
	donor, err := partOf(m.values, deleted.Value, deleted.Headers, name)
	pieces := donor.pieces()
	if err != nil || !choose(pieces, own.pieces()) {
		return nil, err
	}
	return own.graft(pieces), nil
}
