package offsets

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/binwire/binwire/schemas"
)

func TestSharedColumnsAreReadAsTheyWereWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 4))
	var update Update
	for number := range uint64(3 * maxKnownColumns) {
		table := &schemas.Table{ID: schemas.TableID{Database: "d", Name: fmt.Sprint("t", number)}}
		for range random.IntN(4) {
			column := schemas.Column{Name: fmt.Sprint("<é\"", random.IntN(1<<random.IntN(16))), Type: schemas.Int, Nullable: random.IntN(2) == 0}
			if random.IntN(2) == 0 {
				column.Labels, column.Declared = []string{"a", "]"}, &schemas.Declaration{Length: new(random.IntN(2))}
			}
			table.Columns = append(table.Columns, column)
		}
		update.Added = append(update.Added, Version{Number: number, Definition: schemas.Definition{ID: table.ID, Table: table}})
	}
	update.Checkpoint.History.Next = uint64(len(update.Added))
	entries, checkpoint, _ := update.Entries()
	log := map[string][]byte{}
	for _, entry := range append(entries, checkpoint) {
		log[entry.Key] = entry.Value
	}
	state, err := ReadState(log)
	if err != nil || !reflect.DeepEqual(state.Versions, update.Added) || len(log) != len(entries)+1 {
		t.Fatalf("the versions have changed, or the log has (%v)", err)
	}
	first := map[string]*schemas.Column{}
	for _, version := range state.Versions {
		columns := version.Table.Columns
		if text := string(NewEntry("", columns).Value); len(columns) > 0 && first[text] == nil {
			first[text] = &columns[0]
		} else if len(columns) > 0 && first[text] != &columns[0] {
			t.Fatalf("%s has its own copy of %s", version.ID, text)
		}
	}
}
