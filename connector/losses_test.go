package connector

import (
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

func TestUnreadableEvents(t *testing.T) {
	for name, event := range map[string]binlog.Event{
		"a table map that is cut short": {Type: binlog.TableMap, Body: make([]byte, 9)},
		"rows without a table map":      {Type: binlog.WriteRows, Body: make([]byte, 20)},
		"an incident":                   {Type: binlog.Incident},
		"an unknown type":               {Type: 99},
	} {
		for _, mode := range []config.FailureMode{config.FailureStops, config.FailureWarns, config.FailureSkips} {
			a, err := new(madeUp).assembler(&config.Connector{Capture: config.Capture{Unreadable: mode}})
			for _, e := range []binlog.Event{queryEvent("BEGIN"), event, queryEvent("COMMIT")} {
				if err == nil {
					err = a.apply(&e)
				}
			}
			stopped := err != nil && strings.Contains(err.Error(), "event.deserialization.failure.handling.mode")
			marked := err == nil && a.diverged[anyTable.String()] != ""
			if stops := mode == config.FailureStops; stopped != stops || marked == stops {
				t.Errorf("under %s, %s ends with %v, and the diverged tables are %v", mode, name, err, a.diverged)
			}
		}
	}
}

func TestACheckpointKeepsItsDivergedTables(t *testing.T) {
	a, err := new(madeUp).assembler(new(config.Connector))
	if err != nil {
		t.Fatal(err)
	}
	var checkpoints []map[string]string
	for _, name := range []string{"a", "b", "c"} {
		a.markDiverged(schemas.TableID{Database: name, Name: "one"}, "why")
		a.markDiverged(schemas.TableID{Database: name, Name: "two"}, "why")
		update, _ := a.update()
		checkpoints = append(checkpoints, update.Checkpoint.Diverged)
	}
	for i, diverged := range checkpoints {
		if len(diverged) != 2*(i+1) {
			t.Errorf("checkpoint %d has %v", i, diverged)
		}
	}
}
