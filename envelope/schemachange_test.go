package envelope

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/binwire/binwire/schemas"
)

func randomSchemaChange(random *rand.Rand) *schemas.SchemaChange {
	word := func() string { return []string{"", "a", `"é"`, "\xff"}[random.IntN(4)] }
	words := func() []string { return []string{word(), word()}[:random.IntN(3)] }
	change := &schemas.SchemaChange{Database: word(), Table: word(), BlankTable: random.IntN(2) == 0, DDL: word()}
	for range random.IntN(3) {
		table := &schemas.Table{Key: words(), DeclaredCharset: word()}
		for range random.IntN(3) {
			declared := schemas.Declaration{Type: word(), Labels: words(), Length: []*int{nil, new(random.Int())}[random.IntN(2)]}
			table.Columns = append(table.Columns, schemas.Column{Name: word(), Nullable: random.IntN(2) == 0, Declared: &declared})
		}
		change.Tables = append(change.Tables, schemas.TableChange{Kind: word(), ID: word(), Table: []*schemas.Table{nil, table}[random.IntN(2)]})
	}
	return change
}

func TestASchemaChangeOwesNothingToEarlierOnes(t *testing.T) {
	format, random, clock := newFormat(plain), rand.New(rand.NewPCG(3, 4)), regexp.MustCompile(`"ts_ms":\d+,"databaseName"`)
	used := format.NewEncoder()
	for range 1500 {
		change := &Change{Op: OpSchema, Schema: randomSchemaChange(random), Source: someSource()}
		text := func(e *Encoder) string {
			record := mustEncode(t, e, change)[0]
			return fmt.Sprintf("%s %s", record.Key, clock.ReplaceAll(record.Value, nil))
		}
		if got, want := text(used), text(format.NewEncoder()); got != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	}
}
