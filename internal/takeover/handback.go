package takeover

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// ErrOvertaken is wrapped when the history has a record from beyond the definitions that were to be appended.
var ErrOvertaken = errors.New("Debezium has read further than this connector") //nolint:staticcheck // It is a name.

// Present is what Debezium has to know in order to go on from a position.
type Present struct {
	At            offsets.Checkpoint
	ServerCharset string
	// Definitions are those of databases and known tables, each database before its tables.
	Definitions []schemas.Definition
}

// Append adds records to the connector's history that replace all of its earlier ones. It can be repeated.
func Append(ctx context.Context, settings *config.Connector, present Present) error {
	databases, last, err := survey(ctx, settings)
	if err != nil {
		return err
	}
	// Debezium applies records in the order of the log, so these would undo its own later ones.
	if here := present.At.Position; last != nil && !last.precedes(here) {
		if last.at.Server = here.Server; last.at.Reached(here) {
			return fmt.Errorf("%w: its history reaches %s, and the connector is at %s; if Debezium is not running, resume the connector here "+
				"until it has passed that, or after a reset of the binlog give it a new %s", ErrOvertaken, last.at, here, config.HistoryTopicKey)
		}
	}
	records := restate(settings, present, databases)
	texts := make([][]byte, len(records))
	for i := range records {
		if texts[i], err = json.Marshal(records[i]); err != nil {
			return err
		}
	}
	return appendHistory(ctx, &settings.History, texts)
}

// survey finds the databases that the history speaks of, and its last record.
func survey(ctx context.Context, settings *config.Connector) (databases map[string]bool, last *entry, err error) {
	databases = map[string]bool{}
	err = readHistory(ctx, &settings.History, func(text []byte) {
		if e, whole := parseEntry(text); whole && e.Source.Server == settings.Format.TopicPrefix {
			databases[e.Database], last = true, e
		}
	})
	delete(databases, "")
	return databases, last, err
}

// restate drops every database and describes the present ones anew, as a snapshot of Debezium's does.
func restate(settings *config.Connector, present Present, databases map[string]bool) []record {
	present.At.Partial = nil
	blank := record{Source: partition{settings.Format.TopicPrefix}, Position: present.At.ConnectOffset(), Millis: time.Now().UnixMilli()}
	// Before 2.0, whose properties have other names, Debezium may prefer a description to the DDL, and lose its labels and defaults.
	_, early := settings.OldNames["database.server.name"]
	var records []record
	add := func(database, text string, table *schemas.Table, changes ...tableChange) {
		r := blank
		r.Database, r.DDL, r.Ours = database, text, &ownPart{table}
		if !early {
			r.Changes = changes
		}
		records = append(records, r)
	}
	add("", "SET character_set_server="+statedCharset(present.ServerCharset), nil)
	for _, d := range present.Definitions {
		databases[d.ID.Database] = true
	}
	for _, name := range slices.Sorted(maps.Keys(databases)) {
		add(name, "DROP DATABASE IF EXISTS "+schemas.QuoteName(name), nil)
	}
	for _, d := range present.Definitions {
		switch {
		case d.Table != nil:
			change := describe(d.Table, settings.Format.Types.Comments)
			add(d.ID.Database, createStatement(d.ID, withAllLabels(change.Table, d.Table)), d.Table, change)
		case d.Charset != "":
			add(d.ID.Database, "CREATE DATABASE "+schemas.QuoteName(d.ID.Database)+" CHARSET "+statedCharset(d.Charset), nil)
		}
	}
	return records
}

// describe leaves out comments unless they are published, since Debezium puts any that it finds into its schemas.
func describe(table *schemas.Table, comments bool) tableChange {
	kept := func(comment *string) *string {
		if !comments {
			return nil
		}
		return comment
	}
	created, worded := ddl.Describe(table), table.Describe()
	described := &description{Charset: worded.DefaultCharsetName, Key: worded.PrimaryKeyColumnNames}
	for _, c := range worded.Columns {
		described.Columns = append(described.Columns, column{
			Name: c.Name, JDBCType: c.JDBCType, TypeName: c.TypeName, TypeExpression: c.TypeExpression, Charset: c.CharsetName,
			Length: c.Length, Scale: c.Scale, Position: c.Position, Optional: c.Optional, AutoIncremented: c.AutoIncremented, Generated: c.Generated,
			Comment: kept(c.Comment), HasDefault: new(c.Optional || c.DefaultValueExpression != nil), Default: c.DefaultValueExpression, Labels: c.EnumValues,
		})
	}
	return tableChange{Type: created.Kind, ID: created.ID, Table: described, Comment: kept(worded.Comment)}
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `'`, `''`)

// withAllLabels adds those that Debezium does not describe, and that a statement cannot do without.
func withAllLabels(described *description, table *schemas.Table) *description {
	whole := *described
	whole.Columns = slices.Clone(described.Columns)
	for _, c := range table.Columns {
		if len(c.Labels) == 0 || len(c.Declaration().Labels) > 0 {
			continue
		}
		bare := &whole.Columns[slices.IndexFunc(whole.Columns, func(other column) bool { return other.Name == c.Name })]
		for _, label := range c.Labels {
			bare.Labels = append(bare.Labels, "'"+labelEscaper.Replace(label)+"'")
		}
	}
	return &whole
}
