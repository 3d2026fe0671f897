//go:build faults

package faults

import (
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/binwire/binwire/test/ledger"
	"github.com/binwire/binwire/test/stack"
)

var soakTime = flag.Duration("soak", 30*time.Minute, "how long TestSoak writes")

const (
	soakDatabase = "soak"
	// The soak has stages. Each begins a binlog file and a table's life, and has a large transaction and a reading of memory.
	stages = 40
	// mostMiB bounds a worker's memory. It counts as flat if it grows by no more than flatMiB and flatShare together.
	mostMiB, flatMiB, flatShare = 128, 4, 0.1
)

// soaker is a worker in one mode, and its resident memory after each stage.
type soaker struct {
	*stack.Worker
	name   string
	memory []float64
}

func TestSoak(t *testing.T) {
	t.Logf("the seed is %d", *seed)
	path := ownBinary(t)
	db, broker, err := stack.StartBoth(stack.MySQLConfig{}, stack.KafkaConfig{Properties: []string{"num.partitions=3"}})
	stack.Check(t, err)
	defer db.Close()
	defer broker.Close()
	workload := ledger.NewWorkload(*seed, soakDatabase, keyedTables...)
	workload.StepsPerAlter = 200
	writer := ledger.Writer{Server: func() *stack.MySQL { return db }, Pause: 2 * time.Millisecond}
	stack.Check(t, db.Exec(ledger.WriterSchema+"; CREATE DATABASE "+soakDatabase))
	for _, table := range keyedTables {
		stack.Check(t, errors.Join(db.Exec(workload.Definition(table.Name)), writer.Write(workload.Preload(table.Name, 10_000))))
	}
	var soakers []*soaker
	for m := range modeCount {
		soakers = append(soakers, startSoaker(t, m, path, db, broker))
	}

	began := time.Now()
	for stage := range stages {
		end := began.Add(*soakTime * time.Duration(stage+1) / stages)
		stack.Check(t, db.Exec(fmt.Sprintf(passingTable, stage)))
		for large := true; large || time.Now().Before(end); large = false {
			stack.Check(t, writer.Write(workload.Draw(large)...))
		}
		report := fmt.Sprintf("%v, %d events", time.Since(began).Round(time.Second), workload.Size())
		for _, s := range soakers {
			stack.Must(s.AwaitTask(s.name, "RUNNING"))(t)
			s.memory = append(s.memory, stack.Must(residentMiB(s.PID()))(t))
			report += fmt.Sprintf(", %s %.1f MiB", s.name, s.memory[stage])
		}
		t.Log(report)
	}
	for _, s := range soakers {
		s.expectFlatMemory(t)
		output, err := exec.CommandContext(t.Context(), path, "verify", s.name, "--url", s.URL).CombinedOutput()
		if t.Logf("binwire verify %s:\n%.2000s", s.name, output); err != nil {
			t.Errorf("binwire verify %s: %v", s.name, err)
		}
	}
}

// passingTable is the DDL that the workload lacks. It deletes its row, since a DROP would leave that in the topic.
const passingTable = `FLUSH BINARY LOGS;
	CREATE TABLE soak.passing (id INT PRIMARY KEY, c%d INT);
	INSERT INTO soak.passing VALUES (1, 1);
	DELETE FROM soak.passing;
	RENAME TABLE soak.passing TO soak.passed;
	DROP TABLE soak.passed`

func startSoaker(t *testing.T, m mode, binary string, db *stack.MySQL, broker *stack.Kafka) *soaker {
	config := stack.WorkerConfig{Binary: binary}
	if m == exactlyOnce {
		config.Properties = []string{"exactly.once.source.support=enabled"}
	}
	s := &soaker{Worker: stack.Use(stack.StartWorker(broker, config))(t), name: m.String()}
	stack.Check(t, s.Register(s.name, db.Connector(s.name, soakDatabase).With(stack.Config{"snapshot.mode": "initial"})))
	return s
}

func residentMiB(pid int) (float64, error) {
	output, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	if err != nil {
		return 0, fmt.Errorf("read the memory of process %d: %w", pid, err)
	}
	kib, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
	return kib / 1024, err
}

// expectFlatMemory compares the medians of the second quarter and the last. The first has the snapshot.
func (s *soaker) expectFlatMemory(t *testing.T) {
	const quarter = stages / 4
	median := func(readings []float64) float64 { return slices.Sorted(slices.Values(readings))[len(readings)/2] }
	early, late, most := median(s.memory[quarter:2*quarter]), median(s.memory[3*quarter:]), slices.Max(s.memory)
	t.Logf("%s: %.1f MiB in the second quarter, %.1f in the last, and at most %.1f", s.name, early, late, most)
	if late > early*(1+flatShare)+flatMiB || most > mostMiB {
		t.Errorf("the memory of %s is not flat, or is above %d MiB", s.name, mostMiB)
	}
}
