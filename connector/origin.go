package connector

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// remoteTableOptions finds where a FEDERATED, CONNECT or Spider table's DDL may go on to give a password.
var remoteTableOptions = regexp.MustCompile(`(?is)(\bconnection\s*=?\s*['"]|\boption_list\b|password\s*=?\s*\\?['"]).*`)

// noteOrigin lets a registry's refusal name the DDL, which may be long past by the table's next row.
// No other goroutine has seen the effect's tables yet.
func (a *assembler) noteOrigin(e *binlog.Event, effect *ddl.Effect) {
	if format := &a.settings.Format; format.Key.Avro == nil && format.Value.Avro == nil || len(effect.Changes) == 0 {
		return
	}
	text := remoteTableOptions.ReplaceAllLiteralString(strings.Join(strings.Fields(effect.Changes[0].DDL), " "), "...")
	for _, definition := range effect.Definitions {
		if definition.Table != nil {
			definition.Table.Origin = fmt.Sprintf("%.300s, at %s", text, e.Place())
		}
	}
}

// keptStatement bounds the characters of a statement that are stored with a version.
const keptStatement = 2000

// noteStatement stores the DDL with the versions that it has just made of tables, for the history that a monitor shows.
func (a *assembler) noteStatement(e *binlog.Event, effect *ddl.Effect) {
	if len(effect.Changes) == 0 {
		return
	}
	own := make(map[schemas.TableID]string, len(effect.Changes))
	for _, change := range effect.Changes {
		own[change.Subject] = change.DDL
	}
	versions := a.history.versionsOf(effect)
	for i, d := range effect.Definitions {
		if d.ID.Name != "" && d.Program == nil && a.settings.Filter.Table(d.ID.Database, d.ID.Name) {
			versions[i].Statement, versions[i].Seconds = shownStatement(cmp.Or(own[d.ID], effect.Changes[0].DDL)), int64(e.Seconds)
		}
	}
}

func shownStatement(text string) string {
	start := fmt.Sprintf("%.*s", keptStatement, text)
	if len(start) < len(text) {
		start += "..."
	}
	return remoteTableOptions.ReplaceAllLiteralString(start, "...")
}
