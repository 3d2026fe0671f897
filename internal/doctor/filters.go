package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

const (
	tableIncludeKey    = "table.include.list"
	tableExcludeKey    = "table.exclude.list"
	databaseIncludeKey = "database.include.list"
)

// A name is a database's, a table's or a column's, in its parts.
type name []string

func (n name) String() string { return strings.Join(n, ".") }

// A list is the expressions of one property, and the names that they are for.
type list struct {
	wishes []config.Wish
	names  []name
	// hides says that an expression which matches nothing lets out what it was to keep back.
	hides bool
}

// A miss is an expression that matches nothing.
type miss struct {
	id ID
	// meant are the expressions that should stand in its place, if that can be told.
	meant []string
}

// checkFilters passes over the hidden expressions, which may only lack a grant.
func (d *database) checkFilters(notices connector.Notices, hidden []config.Wish) {
	var databases, tables, columns []name
	for _, id := range d.visible {
		if len(databases) == 0 || databases[len(databases)-1][0] != id.Database {
			databases = append(databases, name{id.Database})
		}
		if d.settings.Filter.Database(id.Database) {
			tables = append(tables, name{id.Database, id.Name})
		}
	}
	for _, table := range d.captured {
		for _, column := range table.Columns {
			columns = append(columns, name{table.ID.Database, table.ID.Name, column.Name})
		}
	}
	unmatched := slices.DeleteFunc(slices.Clone(notices.Filters), func(wish config.Wish) bool { return hasWish(hidden, wish) })
	for _, wishes := range byProperty(d.settings.Wishes()) {
		l := list{wishes: wishes, names: tables}
		if wishes[0].OfDatabase() {
			l.names = databases
		}
		d.checkList(l, func(wish config.Wish) bool { return hasWish(unmatched, wish) })
	}
	d.checkExclusions(list{wishes: d.settings.Filter.Exclusions(), names: tables, hides: true})
	d.checkColumnLists(columns, notices.Masks)
	d.checkSelects(notices.Selects)
	d.filters.note("%d of %s captured", len(d.captured), count(len(d.visible), "visible table"))
	if len(hidden) > 0 || len(d.visible) == 0 && d.grants.has(Fault) {
		d.filters.skip("the tables that the account may not see")
	} else if len(d.captured) == 0 && !d.filters.has(Fault) {
		d.filters.find(d.emptyFinding())
	}
}

// checkExclusions reports only bare names, since it is usual to exclude what does not exist.
func (d *database) checkExclusions(l list) {
	d.checkList(l, func(wish config.Wish) bool { return !l.matches(wish) && len(l.qualified(wish)) > 0 })
}

func (d *database) checkColumnLists(columns []name, unmatchedMasks []config.Wish) {
	if d.reduced || len(columns) == 0 {
		if d.reduced || len(unmatchedMasks)+len(d.settings.Filter.ColumnWishes()) > 0 {
			d.filters.skip("masks and column lists")
		}
		return
	}
	for _, wishes := range byProperty(d.settings.Format.Types.Rules.Wishes()) {
		d.checkList(list{wishes, columns, true}, func(wish config.Wish) bool { return hasWish(unmatchedMasks, wish) })
	}
	for _, wishes := range byProperty(d.settings.Filter.ColumnWishes()) {
		l := list{wishes, columns, strings.Contains(wishes[0].Property, "exclude")}
		d.checkList(l, func(wish config.Wish) bool { return !l.matches(wish) })
	}
}

func (d *database) checkSelects(unmatched []string) {
	if len(unmatched) > 0 {
		d.filters.find(Finding{
			ID: FilterUnmatched, Level: Warning, Property: config.SelectsKey, Subjects: unmatched,
			Message: config.SelectsKey + " lists what is no table that the account can see.",
			Fix:     fix("Write each as db.table, in the server's own case, there and in the key of its query."),
		})
	}
}

func hasWish(wishes []config.Wish, wish config.Wish) bool {
	return slices.ContainsFunc(wishes, func(w config.Wish) bool { return w.Property == wish.Property && w.Expression == wish.Expression })
}

// byProperty relies on each property's expressions standing together.
func byProperty(wishes []config.Wish) (lists [][]config.Wish) {
	for i, wish := range wishes {
		if i == 0 || wishes[i-1].Property != wish.Property {
			lists = append(lists, nil)
		}
		lists[len(lists)-1] = append(lists[len(lists)-1], wish)
	}
	return lists
}

func (l list) matches(wish config.Wish) bool {
	return slices.ContainsFunc(l.names, func(n name) bool { return wish.Matches(n.String()) })
}

// isBare reports whether an expression for tables is a word without a dot, which no db.table can match.
func isBare(wish config.Wish) bool {
	return !wish.OfDatabase() && plainName.MatchString(wish.Expression)
}

// qualified gives an expression that matches only the ends of names their beginnings.
func (l list) qualified(wish config.Wish) (expressions []string) {
	bare := strings.TrimPrefix(wish.Expression, "^")
	if strings.Contains(bare, "|") {
		bare = "(?:" + bare + ")"
	}
	for _, n := range l.names {
		for cut := 1; cut < len(n); cut++ {
			if wish.Matches(n[cut:].String()) {
				expressions = append(expressions, expression(n[:cut].String())+"."+bare)
			}
		}
	}
	return distinct(expressions)
}

func (l list) diagnose(wish config.Wish) miss {
	if meant := l.qualified(wish); len(meant) > 0 || isBare(wish) && !l.hides {
		return miss{FilterBareName, meant}
	}
	m := miss{id: FilterUnmatched}
	if l.hides {
		m.id = MaskUnmatched
	}
	if near := wish.Nearest(mapped(l.names, name.String)); near != "" {
		m.meant = []string{expression(near)}
	}
	return m
}

// checkList makes one finding of each kind. They share one fix, which mends the whole list.
func (d *database) checkList(l list, isUnmatched func(config.Wish) bool) {
	var mended []string
	subjects, changed := map[ID][]string{}, false
	for _, wish := range l.wishes {
		if !isUnmatched(wish) {
			mended = append(mended, wish.Expression)
			continue
		}
		m, subject := miss{id: FilterUnmatched}, wish.Expression
		// Each diagnosis goes through all names, so a list that is wrong throughout is mended in several rounds.
		if diagnosed := len(subjects[FilterBareName]) + len(subjects[FilterUnmatched]) + len(subjects[MaskUnmatched]); diagnosed < 5*maxSubjects {
			m = l.diagnose(wish)
		} else {
			m.meant = []string{wish.Expression}
		}
		switch {
		case slices.Equal(m.meant, []string{wish.Expression}), len(m.meant) == 0 && (l.hides || m.id == FilterBareName):
			mended = append(mended, wish.Expression)
		case len(m.meant) > 0:
			subject += fmt.Sprintf(" (did you mean %s?)", strings.Join(m.meant[:min(len(m.meant), 3)], " or "))
			fallthrough
		default:
			mended, changed = append(mended, m.meant...), true
		}
		subjects[m.id] = append(subjects[m.id], subject)
	}
	for _, id := range []ID{FilterBareName, FilterUnmatched, MaskUnmatched} {
		if len(subjects[id]) == 0 {
			continue
		}
		key := l.wishes[0].Property
		finding := d.listFinding(id, key)
		// An empty include list would capture everything, and a key with a hidden salt would be another key.
		if finding.Subjects = subjects[id]; changed && len(mended) > 0 && !strings.Contains(key, config.Mask) {
			finding.Fix.Steps = []Step{property(ConnectorProperty, key, config.JoinPatterns(mended))}
		}
		d.filters.find(finding)
	}
}

func (d *database) listFinding(id ID, key string) Finding {
	finding := Finding{ID: id, Level: Warning, Property: key}
	switch id {
	case FilterBareName:
		form := "db.table"
		if strings.HasPrefix(key, "column.") {
			form = "db.table.column"
		}
		finding.Level, finding.Message = Fault, key+" is matched against "+form+", so a bare name matches nothing."
		finding.Fix = fix("Write each name as " + form + ".")
	case MaskUnmatched:
		finding.Message = key + " has expressions that match no captured db.table.column, so they hide nothing."
		finding.Fix = fix("Correct them, unless their columns are yet to be made.")
	default:
		finding.Message = key + " has expressions that match nothing that the account can see."
		finding.Fix = fix("Correct or remove them, unless what they name is yet to be made.")
		if len(d.captured) == 0 {
			finding.Level = Fault
		}
	}
	return finding
}

// emptyFinding is for lists that each match something, or are not set.
func (d *database) emptyFinding() Finding {
	finding := Finding{ID: FilterEmpty, Level: Fault, Message: "No table passes the filters, so nothing would be published."}
	lists := d.settings.Filter.TableLists()
	wishes := slices.DeleteFunc(d.settings.Wishes(), func(wish config.Wish) bool { return wish.Property != tableIncludeKey })
	var missing []string
	for _, id := range d.visible {
		if slices.ContainsFunc(wishes, func(wish config.Wish) bool { return wish.Names(id.Database, id.Name) }) {
			missing = append(missing, id.Database)
		}
	}
	switch {
	case len(d.visible) == 0:
		finding.Message, finding.Fix = "The account sees no table, so nothing would be published.", fix("Create the tables, or grant SELECT on their database.")
	case len(missing) > 0 && lists[databaseIncludeKey] != nil:
		finding.Property = databaseIncludeKey
		finding.Fix = fix("A table has to pass both lists, so add the databases of "+tableIncludeKey+":", d.extend(databaseIncludeKey, distinct(missing)))
	default:
		finding.Subjects = mapped(d.visible, schemas.TableID.String)
		finding.Fix = fix("A table has to pass both the list of databases and that of tables. Widen them, for any of these.")
	}
	return finding
}
