// Package scene holds what the tests of savepoints and of tail's files do alike on disk and on HDFS.
// A ledger of what MySQL committed is their judge.
package scene

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/ledger"
	"github.com/binwire/binwire/test/stack"
)

// Run runs binwire to its end, and returns its stdout. An error has its stderr.
func Run(t *testing.T, arguments ...string) (string, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), stack.Patience)
	defer cancel()
	var stderr strings.Builder
	command := exec.CommandContext(ctx, stack.Must(stack.Binary())(t), arguments...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		err = fmt.Errorf("binwire %v: %w: %s", arguments, err, &stderr)
	}
	return string(out), err
}

// Refused runs binwire, which has to fail and say each of parts.
func Refused(t *testing.T, arguments []string, parts ...string) {
	t.Helper()
	_, err := Run(t, arguments...)
	for _, part := range parts {
		if _, said, _ := strings.Cut(fmt.Sprint(err), "exit status"); !strings.Contains(said, part) {
			t.Errorf("%v should fail with %q, and gives: %v", arguments, part, err)
		}
	}
}

// Shop is a database under a seeded workload. Its keyed tables have rows from the start.
type Shop struct {
	*ledger.Workload
	DB     *stack.MySQL
	Name   string
	Writer *ledger.Writer
}

// NewShop takes the server's one writer, since its steps are numbered across all workloads.
func NewShop(t *testing.T, writer *ledger.Writer, name string, seed uint64, rows int) Shop {
	t.Helper()
	tables := []ledger.Table{{Name: "numbered", Key: ledger.IntegerKey}, {Name: "coded", Key: ledger.TextKey}}
	s := Shop{ledger.NewWorkload(seed, name, tables...), writer.Server(), name, writer}
	stack.Check(t, s.DB.Exec("CREATE DATABASE "+name))
	for _, table := range tables {
		stack.Check(t, s.DB.Exec(s.Definition(table.Name)))
		stack.Check(t, writer.Write(s.Preload(table.Name, rows)))
	}
	return s
}

// NewWriter prepares a server for shops. One test at a time may use the result.
func NewWriter(db *stack.MySQL) (*ledger.Writer, error) {
	return &ledger.Writer{Server: func() *stack.MySQL { return db }}, db.Exec(ledger.WriterSchema)
}

// URL names the database for tail.
func (s Shop) URL() string { return "mysql://root@" + s.DB.Addr() + "/" + s.Name }
