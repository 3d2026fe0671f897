package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

// TestExamples runs the files of docker-compose.yml, with only their addresses changed.
func TestExamples(t *testing.T) {
	t.Parallel()
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{}))(t)
	addresses := strings.NewReplacer(
		"kafka:29092", sharedBroker.Addr(),
		"listeners=", "#listeners=",
		`"mysql"`, `"127.0.0.1"`,
		"3306", strconv.Itoa(db.Port))
	example := func(name string) string {
		return addresses.Replace(string(stack.Must(os.ReadFile(filepath.Join("..", "..", "examples", name)))(t)))
	}

	stack.Check(t, db.Exec(example("mysql-init.sql")))
	connectorFile := filepath.Join(t.TempDir(), "connector.json")
	stack.Check(t, os.WriteFile(connectorFile, []byte(example("connector.json")), 0o600))
	worker := stack.Use(stack.StartWorker(sharedBroker, stack.WorkerConfig{
		Properties: []string{example("worker.properties")},
		Args:       []string{connectorFile},
	}))(t)
	stack.Must(worker.AwaitTask("gmall", "RUNNING"))(t)

	stack.Check(t, db.Exec("INSERT INTO gmall.base_trademark (tm_name) VALUES ('华为')"))
	value := string(stack.Must(sharedBroker.Await(1, "shop.gmall.base_trademark"))(t)[0].Value)
	if want := `{"before":null,"after":{"id":1,"tm_name":"华为","logo_url":null},`; !strings.HasPrefix(value, want) {
		t.Errorf("got %s, want it to begin %s", value, want)
	}
}
