package cli_test

import (
	"io"
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/binwire/binwire/test/stack"
)

func TestCommandsReturnOnceTheyHaveTakenEffect(t *testing.T) {
	const odd = "my shop/é"
	shop := newShop(t, "moved")
	other := shop.With(db.Connector("other", "moved")).With(stack.Config{"name": odd})
	run(t, workers[0], "apply", file(t, shop), file(t, other)).want(0)
	for i, step := range []struct{ command, state string }{{"pause", "PAUSED"}, {"resume", "RUNNING"}, {"restart", "RUNNING"}, {"stop", "STOPPED"}} {
		w := workers[i%2]
		for _, o := range decode[[2]outcome](run(t, w, step.command, "moved", odd, "--json").want(0)) {
			if status := stack.Must(api(w).Status(o.Name))(t); o.Action != step.command || o.State != step.state || status.Connector.State != step.state {
				t.Fatalf("%s gives %+v, and then the status is %+v", step.command, o, status)
			}
		}
	}
	wantStarts(t, "moved", 3)
	run(t, workers[0], "restart", odd).want(1, "is STOPPED", "binwire resume 'my shop/é'")
	run(t, workers[0], "snapshot", "moved").want(1, "it is STOPPED")
	run(t, workers[0], "__complete", "pause", "moved", "m").want(0, odd+"\n:4\n")
	run(t, workers[1], "delete", "absent", "moved", odd).want(4, "absent not found", "moved is deleted", odd+" is deleted")
	run(t, workers[1], "status", odd).want(4)
}

// hostile is a table's name that would clear a screen, and turn text round.
const hostile = "t\x1b[2J\u009b\u202e"

func TestAFailureIsShownAsTextAndCuredByApply(t *testing.T) {
	shop := newShop(t, "failing")
	table := "failing.`" + hostile + "`"
	stack.Check(t, db.Exec("CREATE TABLE "+table+" (id BIGINT UNSIGNED PRIMARY KEY)"))
	run(t, workers[0], "apply", file(t, shop)).want(0)
	stack.Check(t, db.Exec("INSERT INTO "+table+" VALUES (18446744073709551615)"))
	for _, w := range workers {
		stack.Must(api(w).AwaitTask("failing", "FAILED"))(t)
	}
	run(t, workers[0], "status").want(1, "NAME", "failing", "FAILED")
	run(t, workers[1], "status", "failing").want(1, `t\x1b[2J\u009b\u202e`, "bigint.unsigned.handling.mode", "binwire restart failing")
	run(t, workers[1], "restart", "failing").want(1, "failing has FAILED", "bigint.unsigned.handling.mode")
	run(t, workers[0], "apply", file(t, shop)).want(1, "unchanged", "failing has FAILED")
	run(t, workers[1], "apply", file(t, shop.With(stack.Config{"bigint.unsigned.handling.mode": "precise"}))).want(0, "failing is RUNNING")

	stack.Check(t, db.Exec("TRUNCATE "+table))
	stack.Check(t, stack.Eventually(func() error {
		if status := run(t, workers[0], "status", "failing").want(0); !strings.Contains(status.stdout, "Diverged tables") {
			return io.ErrNoProgress
		}
		return nil
	}))
	status := decode[struct {
		State, Worker string
		Status        struct {
			Diverged map[string]string `json:"diverged_tables"`
		}
	}](run(t, workers[0], "status", "failing", "--json").want(0))
	if status.State != "RUNNING" || status.Worker == "" || !strings.Contains(status.Status.Diverged["failing."+hostile], "without row events") {
		t.Errorf("the status is %+v", status)
	}
}

func TestStatusOfAConnectorWhoseWorkerIsFrozen(t *testing.T) {
	shop, pair := newShop(t, "frozen"), stack.WorkerConfig{Group: "frozen", Properties: []string{"session.timeout.ms=600000"}}
	owner := stack.Use(stack.StartWorker(broker, pair))(t)
	stack.Check(t, owner.Register("frozen", shop))
	other := stack.Use(stack.StartWorker(broker, pair))(t)
	stack.Must(other.AwaitTask("frozen", "RUNNING"))(t)
	stack.Check(t, owner.Freeze())
	defer owner.Kill()
	run(t, other, "status", "frozen").want(0, "RUNNING", owner.Addr(), "its worker does not answer")
}

func TestDataOnATerminalIsText(t *testing.T) {
	shop := newShop(t, "shown")
	stack.Check(t, db.Exec("CREATE TABLE shown.`"+hostile+"` (id INT PRIMARY KEY, v TEXT); INSERT INTO shown.`"+hostile+"` VALUES (1, '"+hostile+"\x7f')"))
	path := file(t, shop)
	run(t, workers[0], "apply", path).want(0)
	lines := [][]string{{"flink-ddl", "shown"}}
	for _, format := range []string{"json", "record", "simple", "table"} {
		lines = append(lines, []string{"tail", "-c", path, "--from=initial", "--exit-at-end", "--format", format})
	}
	for _, arguments := range lines {
		screen, terminal, err := pty.Open()
		stack.Check(t, err)
		var log strings.Builder
		process := command(t, workers[0], arguments...)
		process.Stdout, process.Stderr = terminal, &log
		stack.Check(t, process.Start())
		stack.Check(t, terminal.Close())
		shown, _ := io.ReadAll(screen) // it ends in an error when the command does
		stack.Check(t, screen.Close())
		text := strings.ReplaceAll(string(shown), "\r\n", "\n")
		if err := process.Wait(); err != nil || !isText(text+log.String()) || !strings.Contains(text, `[2J\u009b\u202e`) {
			t.Errorf("%q ends with %v, and shows %q and %q", arguments, err, text, &log)
		}
	}
}

// rudeServer hangs up on every caller.
func rudeServer(t *testing.T) *net.TCPAddr {
	listener := stack.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	return listener.Addr().(*net.TCPAddr)
}

func TestExitStatusesTellTheCause(t *testing.T) {
	shop, rude := newShop(t, "waiting"), rudeServer(t)
	run(t, workers[0], "status", "--url", rude.String()).want(3, "--url")
	run(t, workers[0], "status", "--url", workers[0].URL+"/elsewhere").want(3, "--url")
	run(t, workers[0], "pause", "waiting", "--user", "ann:wrong").want(3, "BINWIRE_PASSWORD")
	run(t, workers[0], "pause", "waiting").want(4)

	w := stack.Use(stack.StartWorker(broker, stack.WorkerConfig{
		Args: []string{file(t, shop.With(stack.Config{"database.port": strconv.Itoa(rude.Port)}))},
	}))(t)
	stack.Must(w.AwaitTask("waiting", "RESTARTING"))(t)
	run(t, w, "resume", "waiting", "--timeout", "2s").want(5, "waiting is not RUNNING yet", "binwire status waiting")
	run(t, w, "status", "waiting").want(0, "RESTARTING", rude.String(), "keeps trying")
	run(t, w, "restart", "waiting", "--timeout", "0").want(0, "told to restart")
}
