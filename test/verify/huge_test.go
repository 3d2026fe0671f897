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

var hugeRows = flag.Int("rows", 5_000_000, "the rows of the huge table, a multiple of 100,000")

func TestHugeTableIsVerifiedAndRepairedInLittleMemory(t *testing.T) {
	const chunk, mostKiB = 100_000, 128 << 10
	rows := max(*hugeRows/chunk, 1) * chunk
	l := lab.New(t, withOwnWorker(t, plain), `CREATE TABLE counter (id INT PRIMARY KEY, n INT NOT NULL, name VARCHAR(60) DEFAULT 'a name of ordinary length', price DECIMAL(10,2) DEFAULT 1.5,
		made DATETIME(3) DEFAULT CURRENT_TIMESTAMP(3))`)
	for done := 0; done < rows; done += chunk {
		l.Tamper(fmt.Sprintf("INSERT INTO counter (id, n) SELECT %d + n, n FROM %s ORDER BY n", done, lab.Numbers(chunk)))
	}
	began := time.Now()
	l.Connect(nil)
	snapshot := time.Since(began).Seconds()
	t.Logf("the snapshot reads %.0f rows a second, and a verification %.0f", float64(rows)/snapshot, float64(rows)/l.Finds().Seconds)
	stop := l.Write(churn)
	l.Tamper(fmt.Sprintf("UPDATE counter SET name = 'other' WHERE id = %d; DELETE FROM counter WHERE id = %d; INSERT INTO counter (id, n) VALUES (%d, 0)", rows/2, rows/3, rows+1))
	l.Mends(fmt.Sprintf("different counter id=%d name", rows/2), fmt.Sprint("extra counter id=", rows/3), fmt.Sprint("missing counter id=", rows+1))
	stop()

	left := stack.Must(l.DB.Query("SELECT COUNT(*) FROM " + l.Name + ".counter"))(t)[0][0]
	t.Logf("the worker's peak is %d MiB so far", peakKiB(t, l)>>10)
	l.Exec("TRUNCATE counter")
	if stdout, stderr, status := l.Run("--repair"); status != 0 || fmt.Sprint(strings.Count(stdout, "extra "+l.Name)) != left {
		t.Fatalf("the repair of %s truncated rows exits with %d: %s", left, status, stderr)
	}
	l.Finds()
	kib := peakKiB(t, l)
	if t.Logf("with every row repaired, it is %d MiB", kib>>10); kib > mostKiB {
		t.Fail()
	}
}

func peakKiB(t *testing.T, l *lab.Lab) (kib int) {
	t.Helper()
	_, peak, _ := strings.Cut(string(stack.Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", l.Worker.PID())))(t)), "VmHWM:")
	stack.Must(fmt.Sscan(peak, &kib))(t)
	return kib
}
