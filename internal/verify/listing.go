package verify

import (
	"cmp"
	"encoding/json"
	"slices"
)

// pageBlocks is the blocks that make a page.
const pageBlocks = 4

// listing holds the differences that have been found.
type listing struct {
	spool spool
	pile  pile
}

func (l *listing) add(d *Difference) error {
	item, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return l.pile.add(&l.spool, item)
}

// page sorts its own differences. They are found in the order of their digests.
func (l *listing) page(number int) (Page, error) {
	page := Page{Differences: []Difference{}}
	if number > l.pile.blocks() {
		return page, nil
	}
	if (number+1)*pageBlocks < l.pile.blocks() {
		page.Next = number + 1
	}
	err := l.pile.each(&l.spool, number*pageBlocks, (number+1)*pageBlocks, new([]byte), func(item []byte) error {
		page.Differences = append(page.Differences, Difference{})
		return json.Unmarshal(item, &page.Differences[len(page.Differences)-1])
	})
	slices.SortFunc(page.Differences, func(a, b Difference) int {
		return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(len(a.Key), len(b.Key)), cmp.Compare(a.Key, b.Key))
	})
	return page, err
}
