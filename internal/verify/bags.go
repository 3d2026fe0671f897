package verify

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
)

// bags counts the rows of tables that have no key. A count is the same in any order of the records, which may be in any partition.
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
	counts  [2]int64
	entries [2]*entry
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
	if e.traits&removes != 0 {
		v.counts[side]--
	} else {
		v.counts[side]++
	}
	if kept := v.entries[side]; kept == nil || kept.traits&removes > e.traits&removes {
		v.entries[side], b.size = new(entry), b.size+len(item)
		v.entries[side].parse(bytes.Clone(item))
	}
}

// share is some copies of a row that one side has more of than the other. The entry is of the side that has, or that removed them.
type share struct {
	*entry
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
		common := max(min(v.counts[inTable], v.counts[inTopic]), 0)
		for side, count := range v.counts {
			if count -= common; count > 0 {
				surplus[side] = append(surplus[side], share{v.entries[side], count})
			} else if count < 0 {
				lack[side] = append(lack[side], share{v.entries[side], -count})
			}
		}
		if v.entries[inTable] != nil {
			s.layouts[v.entries[inTable].layout].subject.counts.Rows += v.counts[inTable]
		}
	}
	s.cancel(surplus[inTable], surplus[inTopic], true)
	s.cancel(lack[inTable], surplus[inTable], false)
	s.cancel(lack[inTopic], surplus[inTopic], false)
	s.cancel(lack[inTable], lack[inTopic], false)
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

// cancel takes from two lists the rows that agree in the columns that they share.
func (s *settler) cancel(these, those []share, counted bool) {
	for i := range these {
		this := &these[i]
		for len(those) > 0 && those[0].count == 0 {
			those = those[1:]
		}
		for j := 0; j < len(those) && this.count > 0; j++ {
			that := &those[j]
			p := s.pairings.of(s.layouts[this.layout], s.layouts[that.layout])
			if !p.same(this.entry, that.entry) {
				continue
			}
			both := min(this.count, that.count)
			if this.count, that.count = this.count-both, that.count-both; counted {
				p.rows += both
			}
		}
	}
}
