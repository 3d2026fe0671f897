package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// matching is the way in which a table's rows are found among its records.
type matching uint8

const (
	// byKey takes a key's last record.
	byKey matching = iota
	// byColumns is for records whose keys do not tell rows apart, although some of their columns do.
	byColumns
	// byCount is for a table that may hold the same row twice.
	byCount
)

// docket is what outlasts the attempts at one table.
type docket struct {
	id     schemas.TableID
	report TableReport
	// listed says that its differences are in the listing, and relapses counts the attempts in which it diverged again.
	listed   bool
	relapses int
	// keyless says that some of its records lack the key that it has now. unsteady has the fields that some lack, or have in another type.
	keyless  bool
	unsteady map[string]bool
	// stamped says that its topic may show truncations, so that each record has to be placed in the binlog.
	stamped bool
}

// subject is a table in one comparison.
type subject struct {
	*docket
	lineage  *lineage
	readings map[int]reading
	// table, outline and fields are those of its era when the comparison began.
	table    *schemas.Table
	outline  *envelope.Outline
	fields   map[string]*envelope.Leaf
	matching matching
	// roams says that an update can take a row to another partition.
	roams bool
	// identifying names the fields that make a row's identity, unless that is its key's.
	identifying []string
	// keyNames has, for each field of the key, the names that it has had.
	keyNames [][]string
	// topics are those of its former names, and then its own.
	topics []string
	// prefix begins the text of each identity.
	prefix []byte
	// blank is the layout that has no columns.
	blank *layout
	// sieve is set for a repair, unless identities have changed since it was made.
	sieve sieve
	// truncated is the last truncation that its topic shows, if any.
	truncated *order

	// failure is why nothing can be told, and disturbance why another attempt is needed.
	failure, disturbance error
	// relapse is why it may have changed without row events while it was read.
	relapse string
	counts  Counts
	notes   []string
}

// The disturbances that several steps can meet.
var (
	errAltered  = errors.New("DDL keeps changing it while it is read")
	errRestless = errors.New("the rows that differ keep changing")
)

// sound reports whether its entries can be relied on.
func (s *subject) sound() bool { return s.failure == nil && s.disturbance == nil }

func (s *subject) fail(cause error)    { s.failure = cmp.Or(s.failure, cause) }
func (s *subject) disturb(cause error) { s.disturbance = cmp.Or(s.disturbance, cause) }

// scheme is the same for two subjects that give rows the same identities.
func (s *subject) scheme() string {
	return fmt.Sprint(s.matching, s.identifying, s.keyNames, s.readings)
}

// trace works out, from a connector's state, how to read the table's records.
func (s *subject) trace(c *check, state *offsets.State, h history) error {
	versions := h.ancestry(s.id)
	if len(versions) == 0 || versions[len(versions)-1].Table == nil {
		return errGone
	}
	if s.table = versions[len(versions)-1].Table; s.table.Unknown != "" {
		return fmt.Errorf("the connector does not know its definition, since %s; it reads that at the table's next change", s.table.Unknown)
	}
	if slices.ContainsFunc(state.Jobs, func(job offsets.Job) bool { return job.Table == s.id }) {
		return errors.New("its snapshot is still running; verify it once the status shows that to be done")
	}
	err := c.obstacle(s.id)
	if err == nil {
		s.outline, err = c.outline(s.table)
	}
	if err != nil {
		return err
	}
	s.lineage, s.fields = newLineage(state.Checkpoint), fieldsOf(s.outline)
	for _, version := range versions {
		s.lineage.extend(version, c.outline)
	}
	s.readings, s.prefix = s.lineage.readings(), appendSized(appendSized(nil, s.id.Database), s.id.Name)
	err = s.chooseMatching()
	s.roams = s.matching == byColumns || slices.ContainsFunc(c.Settings.Format.Transforms, func(t config.Transform) bool {
		_, routes := t.Options.(*config.PartitionRouting)
		return routes
	})
	return err
}

var errGone = errors.New("it has been dropped or renamed")

func (s *subject) chooseMatching() error {
	hasKey, hasBefore, own := len(s.outline.Key) > 0 && !s.keyless, s.outline.Before != "", s.fieldsOfOwnKey()
	switch {
	case hasKey && (s.keyIsUnique() || !hasBefore || own == nil):
		s.traceKey()
	case !hasBefore:
		return errors.New("its records have no key, and a transform drops the row as it was, so a replay cannot tell which row an update or a delete is of")
	case own != nil && !slices.ContainsFunc(own, func(field string) bool { return s.unsteady[field] }):
		s.matching, s.identifying = byColumns, own
	default:
		s.matching = byCount
		for _, leaf := range s.outline.Row {
			if s.isSteady(leaf.Name) {
				s.identifying = append(s.identifying, leaf.Name)
			}
		}
		if s.identifying == nil {
			return errors.New("it has no key, and DDL has changed every one of its columns since its first records")
		}
	}
	return nil
}

// keyIsUnique goes by the columns in the record's key. One that is made of unknown columns is taken to be.
func (s *subject) keyIsUnique() bool {
	var columns []string
	for _, leaf := range s.outline.Key {
		if leaf.Column == nil {
			return true
		}
		columns = append(columns, leaf.Column.Name)
	}
	covered := func(key []string) bool {
		return len(key) > 0 && !slices.ContainsFunc(key, func(name string) bool { return !slices.Contains(columns, name) })
	}
	return covered(s.table.Key) || slices.ContainsFunc(s.table.Indexes, func(index schemas.Index) bool { return index.Unique && covered(index.Columns) })
}

// fieldsOfOwnKey is nil unless the row shows the whole of the table's key.
func (s *subject) fieldsOfOwnKey() (fields []string) {
	for _, name := range s.table.Key {
		i := slices.IndexFunc(s.outline.Row, func(leaf envelope.Leaf) bool { return isPlain(&leaf) && leaf.Column.Name == name })
		if i < 0 {
			return nil
		}
		fields = append(fields, s.outline.Row[i].Name)
	}
	return fields
}

func (s *subject) traceKey() {
	for _, leaf := range s.outline.Key {
		names := []string{leaf.Name}
		for _, e := range s.lineage.eras {
			for i := 0; leaf.Column != nil && e.outline != nil && i < len(e.outline.Key); i++ {
				old := &e.outline.Key[i]
				if old.Column != nil && e.threads[old.Column.Name] == s.lineage.latest().threads[leaf.Column.Name] && !slices.Contains(names, old.Name) {
					names = append(names, old.Name)
				}
			}
		}
		s.keyNames = append(s.keyNames, names)
	}
}

// isSteady reports whether every era has a field, for the same column and in the same type.
func (s *subject) isSteady(field string) bool {
	_, agreed := s.agreed(s.lineage.eras, field)
	return agreed && !s.unsteady[field] && !slices.ContainsFunc(s.lineage.eras, func(e *era) bool { return e.outline != nil && e.fields[field] == nil })
}

// checkIdentities has another attempt made if the rows of some layout have no identity, or one that cannot be compared.
func (s *subject) checkIdentities(layouts []*layout) {
	for _, field := range s.identifying {
		var first *column
		for _, l := range layouts {
			if l.subject != s || l == s.blank {
				continue
			}
			i := slices.IndexFunc(l.columns, func(c column) bool { return c.leaf.Name == field })
			if i >= 0 && (first == nil || first.matches(&l.columns[i])) {
				first = cmp.Or(first, &l.columns[i])
				continue
			}
			s.unsteady[field] = true
			s.disturb(errors.New("DDL keeps changing the columns by which its rows are told apart"))
		}
	}
}
