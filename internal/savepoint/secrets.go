package savepoint

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// remoteEngines may be given another server's password in a table's comment.
var remoteEngines = []string{"federated", "spider", "connect"}

// New makes a savepoint of a state that has a checkpoint. It takes out of the state, which it keeps, all that could be a secret.
func New(settings *config.Connector, state *offsets.State, version string) (Savepoint, error) {
	provided := settings.Provided
	for i := range state.Versions {
		state.Versions[i].Statement = ""
		if table := state.Versions[i].Table; table != nil {
			table.Origin, table.Unknown = "", withoutQuote(table.Unknown)
			if slices.Contains(remoteEngines, table.Engine) {
				table.Comment = ""
			}
		}
	}
	for table, why := range state.Checkpoint.Diverged {
		state.Checkpoint.Diverged[table] = provided.Conceal(withoutQuote(why))
	}
	origin := Origin{settings.Name, provided.Conceal(settings.Format.TopicPrefix), time.Now().UTC().Truncate(time.Second), version}
	return Savepoint{origin, state}, concealLists(state, provided)
}

// withoutQuote cuts a reason before its cause, which may quote a statement or a row.
func withoutQuote(reason string) string {
	reason, _, _ = strings.Cut(reason, ": ")
	return reason
}

// concealLists replaces filters that came from a config provider by the tables that they chose, whose names are in the
// file anyway. Without any, a restored connector could not tell which tables are new to it.
func concealLists(state *offsets.State, provided config.Provided) error {
	isFilter := func(key string, _ []string) bool { return strings.HasSuffix(key, ".list") }
	revealing := false
	for key, list := range state.TableLists {
		revealing = revealing || isFilter(key, list) && slices.ContainsFunc(list, func(entry string) bool { return provided.Conceal(entry) != entry })
	}
	if !revealing {
		return nil
	}
	filter, err := config.TableLists(state.TableLists).Filter()
	if err != nil {
		return err
	}
	chosen := []string{config.Literal(".")} // it names no table, whereas an empty list would choose all
	for _, id := range tablesOf(state) {
		if filter.Table(id.Database, id.Name) {
			chosen = append(chosen, config.Literal(id.String()))
		}
	}
	maps.DeleteFunc(state.TableLists, isFilter)
	state.TableLists["table.include.list"] = chosen
	return filter.Err()
}

// tablesOf lists the tables that exist at the checkpoint, captured or not.
func tablesOf(state *offsets.State) []schemas.TableID {
	exist := map[schemas.TableID]struct{}{}
	for _, v := range state.Versions {
		if exist[v.ID] = struct{}{}; v.Table == nil {
			delete(exist, v.ID)
		}
	}
	return slices.SortedFunc(maps.Keys(exist), func(a, b schemas.TableID) int { return strings.Compare(a.String(), b.String()) })
}
