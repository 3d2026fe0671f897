package verify

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
)

// bags counts the rows of tables that have no key. Removing a row that is not there leaves the count at 0, as it does a consumer's.
type bags struct {
	// kin numbers, by layout, those that have the same columns.
	kin []int
	// variants holds each distinct row, by its identity, its layout's kin and its hashes. byIdentity lists the same.
	variants   map[string]*variant
	byIdentity map[identity][]*variant
	size       int
	name       []byte
}

// variant counts one row on each side, and has an entry of it if that side has ever held it.
type variant struct {
	// unmatched counts the removals that found no copy. They may be of one in an older layout.
	counts, unmatched [2]int64
	entries           [2]*entry
	// scattered says that its records are in several partitions, so that a removal may be read before its row.
	scattered bool
}

// The sides of a variant.
const (
	inTable = iota
	inTopic
)

// variantSize is about what one takes beside its entries' bytes.
const variantSize = 400

func newBags(c *comparison) bags {
	b := bags{kin: make([]int, len(c.layouts)), variants: map[string]*variant{}, byIdentity: map[identity][]*variant{}}
	for i, l := range c.layouts {
		if l.subject.matching == byCount {
			b.kin[i] = slices.IndexFunc(c.layouts, func(other *layout) bool {
				return other.subject == l.subject && slices.EqualFunc(l.columns, other.columns, func(a, b column) bool { return a.matches(&b) })
			})
		}
	}
	return b
}

func (b *bags) kinds() int { return len(b.variants) }

func (b *bags) clear() {
	clear(b.variants)
	clear(b.byIdentity)
	b.size = 0
}

func (b *bags) put(e *entry, item []byte) {
	b.name = append(binary.AppendUvarint(append(b.name[:0], item[:16]...), uint64(b.kin[e.layout])), e.hashes...)
	v := b.variants[string(b.name)]
	if v == nil {
		v = new(variant)
		b.variants[string(b.name)], b.byIdentity[e.identity], b.size = v, append(b.byIdentity[e.identity], v), b.size+variantSize
	}
	side := inTable
	if e.traits&ofTopic != 0 {
		side = inTopic
	}
	switch {
	case e.traits&removes == 0:
		v.counts[side]++
	case v.counts[side] > 0:
		v.counts[side]--
	default:
		v.unmatched[side]++
	}
	if kept := v.entries[inTopic]; side == inTopic && kept != nil && kept.partition != e.partition {
		v.scattered = true
	}
	if kept := v.entries[side]; kept == nil || kept.traits&removes > e.traits&removes {
		v.entries[side], b.size = new(entry), b.size+len(item)
		v.entries[side].parse(bytes.Clone(item))
	}
}

// share is some copies of a row that one side has more of than the other. The entry is of the side that has, or that removed them.
type share struct {
	*entry
	of    *variant
	count int64
}

func (s *settler) compareBags() error {
	for variants := range maps.Values(s.bags.byIdentity) {
		if err := s.compareBag(variants); err != nil {
			return err
		}
	}
	return nil
}

// compareBag sets rows of different layouts against each other, once those of the same have been: a row that was inserted before a DDL is deleted after it.
func (s *settler) compareBag(variants []*variant) error {
	var surplus, lack [2][]share // by side: what it holds, and what it has removed without having held it in that layout
	for _, v := range variants {
		if v.scattered {
			early := min(v.counts[inTopic], v.unmatched[inTopic])
			v.counts[inTopic], v.unmatched[inTopic] = v.counts[inTopic]-early, v.unmatched[inTopic]-early
		}
		common := min(v.counts[inTable], v.counts[inTopic])
		for side, e := range v.entries {
			if count := v.counts[side] - common; count > 0 {
				surplus[side] = append(surplus[side], share{e, v, count})
			}
			if v.unmatched[side] > 0 {
				lack[side] = append(lack[side], share{e, v, v.unmatched[side]})
			}
		}
		if e := v.entries[inTable]; e != nil {
			s.layouts[e.layout].subject.counts.Rows += v.counts[inTable] - v.unmatched[inTable]
		}
	}
	s.cancel(lack[inTable], surplus[inTable], false)
	s.cancel(lack[inTopic], surplus[inTopic], false)
	s.cancel(surplus[inTable], surplus[inTopic], true)
	for side, kind := range [...]Kind{inTable: MissingRow, inTopic: ExtraRow} {
		for _, left := range surplus[side] {
			var entries [2]*entry
			if entries[side] = left.entry; left.count == 0 {
				continue
			}
			if err := s.report(kind, left.count, entries[inTable], entries[inTopic]); err != nil {
				return err
			}
		}
	}
	return nil
}

// cancel takes from two lists the rows that agree in the columns that they share. Each of these takes one with which it
// shares the most, since a row that has fewer columns may be the only match of another.
func (s *settler) cancel(these, those []share, counted bool) {
	slices.SortFunc(these, func(a, b share) int { return cmp.Compare(a.layout, b.layout) })
	for i := range these {
		this := &these[i]
		if i == 0 || this.layout != these[i-1].layout {
			shared := func(that share) int { return len(s.pairings.of(s.layouts[this.layout], s.layouts[that.layout]).pairs) }
			slices.SortFunc(those, func(a, b share) int { return cmp.Compare(shared(b), shared(a)) })
		}
		for len(those) > 0 && those[0].count == 0 {
			those = those[1:]
		}
		for j := 0; j < len(those) && this.count > 0; j++ {
			that := &those[j]
			p := s.pairings.of(s.layouts[this.layout], s.layouts[that.layout])
			if this.of == that.of || !p.same(this.entry, that.entry) {
				continue
			}
			both := min(this.count, that.count)
			if this.count, that.count = this.count-both, that.count-both; counted {
				p.rows += both
			}
		}
	}
}
