package start_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/binwire/binwire/test/stack"
)

func (s server) tail(arguments ...string) *exec.Cmd {
	arguments = append([]string{"tail", "mysql://root@" + s.Addr() + "/s"}, arguments...)
	return exec.CommandContext(patient(s.t), stack.Must(stack.Binary())(s.t), arguments...)
}

// dump runs tail to the end of the binlog, with its log on a pipe.
func (s server) dump(arguments ...string) []string {
	s.t.Helper()
	var log strings.Builder
	command := s.tail(append(arguments, "--exit-at-end")...)
	command.Stderr = &log
	output, err := command.Output()
	if err != nil || strings.ContainsAny(log.String(), "\r\x1b") {
		s.t.Fatalf("tail ends with %v, or draws on a pipe: %q", err, log.String())
	}
	return summaries(s.t, output)
}

// follow returns once tail says that it listens.
func (s server) follow(from string) *bufio.Scanner {
	s.t.Helper()
	command := s.tail("--from", from)
	output, log := stack.Must(command.StdoutPipe())(s.t), bufio.NewScanner(stack.Must(command.StderrPipe())(s.t))
	stack.Check(s.t, command.Start())
	var said string
	for !strings.Contains(said, "listening") {
		if !log.Scan() {
			s.t.Fatalf("tail --from %s ends with %v:\n%s", from, command.Wait(), said)
		}
		said += log.Text() + "\n"
	}
	s.t.Cleanup(func() {
		_ = command.Process.Signal(os.Interrupt) // the test's context may have ended it
		_ = command.Wait()
	})
	return bufio.NewScanner(output)
}

func (s server) prints(lines *bufio.Scanner, want []string) {
	s.t.Helper()
	var got []string
	for len(got) < len(want) && lines.Scan() {
		got = append(got, summary(s.t, lines.Bytes()))
	}
	equal(s.t, got, want)
}

func (s server) worker() *stack.Worker {
	return stack.Use(stack.StartWorker(broker, stack.WorkerConfig{Properties: []string{"value.converter.schemas.enable=false"}}))(s.t)
}

// holds checks that a topic comes to hold just these events.
func (s server) holds(topic string, want ...[]string) {
	s.t.Helper()
	var got []string
	if count := len(slices.Concat(want...)); count > 0 {
		for _, record := range stack.Must(broker.Await(count, topic))(s.t) {
			got = append(got, summary(s.t, record.Value))
		}
	}
	equal(s.t, got, want...)
}

func TestEachStartModeThroughKafkaAndTail(t *testing.T) {
	onBoth(t, "", func(s server) {
		s.purge()
		s.exec("CREATE TABLE t (id INT PRIMARY KEY, a INT); INSERT INTO t VALUES (1, 10)")
		at, mark := nextSecond(), s.here()
		s.exec("INSERT INTO t VALUES (2, 20); ALTER TABLE t CHANGE a b CHAR(2); INSERT INTO t VALUES (3, 'x')")
		changes := []string{`c t {"id":1,"a":10}`, `c t {"id":2,"a":20}`, `c t {"id":3,"b":"x"}`}
		type trial struct {
			from       string
			properties stack.Config
			past       []string
		}
		trials := []trial{
			{"initial", stack.Config{"scan.startup.mode": "initial"}, []string{`r t {"id":1,"b":"10"}`, `r t {"id":2,"b":"20"}`, `r t {"id":3,"b":"x"}`}},
			{"earliest", earliest, changes},
			{"latest", stack.Config{"scan.startup.mode": "latest-offset"}, nil},
			{mark.file + ":" + mark.pos, mark.byFile(), changes[1:]},
			{at.In(time.FixedZone("", 8*3600)).Format(time.RFC3339), byTime(at), changes[1:]},
		}
		if s.hasGTIDs() {
			trials = append(trials, trial{mark.gtids, mark.byGTIDs(), changes[1:]})
		}

		w, tails := s.worker(), make([]*bufio.Scanner, len(trials))
		name := func(i int) string { return fmt.Sprint(w.Group, "-", i) }
		for i, trial := range trials {
			stack.Check(s.t, w.Create(name(i), s.connector(name(i), trial.properties)))
			tails[i] = s.follow(trial.from)
		}
		for i, trial := range trials {
			stack.Must(w.AwaitTask(name(i), "RUNNING"))(s.t)
			s.holds(name(i)+".s.t", trial.past)
			s.prints(tails[i], trial.past)
		}
		s.exec("INSERT INTO t VALUES (4, 'y'); ALTER TABLE t DROP b;" + insert("t", 5))
		live := append([]string{`c t {"id":4,"b":"y"}`}, ids("c t", 5)...)
		for i, trial := range trials {
			s.holds(name(i)+".s.t", trial.past, live)
			s.prints(tails[i], live)
			stack.Check(s.t, w.StopConnector(name(i)))
		}

		// With a stored position, no start mode applies.
		s.exec(insert("t", 6))
		for i := range trials {
			stack.Check(s.t, w.Update(name(i), s.connector(name(i), trials[(i+1)%len(trials)].properties)))
			stack.Check(s.t, w.Resume(name(i)))
		}
		for i, trial := range trials {
			s.holds(name(i)+".s.t", trial.past, live, ids("c t", 6))
		}
	})
}

func awaitStatus(t *testing.T, w *stack.Worker, name, part string, present bool) {
	t.Helper()
	stack.Check(t, stack.Eventually(func() error {
		var status any
		if err := w.Call("GET", "/connectors/"+name+"/status", nil, &status); err != nil || strings.Contains(fmt.Sprint(status), part) == present {
			return err
		}
		return fmt.Errorf("the presence of %q is not %v in %v", part, present, status)
	}))
}

func TestAConnectorsLifeInAWorker(t *testing.T) {
	onBoth(t, table("t", 1)+table("u", 1), func(s server) {
		w := s.worker()
		name := w.Group
		put := func(properties stack.Config) { stack.Check(s.t, w.Update(name, s.connector(name, properties))) }
		says(s.t, fmt.Sprint(w.Create(name, s.connector(name, earliest.With(mode("initial"))))), "400", "scan.startup.mode", "snapshot.mode=initial")
		put(place{file: "mysql-bin.000000", pos: "4"}.byFile())
		says(s.t, stack.Must(w.AwaitTask(name, "FAILED"))(s.t).Trace, "the first position that works")

		put(stack.Config{tables: "s.t,s.later"})
		s.holds(name+".s.t", ids("r t", 1))
		awaitStatus(s.t, w, name, "`s.later` matches no table", true)
		s.exec(table("later", 1))
		awaitStatus(s.t, w, name, "matches no table", false)

		// The added table waits, while the others stream, and a crash comes in between.
		put(stack.Config{"snapshot.delay.ms": "3600000"})
		awaitStatus(s.t, w, name, "state:waiting table:s.u", true)
		s.exec(insert("t", 2) + insert("u", 2))
		s.holds(name+".s.t", ids("r t", 1), ids("c t", 2))
		w.Kill()
		stack.Check(s.t, w.Start())
		stack.Check(s.t, stack.Eventually(func() error { return w.Update(name, s.connector(name, nil)) }))
		s.holds(name+".s.u", ids("r u", 1, 2))
		s.holds(name+".s.later", ids("c later", 1))

		stack.Check(s.t, w.StopConnector(name))
		stack.Check(s.t, w.ResetOffsets(name))
		stack.Check(s.t, w.Resume(name))
		s.holds(name+".s.t", ids("r t", 1), ids("c t", 2), ids("r t", 1, 2))
	})
}

func TestTailDumpsTables(t *testing.T) {
	onBoth(t, table("t", 1, 2)+table("u", 3)+table("empty_one"), func(s server) {
		equal(s.t, s.dump("--from", "initial"), ids("r t", 1, 2), ids("r u", 3))
		equal(s.t, s.dump("--set", "snapshot.mode=initial_only"), ids("r t", 1, 2), ids("r u", 3))
	})
}

func TestTailTakesProperties(t *testing.T) {
	s := use(t, withGTIDs, "CREATE TABLE t (id DECIMAL(3,1) PRIMARY KEY, a INT, b INT); INSERT INTO t VALUES (1.5, 1, 2)")
	equal(t, s.dump("--from=initial", "--set=decimal.handling.mode=string", "--set=column.exclude.list=s.t.a,s.t.b"), []string{`r t {"id":"1.5"}`})

	for arguments, cause := range map[string]string{
		"--from=yesterday":                              "RFC 3339",
		"--from=2001-01-01T00:00:00Z":                   "the first position that works",
		"--set=decimal.handling.mode=no":                "decimal.handling.mode",
		"--from=latest --set=snapshot.mode=initial":     "remove one of them",
		"--from=latest --set=scan.startup.mode=initial": "remove one of them",
	} {
		command := s.tail(strings.Fields(arguments)...)
		output, err := command.CombinedOutput()
		if says(t, string(output), cause); command.ProcessState.ExitCode() != 1 {
			t.Errorf("%s ends with %v", arguments, err)
		}
	}
}

// A new server's first binlog has what set it up, some of it as statements.
func TestTheEarliestOfANewServer(t *testing.T) {
	t.Parallel()
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{WithoutGTIDs: true}))(t)
	stack.Check(t, db.Exec(`USE mysql; SET binlog_format = STATEMENT; TRUNCATE time_zone; INSERT INTO time_zone (Use_leap_seconds) VALUES ('N');
		SET @zone = LAST_INSERT_ID(); INSERT INTO time_zone_name VALUES ('Here', @zone);
		CREATE USER app IDENTIFIED BY 'pw'; GRANT ALL ON s.* TO app; FLUSH PRIVILEGES`))
	s := use(t, db, table("t", 1))
	equal(t, s.dump("--from=earliest"), ids("c t", 1))

	// Once it has GTIDs, MySQL no longer sends what it logged without them.
	anonymous, sent := s.here(), ids("c t", 1)
	if !s.IsMariaDB() {
		s.exec("SET GLOBAL enforce_gtid_consistency = ON; SET GLOBAL gtid_mode = OFF_PERMISSIVE; SET GLOBAL gtid_mode = ON_PERMISSIVE; SET GLOBAL gtid_mode = ON")
		s.refuses(anonymous.byFile(), "that the server can send")
		sent = nil
	}
	s.exec(table("u"))
	mark := s.here()
	s.exec(insert("u", 2) + "DROP TABLE u")
	equal(t, s.dump("--from=earliest"), sent, ids("c u", 2))
	s.life(mark.byFile()).delivers(ids("c u", 2))
	s.life(mark.byGTIDs()).delivers(ids("c u", 2))
}
