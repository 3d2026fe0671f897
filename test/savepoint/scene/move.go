package scene

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/binwire/binwire/test/ledger"
	"github.com/binwire/binwire/test/stack"
)

// Schemaless is the converters under which a ledger reads topics.
var Schemaless = stack.Config{
	"key.converter": "org.apache.kafka.connect.json.JsonConverter", "key.converter.schemas.enable": "false",
	"value.converter": "org.apache.kafka.connect.json.JsonConverter", "value.converter.schemas.enable": "false",
}

// Summary is what savepoint show --json prints.
type Summary struct {
	Connector string
	Tables    int
	Partial   string   `json:"partial_transaction"`
	Prepared  []string `json:"prepared_xa"`
	Snapshot  []struct {
		Table string
		Rows  int `json:"rows_done"`
	}
}

// Show runs savepoint show.
func Show(t *testing.T, place string) (summary Summary) {
	t.Helper()
	stack.Check(t, json.Unmarshal([]byte(stack.Must(Run(t, "savepoint", "show", "--json", place))(t)), &summary))
	return summary
}

// CreateStopped makes a connector that has never run.
func CreateStopped(t *testing.T, w *stack.Worker, name string, config stack.Config) {
	t.Helper()
	stack.Check(t, w.Call(http.MethodPost, "/connectors", map[string]any{"name": name, "config": config, "initial_state": "STOPPED"}, nil))
}

// Move saves and stops a connector in mid-snapshot, changes rows and columns, and restores it under another name in another
// cluster. The topics have to go on with no gap and no repeat. The shop needs some thousands of rows.
func (s Shop) Move(t *testing.T, broker *stack.Kafka, from, to *stack.Worker, place string) {
	t.Helper()
	config := s.DB.Connector(s.Name, s.Name).With(Schemaless).With(stack.Config{"snapshot.mode": "initial"})
	stack.Check(t, from.Register(s.Name, config.With(stack.Config{"snapshot.max.rows.per.second": "100"})))
	stack.Check(t, s.Writer.Write(s.Draw(false)...))
	stack.Check(t, stack.Eventually(func() error {
		if status := (struct {
			Snapshot struct{ Tables json.RawMessage }
		}{}); from.Call(http.MethodGet, "/connectors/"+s.Name+"/status", nil, &status) != nil ||
			!hasRows.Match(status.Snapshot.Tables) {
			return fmt.Errorf("no row has been read: %s", status.Snapshot.Tables)
		}
		return nil
	}))
	stack.Must(Run(t, "savepoint", "save", s.Name, place, "--stop", "--url", from.URL))(t)
	if saved := Show(t, place); saved.Connector != s.Name || len(saved.Snapshot) == 0 || saved.Snapshot[0].Rows == 0 {
		t.Fatalf("the savepoint is not in mid-snapshot: %+v", saved)
	}

	s.StepsPerAlter = 8
	stack.Check(t, s.Writer.Write(s.Draw(false)...))
	heir := s.Name + "/heir"
	CreateStopped(t, to, heir, config)
	stack.Must(Run(t, "savepoint", "restore", heir, place, "--url", to.URL))(t)
	if diff := cmp.Diff(stack.Must(from.Offsets(s.Name))(t), stack.Must(to.Offsets(heir))(t)); diff != "" {
		t.Errorf("the offset is not mirrored: %s", diff)
	}
	stack.Check(t, to.Resume(heir))
	stack.Check(t, s.Writer.Write(s.Draw(false)...))
	stack.Check(t, stack.Eventually(func() error {
		records, err := broker.Read(stack.Committed, s.Topics(s.Name)...)
		if err != nil {
			return err
		}
		return s.Judge(s.Name, records, ledger.ExactlyOnce{}).Err()
	}))
	stack.Check(t, to.Delete(heir))
}

var hasRows = regexp.MustCompile(`"rows_done":[1-9]`)
