package verify

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/schemas"
)

// censor keeps a repair from publishing again what a topic has from before a column was masked, truncated or left out.
type censor struct {
	// byThread and byName have the leaves of such columns. One that is left out has nil.
	byThread map[int]*envelope.Leaf
	byName   map[string]*envelope.Leaf
	// sample is a row as the connector publishes it now, which shows what the masks look like.
	sample part
}

func (m *mender) censorOf(ctx context.Context, s *subject) (*censor, error) {
	if known := m.censors[s]; known != nil {
		return known, nil
	}
	z, now := &censor{byThread: map[int]*envelope.Leaf{}, byName: map[string]*envelope.Leaf{}}, s.lineage.latest()
	published := slices.Concat(s.outline.Row, s.outline.Key)
	for _, c := range s.table.Columns {
		name := m.values.name(m.Settings.Format.Types.FieldNames.Field(c.Name))
		shows := func(leaf envelope.Leaf) bool { return leaf.Column != nil && leaf.Column.Name == c.Name }
		if !slices.ContainsFunc(published, shows) && !slices.Contains(s.outline.Others, name) && s.fields[name] == nil {
			z.byThread[now.threads[c.Name]], z.byName[name] = nil, nil
		}
	}
	for name, leaf := range s.fields {
		if leaf.Withheld {
			z.byThread[s.lineage.threadOf(now, leaf)], z.byName[name] = leaf, leaf
		}
	}
	records, err := m.encode(ctx, envelope.OpRead, s, envelope.SampleRow(s.table))
	if err == nil {
		z.sample, err = partOf(m.values, records[0].Value, records[0].Headers, s.outline.After) // the outline has shown that there is one
	}
	m.censors[s] = z
	return z, err
}

// leafOf finds what has become of the column in a member of an old row, if it is guarded.
func (z *censor) leafOf(l *layout, row *part, member int) (leaf *envelope.Leaf, guarded bool) {
	if i := slices.IndexFunc(l.columns, func(c column) bool { return c.member == member }); i >= 0 {
		leaf, guarded = z.byThread[l.columns[i].thread]
	} else {
		leaf, guarded = z.byName[string(row.fields[member].name)]
	}
	return leaf, guarded
}

// exposes reports whether a member of an old row has a value that the connector would no longer publish.
func (z *censor) exposes(l *layout, row *part, member int) bool {
	field := &row.fields[member]
	leaf, guarded := z.leafOf(l, row, member)
	if !guarded || field.form == nullForm {
		return false
	}
	if leaf == nil {
		return true
	}
	if limit, err := strconv.Atoi(leaf.Schema.Parameter("truncateLength")); err == nil && !leaf.Computed {
		return isLonger(field.form, row.content(field), leaf.Schema, limit)
	}
	if leaf.Schema.Parameter("masked") == "" && !leaf.Computed { // a truncation that leaves the whole column
		return false
	}
	old, mask := row.content(field), z.sample.content(named(z.sample.fields, leaf.Name))
	return !bytes.Equal(old, mask) && (len(old) != len(mask) || !isHex(old) || !isHex(mask))
}

// isLonger is false for the types that are never cut.
func isLonger(f form, content []byte, s *schemas.Schema, limit int) bool {
	isBytes := s.Type == schemas.ConnectBytes && s.Name == ""
	if _, content = unescaped(f, content, isBytes); isBytes {
		return len(content) > limit
	}
	return s.Type == schemas.ConnectString && utf8.RuneCount(content) > limit
}

func isHex(text []byte) bool { return len(bytes.Trim(text, "0123456789abcdef")) == 0 }

// censored gives an old value with a null, or else a mask, in the place of whatever it exposes.
func (m *mender) censored(ctx context.Context, l *layout, old *relic) ([]byte, error) {
	s := l.subject
	z, err := m.censorOf(ctx, s)
	if err != nil || len(z.byName) == 0 {
		return old.value, err
	}
	row, err := partOf(m.values, old.value, old.valueHeaders, s.outline.After)
	if err != nil {
		return nil, err
	}
	covers := map[string]piece{}
	for i, field := range row.fields {
		if !z.exposes(l, &row, i) {
			continue
		}
		name, cover := string(field.name), piece{bare: []byte("null"), null: true}
		as := row.schema.field(name)
		if leaf, _ := z.leafOf(l, &row, i); leaf != nil && !cover.fits(as) {
			cover = z.sample.pieces()[leaf.Name]
		}
		if !cover.fits(as) || slices.Contains(s.identifying, name) {
			return nil, fmt.Errorf("it would need the field %s, which its record has from before that was masked or left out; delete the topic, and --repair fills a new one", name)
		}
		covers[name] = cover
	}
	return row.graft(covers), nil
}
