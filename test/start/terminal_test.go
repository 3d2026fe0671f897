package start_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/binwire/binwire/test/stack"
)

// showsProgress runs a command with its log on a terminal, until that shows a snapshot of 100 rows come to its end.
func showsProgress(t *testing.T, command *exec.Cmd) {
	t.Helper()
	screen, terminal, err := pty.Open()
	stack.Check(t, err)
	defer func() { _ = screen.Close() }()
	command.Stderr = terminal
	stack.Check(t, command.Start())
	stack.Check(t, terminal.Close())
	var shown string
	for lines := bufio.NewReader(screen); !strings.Contains(shown, "[########################] 100% 100 rows\x1b[K"); {
		line, err := lines.ReadString('\n')
		if shown += line; err != nil {
			t.Fatalf("%v after %q", err, shown)
		}
	}
	if !regexp.MustCompile(`snapshot \[#+-+\] +\d+% \d+ rows, \ds left\x1b\[K\r`).MatchString(shown) {
		t.Errorf("no bar is partly filled in %q", shown)
	}
	stack.Check(t, command.Process.Signal(os.Interrupt))
	_, _ = io.Copy(io.Discard, screen) // it ends in an error when the command does
	stack.Check(t, command.Wait())
}

func TestProgressOnATerminal(t *testing.T) {
	const limit = "snapshot.max.rows.per.second"
	script := table("t") + "BEGIN;"
	for id := range 100 {
		script += insert("t", id)
	}
	s := use(t, withGTIDs, script+"COMMIT; ANALYZE TABLE t")

	t.Run("tail", func(t *testing.T) {
		t.Parallel()
		var output strings.Builder
		command := s.tail("--from=initial", "--set", limit+"=50")
		command.Stdout = &output
		if showsProgress(t, command); len(summaries(t, []byte(output.String()))) != 100 {
			t.Errorf("the output is %s", output.String())
		}
	})
	t.Run("worker", func(t *testing.T) {
		t.Parallel()
		save := func(name string, content []byte) string {
			path := filepath.Join(t.TempDir(), name)
			stack.Check(t, os.WriteFile(path, content, 0o600))
			return path
		}
		properties := fmt.Appendf(nil, "bootstrap.servers=%s\ngroup.id=bar\nlisteners=http://127.0.0.1:0\noffset.storage.partitions=1\nstatus.storage.partitions=1\n"+
			"config.storage.topic=bar-configs\noffset.storage.topic=bar-offsets\nstatus.storage.topic=bar-status\n", broker.Addr())
		connector := stack.Must(json.Marshal(s.connector("bar", stack.Config{"name": "bar", limit: "50"})))(t)
		showsProgress(t, exec.CommandContext(patient(t), stack.Must(stack.Binary())(t), "worker", save("worker.properties", properties), save("bar.json", connector)))
	})
}
