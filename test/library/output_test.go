package library_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/savepoint/scene"
	"github.com/binwire/binwire/test/stack"
)

func finishedIn(t *testing.T, folder string) map[string][]byte {
	files := map[string][]byte{}
	for _, pattern := range []string{"/[^.]*/*/*", "/@metadata/*"} {
		for _, name := range stack.Must(filepath.Glob(folder + pattern))(t) {
			files[name] = stack.Must(os.ReadFile(name))(t)
		}
	}
	return files
}

func linesIn(t *testing.T, folder string) (lines int) {
	for _, text := range finishedIn(t, folder) {
		lines += strings.Count(string(text), "\n")
	}
	return lines
}

func TestFilesHoldEachChangeOnceAcrossKills(t *testing.T) {
	const seed, kills = 1, 10
	shop, dir := scene.NewShop(t, stack.Must(scene.NewWriter(db))(t), "killed", seed, 1500), t.TempDir()
	shop.KillTail(t, scene.Output{Folder: dir + "/out", State: dir + "/state", Finished: func() map[string][]byte { return finishedIn(t, dir+"/out") }}, seed, kills)
}

func TestAQuietTailFinishesItsFilesAndKeepsOthersOut(t *testing.T) {
	captureOf(t, "quiet", "CREATE TABLE `../Odd.` (id INT PRIMARY KEY)")
	out, state := t.TempDir(), t.TempDir()+"/state"
	tail := scene.StartTail(t, "--output", out, "--state", state, "--roll-interval", "100ms", "--format", "simple", urlOf("quiet"))
	stack.Check(t, db.Exec("INSERT INTO quiet.`../Odd.` VALUES (1)"))
	stack.Check(t, stack.Eventually(func() error {
		for name, text := range finishedIn(t, out) {
			if strings.HasPrefix(name, out+"/quiet/Odd_@") && string(text) == `{"database":"quiet","table":"../Odd.","operation":"create","data":{"id":1}}`+"\n" {
				return nil
			}
		}
		return fmt.Errorf("the files are %s", finishedIn(t, out))
	}))
	with := func(flags ...string) []string {
		return append([]string{"tail", "--exit-at-end", urlOf("quiet")}, flags...)
	}
	scene.Refused(t, with("--output", t.TempDir(), "--state", state), "another capture is using it")
	scene.Refused(t, with("--output", out), "another tail is writing")
	stack.Check(t, errors.Join(tail.Process.Signal(os.Interrupt), tail.Wait()))
	scene.Refused(t, with("--output", out), "another state file")
	scene.Refused(t, with("--state", state), "belongs to a folder")
	scene.Refused(t, with("--output", t.TempDir(), "--state", state), "another folder")
	scene.Refused(t, with("--output", out, "--format", "table"), "json, record or simple")
	scene.Refused(t, with("--output", ""), "is empty")
	scene.Refused(t, with("--output", out, "--roll-size", "0"), "64MiB")
}

func TestAWriteThatFailsStopsTailAndLosesNothing(t *testing.T) {
	const rows = 5000
	captureOf(t, "cramped", "CREATE TABLE t (id INT PRIMARY KEY, pad TEXT);"+manyRows("t", rows))
	out := t.TempDir()
	arguments := []string{"tail", "--from", "initial", "--exit-at-end", "--output", out, urlOf("cramped")}
	// A limit on the size of files fails a write part of the way, as a full disk does.
	said, err := exec.Command("sh", append([]string{"-c", `ulimit -f 1000; exec "$@"`, "sh", stack.Must(stack.Binary())(t)}, arguments...)...).CombinedOutput()
	if err == nil || !strings.Contains(string(said), "binwire: cannot write "+out) || linesIn(t, out) != 0 {
		t.Fatalf("%v: %s", err, said)
	}
	if stack.Must(scene.Run(t, arguments...))(t); linesIn(t, out) != rows {
		t.Errorf("the files have %d lines", linesIn(t, out))
	}
}

func TestFilesGetAllBeforeARefusedRowOnce(t *testing.T) {
	captureOf(t, "refusing", "CREATE TABLE t (n BIGINT UNSIGNED PRIMARY KEY)")
	out := t.TempDir()
	arguments := []string{"tail", "--exit-at-end", "--output", out, urlOf("refusing")}
	stack.Must(scene.Run(t, arguments...))(t)
	stack.Check(t, db.Exec("INSERT INTO refusing.t VALUES (1), (2); INSERT INTO refusing.t VALUES (3), (18446744073709551615)"))
	for range 2 {
		if scene.Refused(t, arguments, "bigint.unsigned.handling.mode"); linesIn(t, out) != 2 {
			t.Errorf("the files have %d lines", linesIn(t, out))
		}
	}
	if stack.Must(scene.Run(t, append(arguments, "--set", "bigint.unsigned.handling.mode=precise")...))(t); linesIn(t, out) != 4 {
		t.Errorf("in the end the files have %d lines", linesIn(t, out))
	}
}

func TestTailWithOnlyAStateGoesOnWhereItEnded(t *testing.T) {
	state := captureOf(t, "printed", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (0)").StateFile
	for id := range 3 {
		printed := stack.Must(scene.Run(t, "tail", "--from", "initial", "--exit-at-end", "--format", "simple", "--state", state, urlOf("printed")))(t)
		if strings.Count(printed, "\n") != 1 || !strings.Contains(printed, fmt.Sprintf(`{"id":%d}`, id)) {
			t.Errorf("run %d prints %s", id, printed)
		}
		stack.Check(t, db.Exec(fmt.Sprintf("INSERT INTO printed.t VALUES (%d)", id+1)))
	}

	whole := stack.Must(os.ReadFile(state))(t)
	stack.Check(t, os.WriteFile(state, whole[:len(whole)-10], 0o600))
	scene.Refused(t, []string{"tail", "--exit-at-end", "--state", state, urlOf("printed")}, state, "has been cut", "from a copy")
}
