package worker_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

// startTail returns once tail says that it listens.
func startTail(t *testing.T, source string) (*exec.Cmd, io.ReadCloser) {
	t.Helper()
	command := binwire(t, "tail", source)
	stdout, log := stack.Must(command.StdoutPipe())(t), bufio.NewScanner(stack.Must(command.StderrPipe())(t))
	stack.Check(t, command.Start())
	var said string
	for log.Scan() {
		if said += log.Text() + "\n"; strings.Contains(said, "listening") {
			return command, stdout
		}
	}
	t.Fatalf("tail ends with %v:\n%s", command.Wait(), said)
	return nil, nil
}

// wantEvents checks that the next events are these, each as "table op before after".
func wantEvents(t *testing.T, lines *bufio.Scanner, events ...string) {
	t.Helper()
	for _, want := range events {
		if !lines.Scan() {
			t.Fatalf("the output ends before %s", want)
		}
		var event struct {
			Op            string
			Before, After json.RawMessage
			Source        struct{ Table string }
		}
		stack.Check(t, json.Unmarshal(lines.Bytes(), &event))
		if have := strings.Join([]string{event.Source.Table, event.Op, string(event.Before), string(event.After)}, " "); have != want {
			t.Fatalf("have %s, want %s", lines.Text(), want)
		}
	}
}

func TestTailPrintsOneTable(t *testing.T) {
	t.Parallel()
	stack.Check(t, db.Exec("CREATE DATABASE tailed; USE tailed; CREATE TABLE `a+'` (id INT PRIMARY KEY, name TEXT);"+
		"CREATE TABLE `aa'` LIKE `a+'`; CREATE TABLE `A+'` LIKE `a+'`; INSERT INTO `a+'` VALUES (0, 'past');"+
		"CREATE USER tailer IDENTIFIED BY 'p@/#:%'; GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO tailer"))
	command, stdout := startTail(t, "mysql://"+url.UserPassword("tailer", "p@/#:%").String()+"@"+db.Addr()+"/tailed.a+'")
	stack.Check(t, db.Exec("USE tailed; INSERT INTO `aa'` VALUES (1, ''); INSERT INTO `A+'` VALUES (1, '');"+
		"INSERT INTO `a+'` VALUES (1, '华为'); DELETE FROM `a+'` WHERE id = 1; ALTER TABLE `a+'` DROP name; INSERT INTO `a+'` VALUES (2)"))
	lines := bufio.NewScanner(stdout)
	wantEvents(t, lines, `a+' c null {"id":1,"name":"华为"}`, `a+' d {"id":1,"name":"华为"} null`, `a+' c null {"id":2}`)

	stack.Check(t, command.Process.Signal(os.Interrupt))
	if lines.Scan() {
		t.Errorf("there is more: %s", lines.Text())
	}
	stack.Check(t, command.Wait())
}

func TestTailPrintsADatabaseUntilThePipeCloses(t *testing.T) {
	t.Parallel()
	stack.Check(t, db.Exec("CREATE DATABASE 商店; CREATE TABLE 商店.订单 (id INT PRIMARY KEY)"))
	command, stdout := startTail(t, "mysql://root@"+db.Addr()+"/商店")
	stack.Check(t, db.Exec("USE 商店; CREATE TABLE 用户 LIKE 订单; INSERT INTO 订单 VALUES (1); INSERT INTO 用户 VALUES (2)"))
	wantEvents(t, bufio.NewScanner(stdout), `订单 c null {"id":1}`, `用户 c null {"id":2}`)

	stack.Check(t, stdout.Close())
	stack.Check(t, db.Exec("INSERT INTO 商店.订单 VALUES (3)"))
	stack.Check(t, command.Wait())
}

func TestTailExitsAtTheEnd(t *testing.T) {
	t.Parallel()
	newShop(t, "ended").insert(1)
	if output := stack.Must(binwire(t, "tail", "mysql://root@"+db.Addr()+"/ended.item", "--exit-at-end").Output())(t); len(output) > 0 {
		t.Errorf("the past is printed: %s", output)
	}
}

func TestTailRefusals(t *testing.T) {
	t.Parallel()
	newShop(t, "known")
	at := "@" + db.Addr()
	wantFailure(t, []string{"tail", "mysql://root" + at + "/unknown"}, `no database "unknown"`)
	wantFailure(t, []string{"tail", "mysql://root" + at + "/known.it_m"}, `no table "it_m"`)
	output := wantFailure(t, []string{"tail", "mysql://root:hunter2" + at + "/known"}, "password")
	if strings.Contains(output, "hunter2") {
		t.Errorf("the password shows in %s", output)
	}
}
