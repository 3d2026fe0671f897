package verify

import (
	"encoding/binary"
	"errors"
	"hash/maphash"
	"slices"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/schemas"
)

// What a record can be beside a row, a removal and an alien.
var (
	errTruncation = errors.New("it is a truncation")
	errNoKey      = errors.New("it has no key")
)

// seeds are chosen anew for each verification, so a difference that a digest hides in one is found by the next.
type seeds [2]maphash.Seed

func newSeeds() seeds { return seeds{maphash.MakeSeed(), maphash.MakeSeed()} }

// side is the table or the topic.
type side interface {
	// layoutOf describes the row that its digester has in hand.
	layoutOf(*subject) (*layout, error)
	// add completes the digester's entry, and keeps it.
	add(*subject, *layout)
}

// digester turns records into entries.
type digester struct {
	seeds      *seeds
	key, value document
	// image is the row in hand, and row its members.
	image    value
	row      []value
	keyParts []value
	entry    entry
	// items holds the entries that have yet to go to the ledger.
	items                      []byte
	identityText, scratch, one []byte
}

// keep puts the entry among the items.
func (d *digester) keep() {
	d.one = d.entry.append(d.one[:0])
	d.items = appendSized(d.items, d.one)
}

// digest reads the record that the documents hold. unreadable is the error with which its value was opened.
func (d *digester) digest(s *subject, to side, unreadable error) error {
	if s.matching == byKey {
		return d.digestByKey(s, to, unreadable)
	}
	if unreadable != nil || d.value.null() {
		return unreadable
	}
	had, err := d.digestImage(s, to, s.outline.Before, removes)
	if err != nil {
		return err
	}
	has, err := d.digestImage(s, to, s.outline.After, 0)
	if err == nil && !had && !has {
		return errTruncation
	}
	return err
}

func (d *digester) digestByKey(s *subject, to side, unreadable error) error {
	if d.key.null() {
		return d.explainKeyless(s, unreadable)
	}
	if err := d.identifyKey(s); err != nil || !s.sieve.passes(d.entry.identity) {
		return err
	}
	e, l := &d.entry, s.blank
	e.traits, e.hashes = 0, e.hashes[:0]
	present, err := false, unreadable
	if err == nil {
		present, err = d.readImage(s.outline.After)
	}
	switch {
	case errors.Is(err, errAlien): // which differs from any row, unless a later record takes its place
	case err != nil:
		return err
	case !present || d.isDeleted(s.outline):
		e.traits, e.label = removes, e.label[:0]
	default:
		if l, err = to.layoutOf(s); err != nil {
			return err
		}
		d.hashRow(l)
	}
	to.add(s, l)
	return nil
}

func (d *digester) explainKeyless(s *subject, unreadable error) error {
	if unreadable != nil || d.value.null() {
		return unreadable
	}
	for _, name := range []string{s.outline.After, s.outline.Before} {
		if present, err := d.readImage(name); err != nil {
			return err
		} else if present {
			return errNoKey
		}
		if s.outline.Before == "" {
			break
		}
	}
	return errTruncation
}

func (d *digester) digestImage(s *subject, to side, name string, what traits) (present bool, err error) {
	if present, err = d.readImage(name); !present {
		return false, err
	}
	l, err := to.layoutOf(s)
	switch {
	case err != nil:
		return true, err
	case len(l.columns) == 0:
		return true, errAlien
	case l.identifying == nil: // which is found out, and has the attempt made again
		return true, nil
	}
	text := append(d.identityText[:0], s.prefix...)
	for _, c := range l.identifying {
		text = d.appendContent(text, &d.value, &d.row[c.member], c.reading, c.leaf.Schema)
	}
	if d.identify(text); s.sieve.passes(d.entry.identity) {
		d.entry.traits = what
		d.hashRow(l)
		d.labelRow(s, l)
		to.add(s, l)
	}
	return true, nil
}

// readImage takes in hand the row in the value's field of that name, unless that is null.
func (d *digester) readImage(name string) (present bool, err error) {
	if d.value.null() {
		return false, nil
	}
	if d.image, err = d.value.find(name); err != nil || d.image.form == nullForm {
		return false, err
	}
	d.row, err = d.value.members(d.row[:0], &d.image)
	return err == nil, err
}

func (d *digester) isDeleted(outline *envelope.Outline) bool {
	if outline.Deleted.Path == nil {
		return false
	}
	mark := named(d.row, outline.Deleted.Path[0])
	return mark != nil && string(d.value.content(mark)) == outline.Deleted.Text
}

func (d *digester) hashRow(l *layout) {
	hashes, seed := d.entry.hashes[:0], d.seeds[0]
	for i := range l.columns {
		c := &l.columns[i]
		var hash uint32 // that of null
		if v := &d.row[c.member]; v.form != nullForm {
			content := d.value.content(v)
			if c.reading != asWritten {
				content = canonical(&d.scratch, c.reading, v.form, content, c.leaf.Schema)
			}
			hash = max(uint32(maphash.Bytes(seed, content)), 1)
		}
		hashes = binary.LittleEndian.AppendUint32(hashes, hash)
	}
	d.entry.hashes = hashes
}

func (d *digester) appendContent(dst []byte, from *document, v *value, how reading, s *schemas.Schema) []byte {
	if v.form == nullForm {
		return append(dst, 0)
	}
	content := from.content(v)
	if how != asWritten {
		content = canonical(&d.scratch, how, v.form, content, s)
	}
	return appendSized(append(dst, 1), content)
}

func (d *digester) identify(text []byte) {
	d.identityText, d.entry.identity = text, identity{maphash.Bytes(d.seeds[0], text), maphash.Bytes(d.seeds[1], text)}
}

// identifyKey goes by the key's values, so that a change of its schema, or of its fields' names or order, leaves it the same.
func (d *digester) identifyKey(s *subject) (err error) {
	if d.key.root.form != structForm {
		d.keyParts = append(d.keyParts[:0], d.key.root)
	} else if d.keyParts, err = d.key.members(d.keyParts[:0], &d.key.root); err != nil {
		return err
	}
	for _, constant := range s.outline.Names {
		if constant.InKey {
			d.keyParts = slices.DeleteFunc(d.keyParts, func(v value) bool { return string(v.name) == constant.Path[0] })
		}
	}
	text, label := append(d.identityText[:0], s.prefix...), d.entry.label[:0]
	if d.arrangeKey(s) {
		for i := range d.keyParts {
			leaf := &s.outline.Key[i]
			text = d.appendContent(text, &d.key, &d.keyParts[i], usualReading(leaf), leaf.Schema)
			label = appendLabel(label, leaf.Name, &d.key, &d.keyParts[i], leaf.Withheld, longestKeyPart)
		}
	} else {
		text, label = d.appendOtherKey(s, append(text, 2), label)
	}
	d.entry.label = label
	d.identify(text)
	return nil
}

// arrangeKey puts the key's parts in the order of the present key's, and reports whether they are those.
func (d *digester) arrangeKey(s *subject) bool {
	parts := d.keyParts
	if len(parts) != len(s.keyNames) {
		return false
	}
	for i, names := range s.keyNames {
		if string(parts[i].name) == names[0] {
			continue
		}
		if j := slices.IndexFunc(parts[i:], func(v value) bool { return slices.Contains(names, string(v.name)) }); j >= 0 {
			parts[i], parts[i+j] = parts[i+j], parts[i]
		} else if s.hasHad(string(parts[i].name)) { // any other name is taken for one that the history has lost
			return false
		}
	}
	return true
}

// hasHad reports whether any known era has a field of that name.
func (s *subject) hasHad(field string) bool {
	return slices.ContainsFunc(s.lineage.eras, func(e *era) bool { return e.fields[field] != nil })
}

// appendOtherKey is for a key of other columns than the table's is now, which no row has.
func (d *digester) appendOtherKey(s *subject, text, label []byte) (_, _ []byte) {
	for i := range d.keyParts {
		part := &d.keyParts[i]
		leaf := s.fields[string(part.name)]
		text = d.appendContent(appendSized(text, part.name), &d.key, part, asWritten, nil)
		label = appendLabel(label, string(part.name), &d.key, part, leaf == nil || leaf.Withheld, longestKeyPart)
	}
	return text, label
}
