package connector

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"testing"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// The shards are meant to share the topic that the table named all has by its own right.
func TestAMergedTopicIsRefusedOnlyWhileAnotherTableHasIt(t *testing.T) {
	settings, err := config.ParseConnector(map[string]string{
		"name": "n", "connector.class": config.MySQLConnector, "topic.prefix": "p",
		"database.hostname": "unused", "database.user": "unused", "database.server.id": "1",
		"topic.naming.strategy": "io.debezium.schema.DefaultRegexTopicNamingStrategy",
		"topic.regex":           `p\.d\.shard\d+`, "topic.replacement": "p.d.all",
	}, &config.Worker{})
	if err != nil {
		t.Fatal(err)
	}
	route := func(id schemas.TableID) string { return settings.Format.Topic(id.Database, id.Name) }
	a, err := newAssembler(surroundings{settings: settings, log: slog.New(slog.DiscardHandler), route: route},
		&start{history: loadHistory(&offsets.State{Checkpoint: new(offsets.Checkpoint)}, false)})
	if err != nil {
		t.Fatal(err)
	}
	random, taken := rand.New(rand.NewPCG(1, 2)), false
	for range 500 {
		d := schemas.Definition{ID: schemas.TableID{Database: "d", Name: fmt.Sprint("shard", random.IntN(3))}, Dropped: random.IntN(2) == 0}
		if random.IntN(4) == 0 {
			d.ID.Name, taken = "all", !d.Dropped
		}
		if !d.Dropped {
			d.Table = &schemas.Table{ID: d.ID}
		}
		a.track(d)
		if err := a.checkRoute(schemas.TableID{Database: "d", Name: "shard0"}); (err != nil) != taken {
			t.Fatalf("with the tables %v, a shard's route gives %v", a.tables.byRoute, err)
		}
	}
}
