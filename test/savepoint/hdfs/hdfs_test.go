//go:build peers

package hdfs_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	library "github.com/colinmarc/hdfs/v2"

	"github.com/binwire/binwire/internal/rolling"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/test/ledger"
	"github.com/binwire/binwire/test/savepoint/scene"
	"github.com/binwire/binwire/test/stack"
)

// user owns home, and nothing else.
const user, home = "flink", "/flink"

var (
	db        *stack.MySQL
	broker    *stack.Kafka
	hadoop    *stack.HDFS
	superuser *library.Client
	writer    *ledger.Writer
)

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		if db, broker, err = stack.StartForWorkers(3, stack.KafkaConfig{}); err != nil {
			return err
		}
		if hadoop, err = stack.StartHDFS(); err != nil {
			return err
		}
		if superuser, err = hadoop.Client(); err != nil {
			return err
		}
		writer, err = scene.NewWriter(db)
		return errors.Join(err, superuser.Mkdir(home, 0o755), superuser.Chown(home, user, ""), os.Setenv("HADOOP_USER_NAME", user), os.Unsetenv("HADOOP_CONF_DIR"), os.Unsetenv("HADOOP_HOME"))
	})
}

// visibleIn reads the files that Hadoop's jobs would.
func visibleIn(t *testing.T, folder string) map[string][]byte {
	files := map[string][]byte{}
	stack.Check(t, superuser.Walk(folder, func(name string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() && !strings.Contains(name, "/.") && !strings.Contains(name, "/_") {
			files[name], err = superuser.ReadFile(name)
		}
		if strings.Contains(name, "/.") {
			return nil // it may be changing
		}
		return err
	}))
	return files
}

func TestUnderALedger(t *testing.T) {
	t.Parallel()
	t.Run("a connector moves to another cluster", func(t *testing.T) {
		from := stack.Use(stack.StartWorker(broker, stack.WorkerConfig{Properties: []string{"exactly.once.source.support=enabled"}}))(t)
		to := stack.Use(stack.StartWorker(broker, stack.WorkerConfig{}))(t)
		const path = home + "/save points/2027/shop"
		scene.NewShop(t, writer, "moved", 2, 2000).Move(t, broker, from, to, hadoop.URL(path))
		if owner := stack.Must(superuser.Stat(path))(t).(*library.FileInfo).Owner(); owner != user {
			t.Errorf("the file belongs to %s", owner)
		}

		stack.Check(t, errors.Join(from.Resume("moved"), superuser.Mkdir(home+"/full", 0o777), superuser.Chmod(home+"/full", 0o777),
			hadoop.Hadoop("org.apache.hadoop.hdfs.tools.DFSAdmin", "-setSpaceQuota", "1", home+"/full")))
		for place, parts := range map[string][]string{
			path:             {"never overwritten"},
			"/others/shop":   {`permission denied to the HDFS user "flink"`, "HADOOP_USER_NAME"},
			home + "/full/x": {"quota", "free some space"},
		} {
			scene.Refused(t, []string{"savepoint", "save", "moved", hadoop.URL(place), "--stop", "--url", from.URL}, append(parts, "has not been stopped")...)
		}
		stack.Must(from.AwaitTask("moved", "RUNNING"))(t)
		if left := stack.Must(superuser.ReadDir(home + "/full"))(t); len(left) > 0 {
			t.Errorf("a failed save has left %s", left[0].Name())
		}
		scene.Refused(t, []string{"savepoint", "show", hadoop.URL(home + "/none")}, "does not exist")
		scene.Refused(t, []string{"tail", "--output", hadoop.URL("/others/out"), "mysql://root@" + db.Addr() + "/moved"}, "permission denied", "HADOOP_USER_NAME")
	})
	t.Run("files hold each change once across kills", func(t *testing.T) {
		const seed, kills, folder = 2, 4, home + "/lake"
		scene.NewShop(t, writer, "killed", seed, 1500).KillTail(t, scene.Output{
			Folder: hadoop.URL(folder), State: hadoop.URL(home + "/tail.state"), Finished: func() map[string][]byte { return visibleIn(t, folder) },
		}, seed, kills)
	})
}

func TestTailStopsAtAQuotaOrAPermissionAndLosesNothing(t *testing.T) {
	t.Parallel()
	const folder, admin = home + "/cramped", "org.apache.hadoop.hdfs.tools.DFSAdmin"
	stack.Check(t, db.Exec("CREATE DATABASE cramped; CREATE TABLE cramped.t (id INT PRIMARY KEY); INSERT INTO cramped.t VALUES (1), (2)"))
	arguments := []string{
		"tail", "--from", "initial", "--exit-at-end", "--format", "simple",
		"--output", hadoop.URL(folder), "--state", t.TempDir() + "/state", "mysql://root@" + db.Addr() + "/cramped",
	}
	stack.Check(t, errors.Join(superuser.MkdirAll(folder+"/cramped", 0o755), superuser.Chown(folder, user, ""), hadoop.Hadoop(admin, "-setSpaceQuota", "1", folder)))
	scene.Refused(t, arguments, "quota", "free some space")

	// This one comes once the position is saved.
	stack.Check(t, hadoop.Hadoop(admin, "-clrSpaceQuota", folder))
	scene.Refused(t, arguments, folder+"/cramped/t", `permission denied to the HDFS user "flink"`, "-chown")
	stack.Check(t, superuser.Chown(folder+"/cramped", user, ""))
	stack.Must(scene.Run(t, arguments...))(t)
	checkTwoRows(t, folder)
}

func checkTwoRows(t *testing.T, folder string) {
	t.Helper()
	if text := fmt.Sprintf("%s", visibleIn(t, folder)); strings.Count(text, "\n") != 2 || !strings.Contains(text, `"id":1`) || !strings.Contains(text, `"id":2`) {
		t.Errorf("the files are %s", text)
	}
}

func TestAFileIsAppendedToAcrossBlocks(t *testing.T) {
	t.Parallel()
	const folder = home + "/large"
	w := stack.Must(rolling.Open(hadoop.URL(folder), 1<<30))(t)
	defer w.Close()
	stack.Check(t, w.Recover(nil))
	// The writer's buffer is a whole number of blocks, so the first append begins a block, and the next is inside one.
	var want []byte
	for n := 0; len(want) < 20<<20; n++ {
		line := fmt.Appendf(nil, "%0*d\n", map[bool]int{true: 1023, false: 1000}[len(want) < 8<<20], n)
		want = append(want, line...)
		stack.Check(t, w.Write(schemas.TableID{Database: "d", Name: "t"}, line))
	}
	stack.Check(t, w.Roll(func(*offsets.Output) error { return nil }))
	if got := visibleIn(t, folder)[folder+"/d/t/000000000001.jsonl"]; !bytes.Equal(got, want) {
		t.Errorf("the file's %d bytes differ from the %d that were written", len(got), len(want))
	}
}

func TestALiveTailKeepsOthersOutAndAFrozenOneIsShutOut(t *testing.T) {
	t.Parallel()
	const folder = home + "/frozen"
	stack.Check(t, db.Exec("CREATE DATABASE frozen; CREATE TABLE frozen.t (id INT PRIMARY KEY)"))
	arguments := []string{"--output", hadoop.URL(folder), "--roll-interval", "50ms", "--format", "simple", "mysql://root@" + db.Addr() + "/frozen"}
	first := scene.StartTail(t, arguments...)
	scene.Refused(t, append([]string{"tail"}, arguments...), "another capture is using it")
	scene.Refused(t, append([]string{"tail", "--state", t.TempDir() + "/state"}, arguments...), "another tail is writing")

	stack.Check(t, first.Process.Signal(syscall.SIGSTOP))
	stack.Check(t, db.Exec("INSERT INTO frozen.t VALUES (1)"))
	second := scene.StartTail(t, arguments...)
	stack.Check(t, first.Process.Signal(syscall.SIGCONT))
	if err := first.Wait(); err == nil || !strings.Contains(first.Log(), "taken the lock over") {
		t.Errorf("the frozen tail ends with %v: %s", err, first.Log())
	}
	stack.Check(t, stack.Eventually(func() error {
		if len(visibleIn(t, folder)) == 0 {
			return fmt.Errorf("no file has been finished: %s", second.Log())
		}
		return nil
	}))
	stack.Check(t, second.Process.Kill())
	_ = second.Wait() // it was killed

	// A kill inside a save leaves the state file open, under a lease, perhaps with a part of a line.
	stack.Check(t, db.Exec("INSERT INTO frozen.t VALUES (2)"))
	for _, part := range []string{`{"key":"checkpoint","ent`, ""} {
		client := stack.Must(hadoop.Client())(t)
		if file := stack.Must(client.Append(folder + "/.binwire/state"))(t); part != "" {
			stack.Must(file.Write([]byte(part)))(t)
			stack.Check(t, file.Sync())
		}
		stack.Check(t, client.Close())
		stack.Must(scene.Run(t, append([]string{"tail", "--exit-at-end"}, arguments...)...))(t)
		checkTwoRows(t, folder)
	}
}
