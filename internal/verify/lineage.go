package verify

import (
	"slices"
	"sort"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// history holds the stored versions of each name, in order.
type history map[schemas.TableID][]*offsets.Version

func newHistory(versions []offsets.Version) history {
	h := history{}
	for i := range versions {
		h[versions[i].ID] = append(h[versions[i].ID], &versions[i])
	}
	return h
}

// ancestry gives a table's versions, beginning with those under its former names. A name that
// was in use before it, or has been since, has a topic that is not this table's alone.
func (h history) ancestry(id schemas.TableID) []*offsets.Version {
	own := h[id]
	if len(own) == 0 {
		return nil
	}
	former := h[own[0].FormerName]
	if own[0].FormerName.Name == "" || slices.ContainsFunc(former, func(v *offsets.Version) bool { return v.Number > own[0].Number && !v.Dropped }) {
		return own
	}
	return slices.Concat(h.ancestry(own[0].FormerName), own)
}

// era is one version of a table.
type era struct {
	table *schemas.Table
	// began is nil for a version that held when the history began. Otherwise it tells whether a transaction is certainly of this era or a later one.
	began func(transaction string) bool
	// threads numbers the columns, by name. A column keeps its number through every change of its name and type.
	threads map[string]int
	// outline is nil if the connector's settings would not publish this version as they do the present one. fields has its row's.
	outline *envelope.Outline
	fields  map[string]*envelope.Leaf
}

// threadOf is the same for all fields of one name whose column is not known.
func (l *lineage) threadOf(e *era, leaf *envelope.Leaf) int {
	if leaf.Column != nil {
		return e.threads[leaf.Column.Name]
	}
	if l.unplaced[leaf.Name] == 0 {
		l.threads++
		l.unplaced[leaf.Name] = l.threads
	}
	return l.unplaced[leaf.Name]
}

// lineage is the versions through which a table has gone.
type lineage struct {
	eras     []*era
	threads  int
	unplaced map[string]int
	// byGTID and byFile say which names of transactions can be compared with the start of every era.
	byGTID, byFile bool
	server         string
}

func newLineage(checkpoint *offsets.Checkpoint) *lineage {
	server, first := checkpoint.Position.Server, checkpoint.History.Since.Server
	return &lineage{unplaced: map[string]int{}, byGTID: true, byFile: first == server, server: server}
}

func (l *lineage) latest() *era { return l.eras[len(l.eras)-1] }

// extend passes over a version that has no known columns, after which they are matched by name.
func (l *lineage) extend(version *offsets.Version, outline func(*schemas.Table) (*envelope.Outline, error)) {
	table := version.Table
	if table == nil || table.Unknown != "" {
		return
	}
	e := &era{table: table, threads: map[string]int{}}
	if since := version.Since; since != nil && len(l.eras) > 0 {
		e.began, l.byGTID, l.byFile = since.Ahead(), l.byGTID && since.ByGTID, l.byFile && since.Server == l.server
	}
	for i := range table.Columns {
		name := table.Columns[i].Name
		former, renamed := version.FormerColumns[name]
		if !renamed {
			former = name
		}
		if len(l.eras) > 0 {
			e.threads[name] = l.latest().threads[former]
		}
		if e.threads[name] == 0 {
			l.threads++
			e.threads[name] = l.threads
		}
	}
	if found, err := outline(table); err == nil {
		e.outline, e.fields = found, fieldsOf(found)
	}
	l.eras = append(l.eras, e)
}

func fieldsOf(outline *envelope.Outline) map[string]*envelope.Leaf {
	fields := make(map[string]*envelope.Leaf, len(outline.Row))
	for i := range outline.Row {
		fields[outline.Row[i].Name] = &outline.Row[i]
	}
	return fields
}

// eraAt numbers the era of a transaction.
func (l *lineage) eraAt(transaction string) int {
	return sort.Search(len(l.eras)-1, func(i int) bool { began := l.eras[i+1].began; return began != nil && !began(transaction) })
}

// readings chooses, for each thread whose type has changed, a reading under which all of its types can be compared, if there is one.
func (l *lineage) readings() map[int]reading {
	first, retyped, unlike := map[int]*envelope.Leaf{}, map[int]reading{}, map[int]bool{}
	for _, e := range l.eras {
		for _, leaf := range e.fields {
			thread := l.threadOf(e, leaf)
			if first[thread] == nil {
				first[thread] = leaf
			}
			if unlike[thread] = unlike[thread] || widestReading(leaf) != widestReading(first[thread]); classOf(leaf) != classOf(first[thread]) {
				retyped[thread] = widestReading(leaf)
			}
		}
	}
	for thread, how := range retyped {
		if unlike[thread] || how < asNumber {
			delete(retyped, thread)
		}
	}
	return retyped
}
