package savepoint

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

func stateOf(tables ...schemas.Table) *offsets.State {
	state := &offsets.State{Checkpoint: &offsets.Checkpoint{
		Position: offsets.Position{File: "b.000001", Pos: 157}, History: offsets.History{Next: uint64(len(tables))},
	}}
	for i, table := range tables {
		state.Versions = append(state.Versions, offsets.Version{Number: uint64(i), Definition: schemas.Definition{ID: table.ID, Table: &table}})
	}
	return state
}

func id(name string) schemas.TableID { return schemas.TableID{Database: "shop", Name: name} }

func encoded(t *testing.T, s Savepoint) []byte {
	t.Helper()
	file, err := s.Encode()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestEveryCutAndEveryChangedBitIsRefused(t *testing.T) {
	file := bytes.TrimSpace(encoded(t, Savepoint{State: stateOf(schemas.Table{ID: id("item")})}))
	for i := range file {
		bad := [][]byte{file[:i]}
		for bit := range 8 {
			bad = append(bad, slices.Clone(file))
			bad[bit+1][i] ^= 1 << bit
		}
		for _, text := range bad {
			if _, _, err := Read(bytes.NewReader(text)); err == nil {
				t.Fatalf("this passes: %s", text)
			}
		}
	}
	for text, want := range map[string]string{
		string(file[:100]):                           "cut or altered",
		`{"name":"shop"}`:                            "not a savepoint",
		`{"binwire_savepoint":2,"blake3":[]}`:        "use the newer binwire",
		string(file) + strings.Repeat(" ", MaxBytes): "over the limit",
	} {
		if _, _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAFileOpensHoweverItWasSaved(t *testing.T) {
	want := Savepoint{Origin{Connector: "<é>"}, stateOf(schemas.Table{ID: id("item"), Comment: "<&\u2028>"})}
	var indented bytes.Buffer
	if err := json.Indent(&indented, encoded(t, want), "", "  "); err != nil {
		t.Fatal(err)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(indented.String())
	for _, text := range []string{"\ufeff" + strings.ReplaceAll(indented.String(), "\n", " \r\n"), wide} {
		if got, _, err := Read(strings.NewReader(text)); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%v: %s", err, cmp.Diff(want, got))
		}
	}
}

func TestNoSecretIsSaved(t *testing.T) {
	state := stateOf(
		schemas.Table{ID: id("item"), Origin: "CREATE TABLE item (hunter2)", Comment: "kept"},
		schemas.Table{ID: id("remote"), Engine: "spider", Comment: `user "u", password "hunter2"`},
		schemas.Table{ID: id("odd"), Unknown: `its DDL could not be read: unexpected "hunter2" at byte 9`},
	)
	state.Versions[0].Statement = "ALTER TABLE item hunter2"
	state.Checkpoint.Diverged = map[string]string{"shop.item": "rows were sent to hunter3, beginning with this one: hunter2"}
	state.TableLists = map[string][]string{"table.exclude.list": {`shop\.(odd|hunter4)`}}
	settings := &config.Connector{Provided: config.Provided{"hunter3": "${env:A}", `shop\.(odd|hunter4)`: "${env:B}"}}
	settings.Format.TopicPrefix = "hunter3"
	made, err := New(settings, state, "1")
	if err != nil {
		t.Fatal(err)
	}
	saved, _, err := Read(bytes.NewReader(encoded(t, made)))
	if text, _ := json.Marshal(saved); err != nil || bytes.Contains(text, []byte("hunter")) || !bytes.Contains(text, []byte("kept")) {
		t.Fatalf("%v: %s", err, text)
	}
	filter, err := config.TableLists(saved.State.TableLists).Filter()
	if err != nil || !filter.Table("shop", "item") || !filter.Table("shop", "remote") || filter.Table("shop", "odd") {
		t.Errorf("the filters %v choose other tables: %v", saved.State.TableLists, err)
	}
}

func TestThousandsOfTablesStayFarBelowTheLimit(t *testing.T) {
	const count = 1000
	tables := make([]schemas.Table, count)
	for i := range tables {
		tables[i].ID = id(fmt.Sprint("table", i))
		for c := range 20 {
			tables[i].Columns = append(tables[i].Columns, schemas.Column{
				Name: fmt.Sprint("column", i*c), Type: schemas.VarChar, Length: i % 200, Declared: &schemas.Declaration{Type: "VARCHAR", JDBCType: 12},
			})
		}
	}
	if size := len(encoded(t, Savepoint{State: stateOf(tables...)})); size*10_000/count > MaxBytes/5 {
		t.Errorf("%d tables take %d bytes", count, size)
	}
}
