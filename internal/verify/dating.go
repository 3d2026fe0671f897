package verify

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/binwire/binwire/connector/kafkasink"
	"github.com/binwire/binwire/offsets"
)

// origin is where in the binlog a record comes from, as far as it tells. It is read only where the order of offsets is not enough.
type origin struct {
	known bool
	// gtid and place are names of a transaction, or are empty. stamp is that of place, or 0.
	gtid, place []byte
	stamp       uint64
	source      []value

	// era is that of transaction in lineage, which were the last to be asked about.
	lineage     *lineage
	transaction string
	era         int
}

// readOrigin goes by the record's id, and by the source of an envelope.
func (r *topicReader) readOrigin() *origin {
	o := &r.origin
	if o.known {
		return o
	}
	o.known, o.gtid, o.place, o.stamp = true, o.gtid[:0], o.place[:0], 0
	if transaction, _ := kafkasink.Provenance(r.record); bytes.IndexByte(transaction, '.') >= 0 { // which no GTID has
		o.place = append(o.place, transaction...)
	} else {
		o.gtid = append(o.gtid, transaction...)
	}
	source, err := r.value.find("source")
	if err == nil {
		o.source, err = r.value.members(o.source[:0], &source)
	}
	if err == nil {
		o.readSource(&r.value)
	}
	return o
}

func (o *origin) readSource(d *document) {
	gtid, file, pos := named(o.source, "gtid"), named(o.source, "file"), named(o.source, "pos")
	if gtid != nil && gtid.form != nullForm && len(o.gtid) == 0 {
		o.gtid = append(o.gtid, d.content(gtid)...)
	}
	if file == nil || pos == nil {
		return
	}
	name := d.content(file)
	number, badName := strconv.ParseUint(string(name[bytes.LastIndexByte(name, '.')+1:]), 10, 24)
	offset, badOffset := strconv.ParseUint(literalOf(pos.form, d.content(pos)), 10, 40)
	if badName == nil && badOffset == nil {
		o.place, o.stamp = offsets.AppendFileTransaction(o.place[:0], string(name), offset), number<<40|offset
	}
}

// eraOf numbers the era in which the record was written, or gives -1.
func (r *topicReader) eraOf(s *subject) int {
	o := r.readOrigin()
	transaction := o.gtid
	if len(transaction) == 0 || !s.lineage.byGTID {
		if transaction = o.place; len(transaction) == 0 || !s.lineage.byFile {
			return -1
		}
	}
	if o.lineage != s.lineage || o.transaction != string(transaction) {
		o.lineage, o.transaction = s.lineage, string(transaction)
		o.era = s.lineage.eraAt(o.transaction)
	}
	return o.era
}

// orderOf takes a record's era for its stamp if it has no better. DDL can move a key to another partition, by changing its schema.
func (r *topicReader) orderOf(s *subject) order {
	at := order{timestamp: r.record.Timestamp}
	switch {
	case !s.stamped && !s.roams && (len(s.lineage.eras) == 1 || !r.c.spread):
	case repairedTable(r.record) != nil: // several repairs can have one position
	case s.outline.After != "":
		at.stamp = r.readOrigin().stamp
	default:
		at.stamp = uint64(r.eraOf(s) + 1)
	}
	return at
}

// shelf holds the layouts of a table's rows that have the same schema, and the same fields.
type shelf struct {
	subject *subject
	head    *head
	names   [][]byte
	// eras are those that may have written such rows, and any is the layout on which they agree.
	eras []*era
	any  *layout
	// byEra is set if they do not agree on every field.
	byEra map[*era]*layout
}

type shelfName struct {
	subject *subject
	head    *head
	names   string
}

// shelves has to be emptied when a lineage grows.
type shelves struct {
	all  map[shelfName]*shelf
	last *shelf
}

func (s *shelf) holds(subject *subject, h *head, row []value) bool {
	if s == nil || s.subject != subject || s.head != h || len(s.names) != len(row) {
		return false
	}
	for i, name := range s.names {
		if !bytes.Equal(name, row[i].name) {
			return false
		}
	}
	return true
}

func (r *topicReader) layoutOf(s *subject) (*layout, error) {
	if !r.shelves.last.holds(s, r.value.head, r.row) {
		r.turnToShelf(s)
	}
	on := r.shelves.last
	if on.byEra != nil {
		if number := r.eraOf(s); number >= 0 && slices.Contains(on.eras, s.lineage.eras[number]) {
			e := s.lineage.eras[number]
			if on.byEra[e] == nil {
				on.byEra[e] = r.newLayout(s, []*era{e})
			}
			return on.byEra[e], nil
		}
	}
	if on.any == nil {
		on.any = r.newLayout(s, on.eras)
	}
	return on.any, nil
}

func (r *topicReader) turnToShelf(s *subject) {
	r.scratch = r.scratch[:0]
	for i := range r.row {
		r.scratch = appendSized(r.scratch, r.row[i].name)
	}
	if r.shelves.last = r.shelves.all[shelfName{s, r.value.head, string(r.scratch)}]; r.shelves.last != nil {
		return
	}
	on := &shelf{subject: s, head: r.value.head, eras: s.fitting(r.row, r.rowSchema(s))}
	if on.eras == nil { // it is older than the history, or was written under other settings
		on.eras = s.lineage.eras
	}
	for i := range r.row {
		on.names = append(on.names, bytes.Clone(r.row[i].name))
		if _, agreed := s.agreed(on.eras, string(r.row[i].name)); !agreed && s.hasHad(string(r.row[i].name)) && len(on.eras) > 1 {
			on.byEra = map[*era]*layout{}
		}
	}
	if r.shelves.all == nil {
		r.shelves.all = map[shelfName]*shelf{}
	}
	r.shelves.all[shelfName{s, r.value.head, string(r.scratch)}], r.shelves.last = on, on
}

func (r *topicReader) rowSchema(s *subject) *schema {
	return r.value.head.schema.field(s.outline.After)
}

func (r *topicReader) newLayout(s *subject, eras []*era) *layout {
	columns := columnsOf(r.row, r.rowSchema(s), func(field string) (column, bool) { return s.agreed(eras, field) })
	if len(columns) == 0 {
		return s.blank
	}
	return r.c.register(&layout{subject: s, columns: columns})
}
