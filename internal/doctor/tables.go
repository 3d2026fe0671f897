package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// The first versions with invisible columns.
const invisibleSince, mariaDBInvisibleSince = 80023, 100303

func (d *database) checkTables(cascades map[string][]string) {
	if len(d.captured) == 0 {
		d.tables.skip("no table is captured")
	} else if d.reduced {
		d.tables.skip("keys and topics: %s", refusedKeys(d.Problems))
	} else {
		d.checkKeys()
		d.checkTopics()
		d.checkFormat()
	}
	d.checkCascades(cascades)
	if err := d.start.CheckGuardrail(); err != nil {
		const key = "guardrail.collections.max"
		finding := fromError(TableLimit, key, err)
		finding.Fix.Steps = []Step{property(ConnectorProperty, key, strconv.Itoa(len(d.visible)))}
		d.tables.find(finding)
	}
}

func (d *database) checkKeys() {
	keyless := slices.DeleteFunc(slices.Clone(d.captured), func(table *schemas.Table) bool {
		key, err := table.MessageKey(d.settings.Format.Types)
		return table.Unknown != "" || d.failed(d.tables, "keys", err) || len(key) > 0 || d.settings.Filter.Signals(table.ID.Database, table.ID.Name)
	})
	if len(keyless) > 0 {
		d.tables.find(Finding{
			ID: TableKeyless, Level: Warning, Subjects: namesOf(keyless),
			Message: "Some tables have no key, so their events have none: a consumer cannot tell which row changed, and a compacted topic refuses them. " +
				"Their snapshot cannot resume, and needs LOCK TABLES while they are being written.",
			Fix: fix("Name the columns that identify a row in message.key.columns, or add a primary key, which rebuilds the table:",
				mapped(keyless[:min(len(keyless), maxSubjects)], d.addKey)...),
		})
	}
}

// addKey prefers an invisible column, which leaves SELECT * and an INSERT without a list of columns as they are.
func (d *database) addKey(table *schemas.Table) Step {
	alter, name := "ALTER TABLE "+table.ID.Quoted()+" ADD ", "row_id"
	for _, column := range table.Columns {
		if column.Declaration().Automatic && column.Type != schemas.Timestamp && column.Type != schemas.DateTime { // a table has only one AUTO_INCREMENT
			return sql(alter + "PRIMARY KEY (" + schemas.QuoteName(column.Name) + ")")
		}
	}
	for slices.ContainsFunc(table.Columns, func(c schemas.Column) bool { return strings.EqualFold(c.Name, name) }) {
		name += "_"
	}
	column := schemas.QuoteName(name) + " BIGINT NOT NULL AUTO_INCREMENT"
	if d.mariaDB && d.version >= mariaDBInvisibleSince || !d.mariaDB && d.version >= invisibleSince {
		column += " INVISIBLE"
	}
	return sql(alter + "COLUMN " + column + " PRIMARY KEY")
}

// checkTopics gives one finding for all tables whose topics are taken. Of two that share one, the first may stay.
func (d *database) checkTopics() {
	var first error
	var clashing []string
	kept := map[string]bool{}
	for _, table := range d.captured {
		err, topic := d.start.CheckTopic(table.ID), d.start.Topic(table.ID)
		if err == nil {
			continue
		}
		if first == nil {
			first = err
		}
		if kept[topic] || d.settings.Format.Reserved(topic) != "" {
			clashing = append(clashing, table.ID.String())
		}
		kept[topic] = true
	}
	if first == nil {
		return
	}
	finding := fromError(TableTopic, tableExcludeKey, first)
	if finding.Subjects = clashing; d.settings.Filter.TableLists()[tableIncludeKey] == nil {
		finding.Fix.Steps = []Step{d.extend(tableExcludeKey, clashing)}
	} else {
		finding.Property, finding.Fix.Advice = tableIncludeKey, "Take these out of "+tableIncludeKey+", and give them a connector with another topic.prefix."
	}
	d.tables.find(finding)
}

// checkFormat encodes a made-up row of each table. Whether a transform fails depends on real values, so a chain is
// left out, and with it the converters that it leads to.
func (d *database) checkFormat() {
	settings := d.settings.Format
	if len(settings.Transforms) > 0 {
		settings.Transforms, settings.Key, settings.Value, settings.Header = nil, config.Converter{}, config.Converter{}, nil
		d.tables.note("the transforms are not tried")
	}
	format := newFormat(settings, d.settings.Filter)
	var first error
	var refused []string
	for _, table := range d.captured {
		if table.Unknown != "" {
			continue
		}
		change := &envelope.Change{Op: envelope.OpRead, Table: table, After: envelope.SampleRow(table), Source: &envelope.Source{Thread: envelope.NoThread}}
		if _, _, err := encodeOffline(format, change); err != nil {
			// The outer error describes the made-up row.
			first, refused = cmp.Or(first, fmt.Errorf("no row of %s can be published: %w", table.ID, cmp.Or(errors.Unwrap(err), err))), append(refused, table.ID.String())
		}
	}
	if first != nil {
		finding := fromError(TableFormat, "", first)
		finding.Subjects = refused
		d.tables.find(finding)
	}
}

func (d *database) checkCascades(cascades map[string][]string) {
	if d.variables["innodb_native_foreign_keys"] == "OFF" { // MySQL 9.6 cascades above the engine, and logs the rows
		return
	}
	var subjects []string
	var steps []Step
	for _, table := range d.captured {
		keys := cascades[table.ID.String()]
		if len(keys) == 0 {
			continue
		}
		if subjects = append(subjects, table.ID.String()+" ("+strings.Join(keys, ", ")+")"); len(subjects) <= maxSubjects {
			steps = append(steps, d.restrict(table.ID, keys)...)
		}
	}
	if len(subjects) > 0 {
		d.tables.find(Finding{
			ID: TableCascade, Level: Warning, Subjects: subjects,
			Message: "Foreign keys cascade into captured tables. The server changes those rows without logging them, so their topics keep rows that are gone.",
			Fix: fix("Run binwire verify --repair now and then. Or have the application change the child rows itself, and only then make the keys refuse what they now cascade:",
				steps...),
		})
	}
}

// foreignKey finds a key's name and its definition, less its actions, in SHOW CREATE TABLE. It admits only quoted names.
var foreignKey = regexp.MustCompile(`\n  CONSTRAINT (` + quotedName + `) (FOREIGN KEY ` + quotedNames + ` REFERENCES ` + quotedName + `(?:\.` + quotedName + `)? ` + quotedNames + `)`)

const quotedNames = `\(` + quotedName + `(?:, ?` + quotedName + `)*\)`

func (d *database) restrict(id schemas.TableID, keys []string) (steps []Step) {
	rows, err := d.conn.Query("SHOW CREATE TABLE " + id.Quoted())
	if d.failed(d.tables, "the foreign keys of "+id.String(), err) || len(rows) == 0 || len(rows[0]) < 2 {
		return nil
	}
	for _, key := range foreignKey.FindAllStringSubmatch(rows[0][1], -1) {
		if slices.Contains(mapped(keys, schemas.QuoteName), key[1]) {
			// One statement leaves no moment without the key, but cannot reuse its name.
			steps = append(steps, sql("ALTER TABLE "+id.Quoted()+" DROP FOREIGN KEY "+key[1]+", ADD "+key[2]))
		}
	}
	return steps
}
