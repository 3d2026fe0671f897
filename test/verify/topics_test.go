package verify_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/internal/verify"
	"github.com/binwire/binwire/test/stack"
	"github.com/binwire/binwire/test/verify/lab"
)

func admin(t *testing.T) *kadm.Client {
	t.Helper()
	client := stack.Must(plain.Broker.Admin())(t)
	t.Cleanup(client.Close)
	return client
}

func awaitDiverged(t *testing.T, l *lab.Lab, tables ...string) {
	t.Helper()
	stack.Check(t, stack.Eventually(func() error {
		diverged := l.Status().Diverged
		for _, table := range tables {
			if diverged[l.Name+"."+table] == "" {
				return fmt.Errorf("the status has %v", diverged)
			}
		}
		if len(diverged) != len(tables) {
			return stack.GiveUp(fmt.Errorf("the status has %v", diverged))
		}
		return nil
	}))
}

func TestWhatChangesWithoutRowEventsIsDivergedUntilItIsRepaired(t *testing.T) {
	onBoth(t, func(t *testing.T, servers lab.Servers) {
		l := lab.New(t, servers, counters+lab.Numbers(2)+`;
			CREATE TABLE part (id INT PRIMARY KEY) PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (2), PARTITION high VALUES LESS THAN MAXVALUE);
			CREATE TABLE root (id INT PRIMARY KEY, n INT);
			CREATE TABLE child (id INT PRIMARY KEY, root INT, FOREIGN KEY (root) REFERENCES root (id) ON DELETE CASCADE);
			CREATE TABLE leaf (id INT PRIMARY KEY, child INT, FOREIGN KEY (child) REFERENCES child (id) ON DELETE SET NULL);
			CREATE TABLE follower (id INT PRIMARY KEY, root INT, FOREIGN KEY (root) REFERENCES root (id) ON UPDATE CASCADE);
			INSERT INTO part VALUES (1), (2); INSERT INTO root VALUES (1, 0), (2, 0); INSERT INTO child VALUES (1, 1); INSERT INTO leaf VALUES (1, 1); INSERT INTO follower VALUES (1, 2)`)
		l.Connect(stack.Config{"table.exclude.list": "LAB.(root|trunk)"})
		l.Exec("RENAME TABLE root TO trunk; UPDATE trunk SET n = 1; TRUNCATE counter; ALTER TABLE part DROP PARTITION low")
		awaitDiverged(t, l, "counter", "part")
		l.Mends("extra counter id=1", "extra counter id=2", "extra part id=1")
		awaitDiverged(t, l)
		if logsCascades(t, l) {
			return
		}
		l.Exec("DELETE FROM trunk WHERE id = 1; UPDATE trunk SET id = 3")
		awaitDiverged(t, l, "child", "leaf", "follower")
		l.Verify(0, "--repair", "--table", l.Name+".child")
		l.Restart(nil)
		awaitDiverged(t, l, "leaf", "follower")
		l.Mends("different leaf id=1 child", "different follower id=1 root")
		awaitDiverged(t, l)
		replay(t, l, "leaf")
	})
}

func TestADivergenceFollowsARenameAndEndsWithItsTable(t *testing.T) {
	t.Parallel()
	l := lab.New(t, plain, counters+lab.Numbers(1)+"; CREATE TABLE gone (id INT PRIMARY KEY)").Connect(nil)
	l.Exec("TRUNCATE counter; TRUNCATE gone; DROP TABLE gone; RENAME TABLE counter TO tally")
	awaitDiverged(t, l, "counter", "gone", "tally")
	l.Finds("extra tally id=1")
	awaitDiverged(t, l, "tally")
	l.Verify(0, "--repair")
	awaitDiverged(t, l)
}

func TestATableWhoseCascadesNeverPauseIsNotCalledEqual(t *testing.T) {
	t.Parallel()
	l := lab.New(t, plain, `CREATE TABLE root (id INT PRIMARY KEY);
		CREATE TABLE child (id INT PRIMARY KEY, root INT, FOREIGN KEY (root) REFERENCES root (id) ON DELETE CASCADE)`).Connect(nil)
	if logsCascades(t, l) {
		l.Finds()
		return
	}
	l.Write(func(*rand.Rand) string {
		return "BEGIN; DELETE FROM root; INSERT INTO root VALUES (1); INSERT INTO child VALUES (1, 1); COMMIT"
	})
	l.CannotTell("may have changed without row events")
	awaitDiverged(t, l, "child")
}

func logsCascades(t *testing.T, l *lab.Lab) bool {
	t.Helper()
	return len(stack.Must(l.DB.Query("SHOW VARIABLES WHERE Variable_name = 'innodb_native_foreign_keys' AND Value = 'OFF'"))(t)) > 0
}

func TestATruncationThatIsPublishedEmptiesTheReplay(t *testing.T) {
	t.Parallel()
	l := lab.New(t, plain, counters+lab.Numbers(20)).Connect(stack.Config{"skipped.operations": "none"})
	l.Exec("UPDATE counter SET n = 1; TRUNCATE counter; INSERT INTO counter SELECT n, 2 FROM " + lab.Numbers(10))
	l.Tamper("INSERT INTO counter VALUES (15, 1)")
	l.Mends("missing counter id=15")
}

func TestManyDifferencesAreListedAndRepaired(t *testing.T) {
	t.Parallel()
	const rows = 20_000
	l := lab.New(t, plain, counters+lab.Numbers(rows)).Connect(nil)
	l.Exec("TRUNCATE counter")
	keys := map[string]bool{}
	for _, d := range l.Verify(0, "--repair").Differences {
		keys[d.Key] = d.Kind == verify.ExtraRow
	}
	if len(keys) != rows || !keys["id=1"] || len(replay(t, l, "counter")) != rows {
		t.Errorf("%d keys are listed", len(keys))
	}
	l.Finds()
}

func TestAKeyIsFollowedIntoPartitionsThatWereAdded(t *testing.T) {
	t.Parallel()
	l := lab.New(t, plain, counters+lab.Numbers(50)).Connect(nil)
	stack.Check(t, stack.Must(admin(t).CreatePartitions(t.Context(), 4, l.Topic("counter")))(t).Error())
	l.Restart(nil)
	l.Exec("UPDATE counter SET n = 1 WHERE id < 20; DELETE FROM counter WHERE id BETWEEN 20 AND 40")
	l.Tamper("DELETE FROM counter WHERE id IN (1, 41); UPDATE counter SET n = 5 WHERE id = 42")
	l.Mends("extra counter id=1", "extra counter id=41", "different counter id=42 n")
}

func TestACompactedTopicIsNoFalseAlarm(t *testing.T) {
	t.Parallel()
	l := lab.New(t, plain, counters+lab.Numbers(1000))
	settings := map[string]*string{"cleanup.policy": new("compact"), "segment.ms": new("100"), "min.cleanable.dirty.ratio": new("0.01")}
	stack.Must(admin(t).CreateTopic(t.Context(), 1, 1, settings, l.Topic("counter")))(t)
	l.Connect(nil).Write(churn)
	stack.Check(t, stack.Eventually(func() error {
		l.Finds()
		if records := stack.Must(l.Broker.Read(stack.Committed, l.Topic("counter")))(t); int64(len(records)) > records[len(records)-1].Offset {
			return errors.New("the topic has not been compacted yet")
		}
		return nil
	}))
	l.Finds()
}

func TestARecreatedTopicIsRepairedForGood(t *testing.T) {
	t.Parallel()
	l := lab.New(t, plain, counters+lab.Numbers(2)).Connect(nil)
	l.Finds()
	stack.Check(t, l.Worker.StopConnector(l.Name))
	stack.Must(admin(t).DeleteTopic(t.Context(), l.Topic("counter")))(t)
	stack.Check(t, stack.Eventually(func() error {
		if topics := stack.Must(l.Broker.Topics())(t); strings.Contains(strings.Join(topics, " ")+" ", l.Topic("counter")+" ") {
			return errors.New("the topic is still there")
		}
		return nil
	}))
	l.Restart(nil)
	awaitDiverged(t, l, "counter")
	l.Mends("missing counter id=1", "missing counter id=2")
	l.Restart(nil)
	awaitDiverged(t, l)
}

// Debezium's snapshot spaces JSON, and gives a TIMESTAMP all its digits. Its records have no id.
func TestRecordsOfOtherWritersAreRead(t *testing.T) {
	t.Parallel()
	l := lab.New(t, plain, `CREATE TABLE t (id INT PRIMARY KEY, doc JSON, seen TIMESTAMP(3) NULL);
		INSERT INTO t SELECT n, '{"a b": [1, "c\\" d"]}', '2020-01-02 03:04:05.120' FROM `+lab.Numbers(4))
	l.Connect(nil).Finds()
	client := stack.Must(l.Broker.Client())(t)
	defer client.Close()
	envelope := `{"before":null,"after":{"id":%d,"doc":"{\"a b\": [1, \"c\\\" %s\"]}","seen":"2020-01-02T03:04:05.120000Z"},"source":{"version":"0.9.5.Final"},"op":"c"}`
	for id, value := range map[int][]byte{1: fmt.Appendf(nil, envelope, 1, "d"), 2: fmt.Appendf(nil, envelope, 2, " d"), 3: nil, 4: []byte("{oops"), 5: []byte("[]")} {
		stack.Check(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: l.Topic("t"), Key: fmt.Appendf(nil, `{"id":%d}`, id), Value: value}).FirstErr())
	}
	l.Mends("different t id=2 doc", "missing t id=3", "different t id=4", "extra t id=5")
	stack.Check(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: l.Topic("t"), Key: []byte("{"), Value: []byte("x")}).FirstErr())
	l.CannotTell("cannot read offset")
}

func TestItSaysWhyItCannotTell(t *testing.T) {
	t.Parallel()
	for words, settings := range map[string]stack.Config{
		"drops its deletes":  lab.Unwrap("drop"),
		"skipped.operations": {"skipped.operations": "d"},
		"value.converter":    {"value.converter": "org.apache.kafka.connect.storage.StringConverter"},
		"transform f drops":  {"transforms": "f", "transforms.f.type": "io.debezium.transforms.Filter", "transforms.f.language": "expr", "transforms.f.condition": "true"},
		"read through a query": {
			"snapshot.select.statement.overrides": "LAB.counter", "snapshot.select.statement.overrides.LAB.counter": "SELECT * FROM counter WHERE id = 1",
		},
		"snapshot is still running": {"snapshot.delay.ms": "600000"},
		"several of its rows":       lab.Unwrap("rewrite").With(stack.Config{"message.key.columns": "LAB.counter:n"}),
	} {
		t.Run(words, func(t *testing.T) {
			l := lab.New(t, plain, counters+lab.Numbers(3))
			if settings["snapshot.delay.ms"] != "" {
				l.Register(settings)
			} else {
				l.Connect(settings)
			}
			l.CannotTell(words, "--repair")
		})
	}
}

func TestATableWithAKeyIsRatherNotReadThanLocked(t *testing.T) {
	t.Parallel()
	l := lab.New(t, plain, "CREATE TABLE t (id INT PRIMARY KEY) ENGINE=MyISAM; INSERT INTO t VALUES (1)").Connect(nil)
	l.CannotTell("without a lock")
}

func TestATopicThatRetentionHasCutCannotBeTold(t *testing.T) {
	t.Parallel()
	l := lab.New(t, plain, counters+lab.Numbers(30)).Connect(nil)
	l.Finds()
	var cut kadm.Offsets
	cut.AddOffset(l.Topic("counter"), 1, 2, -1)
	stack.Check(t, stack.Must(admin(t).DeleteRecords(t.Context(), cut))(t).Error())
	l.CannotTell("retention has cut")
	l.CannotTell("no such table", "--table", "no.such")
}

func TestAnIdleConnectorIsVerifiedUntilItsTableChanges(t *testing.T) {
	t.Parallel()
	l := lab.New(t, plain, counters+lab.Numbers(3)).Connect(nil)
	stack.Check(t, l.Worker.StopConnector(l.Name))
	l.Tamper("DELETE FROM counter WHERE id = 1")
	l.Finds("extra counter id=1")
	l.CannotTell("only a running one", "--repair")
	l.Exec("UPDATE counter SET n = 1")
	l.CannotTell("is STOPPED")
}

func TestOneVerificationRunsAtATimeUntilItIsCancelled(t *testing.T) {
	t.Parallel()
	l := slowLab(t, 1, nil)
	for _, call := range []struct {
		method, path string
		body         any
		code         int
	}{
		{http.MethodGet, "", nil, http.StatusNotFound},
		{http.MethodPost, "", map[string]string{"table": "a.b"}, http.StatusBadRequest},
		{http.MethodPost, "", verify.Request{}, 0},
		{http.MethodPost, "", verify.Request{}, http.StatusConflict},
		{http.MethodGet, "/differences", nil, http.StatusConflict},
		{http.MethodDelete, "?id=other", nil, http.StatusNotFound},
		{http.MethodDelete, "", nil, 0},
		{http.MethodGet, "/differences?page=-1", nil, http.StatusBadRequest},
		{http.MethodGet, "/differences?page=9223372036854775807", nil, 0},
	} {
		err := l.Worker.Call(call.method, "/connectors/"+l.Name+"/verify"+call.path, call.body, nil)
		if refused, is := errors.AsType[*stack.HTTPError](err); is && refused.Code != call.code || !is && (err != nil || call.code != 0) {
			t.Errorf("%s %s gives %v, and not %d", call.method, call.path, err, call.code)
		}
	}
	if report := awaitReport(t, l, isDone); report.Verdict != verify.Unknown || report.Reason != "it was cancelled" {
		t.Errorf("it has ended with %+v", report)
	}
}
