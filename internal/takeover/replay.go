package takeover

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// Past is what a history records up to some position.
type Past struct {
	Catalog *ddl.Catalog
	// Records counts the definitions and changes of them that are in effect.
	Records int
	last    *entry
	// Damaged says that some record could not be read, so that any table may have missed a change.
	Damaged bool
}

// Last is the position of the last of the Records, on a server.
func (p *Past) Last(server string) offsets.Position {
	last := p.last.at
	last.Server = server
	return last
}

// MeetsLast reports whether a stream from a position would meet the statement of the last of the Records again.
func (p *Past) MeetsLast(from offsets.Position) bool { return !p.last.precedes(from) }

// Replay reads the connector's history up to a position.
func Replay(ctx context.Context, settings *config.Connector, server mysql.Server, position offsets.Position) (*Past, error) {
	r := &replayer{Past: Past{Catalog: ddl.NewCatalog(server.FoldsNames, nil)}, mariaDB: server.MariaDB, seen: map[[sha256.Size]byte]bool{}}
	err := readHistory(ctx, &settings.History, func(text []byte) {
		switch e, whole := parseEntry(text); {
		case e.Source.Server != "" && e.Source.Server != settings.Format.TopicPrefix: // another connector shares the history
		case !whole:
			r.Damaged = true
		case e.precedes(position) && !r.repeats(e):
			if defines := r.apply(e); defines || e.describes {
				r.Records, r.last = r.Records+1, e
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return &r.Past, nil
}

type replayer struct {
	Past
	mariaDB bool
	// serverCharset is what a database gets that names none.
	serverCharset string
	// seen has the statements since the last description.
	seen map[[sha256.Size]byte]bool
}

// repeats tells a statement that Debezium has recorded again, as it does whenever it starts from an offset before it.
func (r *replayer) repeats(e *entry) bool {
	if e.describes {
		clear(r.seen)
		return false
	}
	place := e.at.GTIDs // which outlasts a failover
	if !e.at.ByGTID {
		place = e.at.String()
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", place, e.Database, e.DDL))
	repeated := r.seen[key]
	r.seen[key] = true
	return repeated
}

var setsCharset = regexp.MustCompile(`^SET character_set_server=(\w+)`)

func (r *replayer) apply(e *entry) (defines bool) {
	if e.Ours != nil && e.Ours.Table != nil {
		r.Catalog.Put(schemas.Definition{ID: e.Ours.Table.ID, Table: e.Ours.Table})
		return true
	}
	if set := setsCharset.FindStringSubmatch(e.DDL); set != nil {
		r.serverCharset = set[1]
		return false
	}
	statement := r.parse(e.Database, e.DDL, e.describes)
	for _, definition := range r.Catalog.Apply(statement).Definitions {
		if id := definition.ID; id.Name == "" && !definition.Dropped && definition.Charset == "" && r.serverCharset != "" {
			r.Catalog.Apply(r.parse("", "ALTER DATABASE "+schemas.QuoteName(id.Database)+" CHARSET "+r.serverCharset, false))
		}
	}
	for _, change := range e.Changes {
		r.reconcile(change, statement)
	}
	return statement.Kind == ddl.Definition || len(e.Changes) > 0
}

// parse has to do without the session's settings, which the history lacks.
func (r *replayer) parse(database, text string, shown bool) *ddl.Statement {
	query := ddl.Query{Database: database, Text: []byte(text), MariaDB: r.mariaDB, ExplicitTimestampDefaults: true}
	if shown {
		return ddl.ParseShown(query)
	}
	return ddl.Parse(query)
}

// reconcile lets Debezium's own account of a statement's result stand in where ours differs. That happens when earlier
// records are gone, and when the record has only a part of the statement, or not the database in which it ran.
func (r *replayer) reconcile(change tableChange, statement *ddl.Statement) {
	id, ok := parseID(change.ID)
	if !ok || change.Type == "DROP" || change.Table == nil || len(change.Table.Columns) == 0 {
		return
	}
	if statement.Kind == ddl.Definition && sameNames(r.Catalog.Table(id), change.Table) {
		return
	}
	if previous, renamed := parseID(change.PreviousID); renamed {
		r.Catalog.Put(schemas.Definition{ID: previous, Dropped: true})
	}
	r.Catalog.Put(schemas.Definition{ID: id, Dropped: true})
	if change.Table.Columns[0].HasDefault != nil { // early versions did not describe defaults or labels
		r.Catalog.Apply(r.parse(id.Database, createStatement(id, change.Table), true))
	}
}

func sameNames(ours *schemas.Table, theirs *description) bool {
	return ours != nil && ours.Unknown == "" && slices.EqualFunc(ours.Describe().Columns, theirs.Columns,
		func(a schemas.ColumnDescription, b column) bool { return strings.EqualFold(a.Name, b.Name) })
}
