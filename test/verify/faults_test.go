package verify_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/verify"
	"github.com/binwire/binwire/test/stack"
	"github.com/binwire/binwire/test/verify/lab"
)

// slowLab has 2,000 counters, which a verification reads at the given rate.
func slowLab(t *testing.T, rowsPerSecond int, settings stack.Config) *lab.Lab {
	t.Helper()
	l := lab.New(t, withOwnWorker(t, plain), counters+lab.Numbers(0))
	l.Connect(stack.Config{"snapshot.max.rows.per.second": fmt.Sprint(rowsPerSecond)}.With(settings))
	l.Exec("INSERT INTO counter SELECT n, 0 FROM " + lab.Numbers(2000))
	return l
}

func start(t *testing.T, l *lab.Lab, request verify.Request) {
	t.Helper()
	stack.Check(t, l.Worker.Call(http.MethodPost, "/connectors/"+l.Name+"/verify", request, nil))
}

func isDone(r verify.Report) bool    { return r.State == verify.Done }
func isReading(r verify.Report) bool { return r.Progress.Phase == verify.Reading }

func awaitReport(t *testing.T, l *lab.Lab, wanted func(verify.Report) bool) (report verify.Report) {
	t.Helper()
	stack.Check(t, stack.Eventually(func() error {
		if err := l.Worker.Call(http.MethodGet, "/connectors/"+l.Name+"/verify", nil, &report); err != nil || wanted(report) {
			return err
		}
		return fmt.Errorf("the report is %+v", report)
	}))
	return report
}

func TestACrashInARepairLosesAndRepeatsNothing(t *testing.T) {
	const rows = 20_000
	onBoth(t, func(t *testing.T, servers lab.Servers) {
		l := lab.New(t, withOwnWorker(t, servers), counters+lab.Numbers(1000+rows)).Connect(nil)
		l.Tamper("UPDATE counter SET n = -1 WHERE id > 1000")
		stop := l.Write(churn)
		start(t, l, verify.Request{Repair: true})
		awaitReport(t, l, func(r verify.Report) bool { return r.Progress.Repaired > 0 })
		l.Worker.Kill()
		stack.Check(t, l.Worker.Start())
		stack.Must(l.Worker.AwaitTask(l.Name, "RUNNING"))(t)
		rest := l.Verify(0, "--repair").Progress.Repaired
		if t.Logf("%d rows were left to repair", rest); rest >= rows {
			t.Fail()
		}
		stop()
		l.Finds()
		repairs := replay(t, l, "counter") // in which a repeat or a gap is a wrong before
		if len(repairs) != rows || strings.Contains(l.Worker.Log(), "without skipping") {
			t.Errorf("%d rows are repaired, and the worker says:\n%s", len(repairs), l.Worker.Log())
		}
	})
}

func TestLostConnectionsAreOutlasted(t *testing.T) {
	t.Parallel()
	stack.Check(t, plain.DB.Exec("CREATE USER doomed IDENTIFIED BY 'doomed'; GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO doomed"))
	l := slowLab(t, 1500, stack.Config{"database.user": "doomed", "database.password": "doomed"})
	l.Tamper("DELETE FROM counter WHERE id = 1")
	l.Write(churn)
	start(t, l, verify.Request{Repair: true})
	awaitReport(t, l, func(r verify.Report) bool { return r.Progress.Rows > 0 })
	for _, session := range stack.Must(l.DB.Query("SELECT ID FROM information_schema.PROCESSLIST WHERE USER = 'doomed'"))(t) {
		_ = l.DB.Exec("KILL " + session[0]) // it may have ended
	}
	if report := awaitReport(t, l, isDone); report.Verdict != verify.Repaired || report.Progress.Repaired != 1 {
		t.Errorf("it has ended with %+v", report)
	}
}

func TestAnInterruptOrTheEndOfTheTaskEndsAVerification(t *testing.T) {
	t.Parallel()
	l := slowLab(t, 1, nil)
	var stderr strings.Builder
	command := l.Command()
	command.Stderr = &stderr
	stack.Check(t, command.Start())
	awaitReport(t, l, isReading)
	stack.Check(t, command.Process.Signal(os.Interrupt))
	err := command.Wait()
	if report := awaitReport(t, l, isDone); err == nil || report.Reason != "it was cancelled" || !strings.Contains(stderr.String(), "is cancelled") {
		t.Errorf("the command ends with %v and %q, and the verification with %+v", err, &stderr, report)
	}

	start(t, l, verify.Request{})
	awaitReport(t, l, isReading)
	stack.Check(t, l.Worker.StopConnector(l.Name))
	if report := awaitReport(t, l, isDone); report.Verdict != verify.Unknown || !strings.Contains(report.Reason, "task has stopped") {
		t.Errorf("it has ended with %+v", report)
	}
}

func TestARefusedRecordFailsTheRepairAndNotTheConnector(t *testing.T) {
	onBoth(t, func(t *testing.T, servers lab.Servers) {
		l := lab.New(t, servers, "CREATE TABLE t (id INT PRIMARY KEY, text MEDIUMTEXT)").Connect(stack.Config{"producer.override.max.request.size": "100000"})
		l.Tamper("INSERT INTO t VALUES (1, REPEAT('x', 2000000))")
		if result := l.Verify(1, "--repair"); !strings.Contains(result.Tables[0].Reason, "max.request.size") {
			t.Errorf("it has ended with %+v", result.Report)
		}
		l.Exec("INSERT INTO t VALUES (2, 'fits')")
		l.Finds("missing t id=1")
	})
}
