package verify_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
	"github.com/binwire/binwire/test/verify/lab"
)

const counters = "CREATE TABLE counter (id INT PRIMARY KEY, n INT NOT NULL); INSERT INTO counter SELECT n, 0 FROM "

// churn writes the rows of counters from 100 up to 1,000, and more beyond them. It pauses, since it would outrun a
// worker that has the race detector, and each verification would then have more to wait for than the last.
func churn(random *rand.Rand) string {
	id := 100 + random.IntN(900)
	return fmt.Sprintf([]string{
		"UPDATE counter SET n = n + 1 WHERE id = %d",
		"DELETE FROM counter WHERE id = %d",
		"INSERT INTO counter (id, n) VALUES (%d, 0) ON DUPLICATE KEY UPDATE n = n + 1",
		"UPDATE IGNORE counter SET id = id + 10000000 WHERE id = %d",
		"UPDATE counter SET n = n + 1 WHERE id BETWEEN %d AND 1000 ORDER BY id LIMIT 20",
	}[random.IntN(5)], id) + "; DO SLEEP(0.002)"
}

func TestOneOfEachKindIsFoundAndRepairedUnderWrites(t *testing.T) {
	onBoth(t, func(t *testing.T, servers lab.Servers) {
		l := lab.New(t, servers, counters+lab.Numbers(5000)).Connect(nil)
		stop := l.Write(churn)
		l.Finds()
		l.Tamper("UPDATE counter SET n = 7 WHERE id = 2; DELETE FROM counter WHERE id = 3000; INSERT INTO counter VALUES (6000, 1)")
		l.Mends("different counter id=2 n", "extra counter id=3000", "missing counter id=6000")
		stop()
		if repairs := replay(t, l, "counter"); !maps.Equal(repairs, map[string]string{"2": "u", "3000": "d-", "6000": "r"}) {
			t.Errorf("the repair has published %v", repairs)
		}
		if servers.DB != other.DB {
			return
		}
		locks := stack.Must(l.DB.Query("SELECT argument FROM mysql.general_log WHERE argument REGEXP '^(LOCK|FLUSH) .*`" + l.Name + "`'"))(t)
		if len(locks) > 0 {
			t.Errorf("the server was sent %q", locks)
		}
	})
}

func TestAWriteThatRacesARepairWins(t *testing.T) {
	onBoth(t, func(t *testing.T, servers lab.Servers) {
		l := lab.New(t, servers, counters+lab.Numbers(3000)).Connect(nil)
		l.Tamper("UPDATE counter SET n = -1 WHERE id % 3 = 0; DELETE FROM counter WHERE id % 3 = 1; INSERT INTO counter SELECT 3000 + n, 0 FROM " + lab.Numbers(1000))
		// Each key is written once, so a repair that undid a write would stay to be found.
		keys := rand.New(rand.NewPCG(3, 4)).Perm(4000)
		stop := l.Write(func(*rand.Rand) string {
			if len(keys) == 0 {
				return "DO SLEEP(0.01)"
			}
			id := keys[0]
			keys = keys[1:]
			return fmt.Sprintf("INSERT INTO counter VALUES (%d, 5) ON DUPLICATE KEY UPDATE n = 6; DO SLEEP(0.001)", id)
		})
		l.Verify(0, "--repair")
		stop()
		l.Finds()
	})
}

func TestEveryFormOfRecordIsReadAndRepaired(t *testing.T) {
	const smt = "org.apache.kafka.connect.transforms."
	forms := map[string]stack.Config{
		"envelope":      nil,
		"no tombstones": {"tombstones.on.delete": "false", "provide.transaction.metadata": "true", "skip.messages.without.change": "true"},
		"null":          lab.Unwrap("tombstone"),
		"tombstone":     lab.Unwrap("delete-to-tombstone"),
		"rewrite":       lab.Unwrap("rewrite"),
		"chain": lab.Unwrap("rewrite-with-tombstone").With(stack.Config{
			"transforms": "unwrap,time,cast,key", "transforms.cast.type": smt + "Cast$Value", "transforms.cast.spec": "weight:string",
			"transforms.time.type": smt + "TimestampConverter$Value", "transforms.time.field": "__ts_ms", "transforms.time.target.type": "Timestamp",
			"transforms.key.type": smt + "InsertField$Key", "transforms.key.static.field": "site", "transforms.key.static.value": "a",
		}),
		"another key": {"message.key.columns": "LAB.item:size"},
	}
	onBoth(t, func(t *testing.T, servers lab.Servers) {
		for name, settings := range forms {
			t.Run(name, func(t *testing.T) {
				l := lab.New(t, servers, lab.Items).Connect(settings)
				l.Exec(lab.Changes)
				l.Tamper(lab.Tampering)
				if l.Mends(lab.Tampered...); settings == nil {
					replay(t, l, "item")
				}
			})
		}
	})
}

func TestRowsFromBeforeDDLAreNoFalseAlarm(t *testing.T) {
	onBoth(t, func(t *testing.T, servers lab.Servers) {
		l := lab.New(t, servers, lab.Items).Connect(nil)
		for _, script := range lab.Alterations {
			l.Exec(script)
			l.Finds()
		}
		l.AfterAlterations("price", "note")
	})
}

func TestUnwrappedRowsFromBeforeDDLAreNoFalseAlarm(t *testing.T) {
	onBoth(t, func(t *testing.T, servers lab.Servers) {
		l := lab.New(t, servers, lab.Items).Connect(lab.Unwrap("rewrite"))
		l.Exec(strings.Join(lab.Alterations, "; "))
		l.Finds()
		l.AfterAlterations("price", "note")
	})
}

func TestDDLDuringAVerificationIsNoFalseAlarm(t *testing.T) {
	t.Parallel()
	l := lab.New(t, plain, counters+lab.Numbers(2000)).Connect(nil)
	l.Write(churn)
	turn := 0
	l.Write(func(*rand.Rand) string {
		turn++
		return "DO SLEEP(0.15); ALTER TABLE counter " + []string{"DROP x", "MODIFY n BIGINT NOT NULL", "ADD x INT DEFAULT 7 FIRST", "MODIFY n INT NOT NULL"}[turn%4]
	})
	for range 3 {
		l.Finds()
	}
}

func TestWhatDDLChangesForAConsumerIsADifference(t *testing.T) {
	t.Parallel()
	l := lab.New(t, plain, "CREATE TABLE t (id INT PRIMARY KEY, code INT NOT NULL, price DECIMAL(6,2)); INSERT INTO t VALUES (1, 11, 1.25), (2, 12, 2)").Connect(nil)
	l.Exec("ALTER TABLE t MODIFY price DECIMAL(6,1)")
	awaitDiverged(t, l, "t")
	l.Mends("different t id=1 price")
	l.Exec("ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (code)")
	l.Mends("extra t id=1", "extra t id=2", "missing t code=11", "missing t code=12")
}

func TestARowThatAnUpdateTakesToAnotherPartitionIsFollowed(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]stack.Config{
		"key": {"message.key.columns": "LAB.counter:n"},
		"routing": {
			"transforms": "p", "transforms.p.type": "io.debezium.transforms.partitions.PartitionRouting",
			"transforms.p.partition.payload.fields": "change.n", "transforms.p.partition.topic.num": "3",
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := lab.New(t, plain, counters+lab.Numbers(30)).Connect(settings)
			l.Exec("BEGIN; UPDATE counter SET n = id; UPDATE counter SET n = n + 1; UPDATE counter SET n = 0 WHERE id > 20; COMMIT")
			l.Finds()
			var want []string
			for id := 1; id <= 10; id++ {
				want = append(want, fmt.Sprintf("different counter id=%d n", id))
			}
			for range 2 { // at one place in the binlog, if no other test writes
				l.Tamper("UPDATE counter SET n = n + 1 WHERE id <= 10")
				l.Mends(want...)
			}
		})
	}
}

func TestATableWithoutAKeyIsCounted(t *testing.T) {
	onBoth(t, func(t *testing.T, servers lab.Servers) {
		l := lab.New(t, servers, "CREATE TABLE log (a INT, b TEXT); INSERT INTO log SELECT n % 5, 'x' FROM "+lab.Numbers(20)).Connect(nil)
		l.Exec("UPDATE log SET b = 'y' WHERE a = 1 LIMIT 1; DELETE FROM log WHERE a = 2 LIMIT 1")
		l.Tamper("DELETE FROM log WHERE a = 3 LIMIT 2; INSERT INTO log VALUES (4, 'x'), (NULL, NULL)")
		l.Mends(`extra log a=3, b="x"`, `extra log a=3, b="x"`, `missing log a=4, b="x"`, "missing log a=NULL, b=NULL")
		l.Exec("ALTER TABLE log ADD c INT DEFAULT 3; DELETE FROM log WHERE a = 0 LIMIT 1; UPDATE log SET c = 4 WHERE a = 4 LIMIT 1")
		l.Finds()
		l.Exec("DELETE FROM log WHERE a IS NULL; ALTER TABLE log ADD id INT AUTO_INCREMENT PRIMARY KEY; DELETE FROM log WHERE id = 1")
		l.Finds()
	})
}

func TestADeleteOfARowThatTheTopicLacksTakesNothingAway(t *testing.T) {
	t.Parallel()
	l := lab.New(t, plain, "CREATE TABLE log (a INT); INSERT INTO log VALUES (1), (1), (2)").Connect(stack.Config{"snapshot.mode": "no_data"})
	l.Exec("DELETE FROM log WHERE a = 1 LIMIT 1; UPDATE log SET a = 3 WHERE a = 2; UPDATE log SET a = 2 WHERE a = 3")
	l.Mends("missing log a=1")
}

func TestTablesThatShareATopicAreToldApart(t *testing.T) {
	routers := map[string]stack.Config{
		"logical": {"transforms.r.type": "io.debezium.transforms.ByLogicalTableRouter", "transforms.r.topic.regex": `.*\.t\d`, "transforms.r.topic.replacement": "LAB.all"},
		"regex": {
			"transforms.r.type": "org.apache.kafka.connect.transforms.RegexRouter", "transforms.r.regex": ".*", "transforms.r.replacement": "LAB.all",
			"include.schema.changes": "true", "heartbeat.interval.ms": "200",
		},
	}
	t.Parallel()
	for name, router := range routers {
		t.Run(name, func(t *testing.T) {
			l := lab.New(t, plain, "CREATE TABLE t1 (id INT PRIMARY KEY, n INT); INSERT INTO t1 VALUES (1, 1), (2, 1), (3, 1); CREATE TABLE t2 LIKE t1; INSERT INTO t2 SELECT id, 2 FROM t1")
			l.Connect(router.With(stack.Config{"transforms": "r"})).Exec("DELETE FROM t1 WHERE id = 1; ALTER TABLE t2 ADD x INT")
			l.Tamper("DELETE FROM t2 WHERE id = 2; UPDATE t1 SET n = 2 WHERE id = 3")
			l.Verify(1, "--table", l.Name+".t2")
			l.Mends("extra t2 id=2", "different t1 id=3 n")
		})
	}
}

func TestKeysAreSafeToShowAndMaskedValuesAreNot(t *testing.T) {
	t.Parallel()
	l := lab.New(t, plain, `CREATE TABLE person (name VARCHAR(30), born DATE, card VARCHAR(40), phone VARCHAR(20), PRIMARY KEY (name, born, card));
		INSERT INTO person VALUES (CONCAT('a', CHAR(27), '[2J\nb'), '1999-12-31', 'secret1', 'secret2'), ('b', '2000-01-01', 'secret3', 'secret4')`)
	l.Connect(stack.Config{"column.mask.hash.SHA-256.with.salt.pepper": "LAB.person.(card|phone)"})
	l.Finds()
	l.Tamper("UPDATE person SET phone = 'secret5' WHERE born < '2000-01-01'")
	stdout, stderr, status := l.Run()
	want := fmt.Sprintf("different %s.person name=\"a\\x1b[2J\\nb\", born=1999-12-31, card=<masked> (phone)\n%[1]s.person: 0 missing, 0 extra and 1 different, of 2 rows\n", l.Name)
	if status != 1 || stdout != want || strings.Contains(stderr, "secret") {
		t.Errorf("verify exits with %d, and prints\n%s%s", status, stdout, stderr)
	}
	l.Verify(0, "--repair")
	l.Finds()
}

func TestARepairDoesNotPublishWhatIsMaskedByNow(t *testing.T) {
	onBoth(t, func(t *testing.T, servers lab.Servers) { lab.MaskLater(t, servers, nil) })
	t.Run("unwrapped", func(t *testing.T) { lab.MaskLater(t, plain, lab.Unwrap("rewrite")) })
}

func TestARepairKeepsTheMasksThatTheTopicHad(t *testing.T) {
	t.Parallel()
	l := lab.New(t, other, lab.People).Connect(lab.Masks)
	l.Tamper("UPDATE person SET card = 'other', story = 'other' WHERE id = 1; DELETE FROM person WHERE id = 2")
	l.Mends("different person id=1 card story", "extra person id=2")
	replay(t, l, "person")
}

func TestKeysThatAreStringsAreRead(t *testing.T) {
	t.Parallel()
	l := lab.New(t, plain, counters+lab.Numbers(3)).Connect(stack.Config{"key.converter": "org.apache.kafka.connect.storage.StringConverter"})
	l.Tamper("DELETE FROM counter WHERE id = 1; UPDATE counter SET n = 1 WHERE id = 2")
	l.Mends(`extra counter "Struct{id=1}"`, `different counter "Struct{id=2}" n`)
}

func TestRowsThatNoSnapshotHasReadAreMissing(t *testing.T) {
	t.Parallel()
	l := lab.New(t, plain, counters+lab.Numbers(3)).Connect(stack.Config{"snapshot.mode": "no_data"})
	l.Exec("UPDATE counter SET n = 1 WHERE id = 1; DELETE FROM counter WHERE id = 2")
	l.Mends("missing counter id=3")
}
