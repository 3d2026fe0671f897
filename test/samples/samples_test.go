// Package samples_test opens state that binwire has written, so that no change can orphan what users have stored.
//
// The files in testdata are never regenerated or edited: a new format adds new ones. Each was made by the real program,
// on MySQL 8.4 or MariaDB, in mid-snapshot and after DDL, a TRUNCATE and an XA PREPARE.
//
//   - SERVER-*.topic has a state topic's records, up to a checkpoint inside a large transaction, and a signal's job.
//   - SERVER-*.state is the state file of a capture that was killed. mysql-checked.state belongs to a folder of files.
//   - SERVER.savepoint was saved from a running connector, inside that transaction.
//
// The unchecked ones are from before entries had checksums. mariadb-counted.state is mariadb-checked.state as binwire
// rewrites it, with a count of its lines.
package samples_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binwire/binwire/internal/savepoint"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
	"github.com/binwire/binwire/test/stack"
)

// entries is the last value of each key, as the test itself reads a sample.
type entries map[string][]byte

func (e entries) set(key string, value []byte) {
	if e[key] = value; len(value) == 0 {
		delete(e, key)
	}
}

var openers = map[string]func(*testing.T, []byte) (*offsets.State, entries){".topic": openTopic, ".state": openStateFile, ".savepoint": openSavepoint}

func openTopic(t *testing.T, text []byte) (*offsets.State, entries) {
	stored := entries{}
	for line := range bytes.Lines(text) {
		var record struct{ Key, Value string }
		stack.Check(t, json.Unmarshal(line, &record))
		if stored.set(record.Key, []byte(record.Value)); record.Value != "" {
			stack.Check(t, offsets.Entry{Key: record.Key, Value: stored[record.Key]}.Check())
		}
	}
	return stack.Must(offsets.ReadState(maps.Clone(stored)))(t), stored
}

func openStateFile(t *testing.T, text []byte) (*offsets.State, entries) {
	stored, path := entries{}, t.TempDir()+"/state"
	for line := range bytes.Lines(text) {
		var l struct {
			Key   string
			Entry json.RawMessage
		}
		stack.Check(t, json.Unmarshal(line, &l))
		stored.set(l.Key, l.Entry)
	}
	stack.Check(t, os.WriteFile(path, text, 0o600))
	stack.Must(offsets.OpenStore(path))(t).Close() // opening rewrites it, and that has to open too
	store := stack.Must(offsets.OpenStore(path))(t)
	defer store.Close()
	return stack.Must(store.State())(t), stored
}

func openSavepoint(t *testing.T, text []byte) (*offsets.State, entries) {
	var file struct{ Content []byte }
	var content struct{ Entries map[string]json.RawMessage }
	stack.Check(t, json.Unmarshal(text, &file))
	stack.Check(t, json.Unmarshal(stack.Must(io.ReadAll(stack.Must(gzip.NewReader(bytes.NewReader(file.Content)))(t)))(t), &content))
	stored := entries{}
	for key, value := range content.Entries {
		stored.set(key, value)
	}
	saved, _, err := savepoint.Read(bytes.NewReader(text))
	stack.Check(t, err)
	if s := saved.Summary(); s.Connector == "" || s.TopicPrefix != s.Connector+"1" || s.SavedAt.Year() != 2027 || s.Binwire == "" {
		t.Errorf("its origin is %+v", s.Origin)
	}
	return saved.State, stored
}

func TestEverySampleOpensWhole(t *testing.T) {
	paths := stack.Must(filepath.Glob("testdata/*"))(t)
	if len(paths) < 11 {
		t.Fatalf("samples are missing from %v", paths)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			state, stored := openers[filepath.Ext(path)](t, stack.Must(os.ReadFile(path))(t))
			checkNothingIsDropped(t, state, stored)
			checkMeaning(t, state, filepath.Base(path))
		})
	}
}

// checkNothingIsDropped writes the state again, and compares every field with the sample's.
func checkNothingIsDropped(t *testing.T, state *offsets.State, stored entries) {
	valueOf := func(entry []byte) any {
		var wrapped struct{ Value any }
		stack.Check(t, json.Unmarshal(entry, &wrapped))
		return wrapped.Value
	}
	before, together := state.Whole().Replacement()
	for _, entry := range append(before, together...) {
		if diff := cmp.Diff(valueOf(stored[entry.Key]), valueOf(entry.Value)); diff != "" {
			t.Errorf("%s: %s", entry.Key, diff)
		}
		delete(stored, entry.Key)
	}
	for key := range stored {
		if strings.HasPrefix(key, "definition/") || strings.HasPrefix(key, "snapshot/") {
			t.Errorf("%s was passed over", key)
		}
	}
}

// checkMeaning compares the state with what was done on the server.
func checkMeaning(t *testing.T, state *offsets.State, name string) {
	at, shop := state.Checkpoint, func(table string) schemas.TableID { return schemas.TableID{Database: "shop", Name: table} }
	var definitions []schemas.Definition
	for _, version := range state.Versions {
		definitions = append(definitions, version.Definition)
	}
	catalog := ddl.NewCatalog(false, definitions)
	reading := state.Jobs[0]
	gtids := stack.Must(offsets.ParseGTIDSet(at.Position.GTIDs))(t)
	ofWorker := !strings.HasSuffix(name, ".state")
	for fact, holds := range map[string]bool{
		"the position has GTIDs":        at.Position.ByGTID && at.Position.Reached(at.History.Since) && at.FileCreated > 0,
		"they are its server's kind":    (gtids.Latest(0).Number > 0) == strings.HasPrefix(name, "mariadb"),
		"an ALTER has added a column":   catalog.Table(shop("bulk")).Columns[2].Type == schemas.Float,
		"a table has been dropped":      catalog.Table(shop("gone")) == nil,
		"an ENUM keeps its labels":      slices.Equal(catalog.Table(shop("orders")).Columns[4].Labels, []string{"new", "付款"}),
		"an XA transaction is prepared": at.Prepared["X'77616974696e67',X'',1"].Pos > 0,
		"the TRUNCATE is remembered":    at.Diverged["shop.bulk"] != "",
		"a snapshot has a frontier":     reading.Table == shop("customer") && reading.Gated && len(at.Snapshot.Progress[reading.Number].Frontier) > 0,
		"the filters are known":         len(state.TableLists["database.include.list"]) == 1,
		"a transaction is half done":    !ofWorker || at.Partial.Rows[0].Table == shop("bulk") && at.Partial.Rows[0].Rows > 0,
		"a signal's job waits":          !ofWorker || state.Jobs[len(state.Jobs)-1].Where == "price > 0",
		"only one has a folder":         (at.Output != nil && at.Output.Next > 1) == (name == "mysql-checked.state"),
	} {
		if !holds {
			t.Errorf("it is no longer so that %s", fact)
		}
	}
}
