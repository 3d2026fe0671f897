package verify

import "slices"

// pairing is how the rows of two layouts are compared.
type pairing struct {
	// pairs numbers the columns that they share: the table's, and then the topic's.
	pairs [][2]int
	// unpaired names the table's other columns.
	unpaired []string
	// rows counts those that were found equal under it.
	rows int64
}

func newPairing(table, topic *layout) *pairing {
	p := new(pairing)
	for i := range table.columns {
		own := &table.columns[i]
		if j := slices.IndexFunc(topic.columns, func(other column) bool { return own.matches(&other) }); j >= 0 {
			p.pairs = append(p.pairs, [2]int{i, j})
		} else {
			p.unpaired = append(p.unpaired, own.name())
		}
	}
	return p
}

// same is false for rows that have no column in common.
func (p *pairing) same(table, topic *entry) bool {
	for _, pair := range p.pairs {
		if table.hash(pair[0]) != topic.hash(pair[1]) {
			return false
		}
	}
	return len(p.pairs) > 0
}

func (p *pairing) differing(l *layout, table, topic *entry) (names []string) {
	for _, pair := range p.pairs {
		if table.hash(pair[0]) != topic.hash(pair[1]) {
			names = append(names, l.columns[pair[0]].name())
		}
	}
	return names
}

// pairings remembers each that is needed.
type pairings struct {
	all  map[[2]*layout]*pairing
	key  [2]*layout
	last *pairing
}

func newPairings() pairings { return pairings{all: map[[2]*layout]*pairing{}} }

func (p *pairings) of(table, topic *layout) *pairing {
	if key := [2]*layout{table, topic}; key != p.key {
		if p.all[key] == nil {
			p.all[key] = newPairing(table, topic)
		}
		p.key, p.last = key, p.all[key]
	}
	return p.last
}
