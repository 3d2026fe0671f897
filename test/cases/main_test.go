package cases

import (
	"os"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/binwire/binwire/test/stack"
)

var (
	broker *stack.Kafka
	admin  *kadm.Client
	worker *stack.Worker
)

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		// The worker's own zone must make no difference.
		if err := os.Setenv("TZ", "America/New_York"); err != nil {
			return err
		}
		if broker, err = stack.StartKafka(stack.KafkaConfig{Properties: []string{"message.max.bytes=100000000"}}); err != nil {
			return err
		}
		if admin, err = broker.Admin(); err != nil {
			return err
		}
		worker, err = stack.StartWorker(broker, stack.WorkerConfig{})
		return err
	})
}

// idle holds the servers that no case is using. A connector starts from the present, so each
// case has its stretch of the binlog to itself.
var idle = struct {
	sync.Mutex
	servers map[stack.Version][]*stack.MySQL
}{servers: map[stack.Version][]*stack.MySQL{}}

// serverFor lends a case a server until its test ends.
func serverFor(t *testing.T, s *script) *stack.MySQL {
	var db *stack.MySQL
	idle.Lock()
	if free := idle.servers[s.version]; len(free) > 0 && !s.ownServer {
		db, idle.servers[s.version] = free[0], free[1:]
	}
	idle.Unlock()
	if db == nil {
		db = stack.Must(stack.StartMySQL(stack.MySQLConfig{Version: s.version, Options: []string{"--max-allowed-packet=64M"}}))(t)
		stack.Check(t, db.Exec(controlSchema))
	}
	t.Cleanup(func() {
		if s.ownServer || db.Exec("SET lock_wait_timeout = 5; DROP DATABASE "+s.database+"; DELETE FROM control.mark") != nil {
			db.Close()
			return
		}
		idle.Lock()
		defer idle.Unlock()
		idle.servers[s.version] = append(idle.servers[s.version], db)
	})
	return db
}
