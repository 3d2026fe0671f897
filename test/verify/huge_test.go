//go:build huge

package verify_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/binwire/binwire/test/stack"
	"github.com/binwire/binwire/test/verify/lab"
)

var hugeRows = flag.Int("rows", 5_000_000, "the rows of the huge table")

func TestHugeTableIsVerifiedAndRepairedInLittleMemory(t *testing.T) {
	l, rows := hugeLab(t, *hugeRows)
	began := time.Now()
	l.Connect(nil)
	snapshot := time.Since(began).Seconds()
	t.Logf("the snapshot reads %.0f rows a second, and a verification %.0f", float64(rows)/snapshot, float64(rows)/l.Finds().Seconds)
	l.Write(churn)
	l.Tamper(fmt.Sprintf("UPDATE counter SET name = 'other' WHERE id = %d; DELETE FROM counter WHERE id = %d; INSERT INTO counter (id, n) VALUES (%d, 0)", rows/2, rows/3, rows+1))
	l.Mends(fmt.Sprintf("different counter id=%d name", rows/2), fmt.Sprint("extra counter id=", rows/3), fmt.Sprint("missing counter id=", rows+1))
	wantLittleMemory(t, l)
}

func TestHugeTruncationIsRepairedInLittleMemory(t *testing.T) {
	l, rows := hugeLab(t, *hugeRows/5)
	l.Connect(nil).Exec("TRUNCATE counter")
	if stdout, stderr, status := l.Run("--repair"); status != 0 || strings.Count(stdout, "extra "+l.Name) != rows {
		t.Fatalf("the repair of %d truncated rows exits with %d: %s", rows, status, stderr)
	}
	l.Finds()
	wantLittleMemory(t, l)
}

// hugeLab has a table of at least so many counters, and no connector yet.
func hugeLab(t *testing.T, least int) (l *lab.Lab, rows int) {
	t.Helper()
	const chunk = 100_000
	l = lab.New(t, withOwnWorker(t, plain), `CREATE TABLE counter (id INT PRIMARY KEY, n INT NOT NULL, name VARCHAR(60) DEFAULT 'a name of ordinary length',
		price DECIMAL(10,2) DEFAULT 1.5, made DATETIME(3) DEFAULT CURRENT_TIMESTAMP(3))`)
	for ; rows < least; rows += chunk {
		l.Tamper(fmt.Sprintf("INSERT INTO counter (id, n) SELECT %d + n, n FROM %s ORDER BY n", rows, lab.Numbers(chunk)))
	}
	return l, rows
}

func wantLittleMemory(t *testing.T, l *lab.Lab) {
	t.Helper()
	const mostKiB = 128 << 10
	_, peak, _ := strings.Cut(string(stack.Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", l.Worker.PID())))(t)), "VmHWM:")
	var kib int
	stack.Must(fmt.Sscan(peak, &kib))(t)
	if t.Logf("the worker's peak is %d MiB", kib>>10); kib > mostKiB {
		t.Fail()
	}
}
