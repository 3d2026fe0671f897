package main

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/binwire/binwire/test/stack"
)

// verification is one snapshot, and the verification that followed it on the same worker.
type verification struct {
	snapshot, verify time.Duration
	// cpu is the worker's during the verification, and peakMiB its peak through both.
	cpu     time.Duration
	peakMiB float64
}

// measureVerify has binwire snapshot a table, and then verify the topic that it has made. Debezium can do no such thing.
func (b *bench) measureVerify(out io.Writer, w workload, s stretch) error {
	var runs []verification
	for i := range b.runs {
		run, err := b.verifyOnce(w, s, fmt.Sprint(w.name, i))
		if err != nil {
			return err
		}
		log.Printf("%s: snapshot %6.2f s, verify %6.2f s", w, run.snapshot.Seconds(), run.verify.Seconds())
		runs = append(runs, run)
	}
	slices.SortFunc(runs, func(a, b verification) int { return cmp.Compare(a.verify, b.verify) })
	median, rows := runs[len(runs)/2], float64(s.rows)
	_, err := fmt.Fprintf(out, "\n%-17s %16s %14s %10s %18s %13s\n%-17s %16.0f %14.0f %9.0f%% %18.1f %13.0f\n",
		fmt.Sprint(s.rows, " rows"), "snapshot rows/s", "verify rows/s", "of that", "CPU s per million", "peak RSS MiB",
		w, rows/median.snapshot.Seconds(), rows/median.verify.Seconds(), 100*median.snapshot.Seconds()/median.verify.Seconds(), median.cpu.Seconds()*1e6/rows, median.peakMiB)
	return err
}

// verifyOnce has topics of its own, since one that has been emptied counts as cut by retention.
func (b *bench) verifyOnce(w workload, s stretch, name string) (run verification, err error) {
	w.name = name
	topics, err := b.createTopics(1, w.topics())
	if err != nil {
		return run, err
	}
	worker, err := stack.StartWorker(b.broker, stack.WorkerConfig{})
	if err != nil {
		return run, err
	}
	defer worker.Close()
	config := b.db.Connector(name, database).With(w.format()).With(stack.Config{"snapshot.mode": "initial", "database.ssl.mode": b.sslMode})
	if err := worker.Register(name, config); err != nil {
		return run, err
	}
	if run.snapshot, err = timeSnapshot(worker, name); err != nil {
		return run, err
	}
	if err := run.timeVerify(worker, name, s.rows); err != nil {
		return run, err
	}
	run.peakMiB, err = memoryMiB(worker.PID(), peak)
	return run, cmp.Or(err, worker.Delete(name), topics.remove())
}

// timeSnapshot begins once the connector streams, which is when its first pass does.
func timeSnapshot(worker *stack.Worker, name string) (time.Duration, error) {
	for began := time.Now(); time.Since(began) < 10*time.Minute; time.Sleep(20 * time.Millisecond) {
		var status struct{ Snapshot struct{ Running bool } }
		if err := worker.Call("GET", "/connectors/"+name+"/status", nil, &status); err != nil || !status.Snapshot.Running {
			return time.Since(began), err
		}
	}
	return 0, fmt.Errorf("the snapshot of %s does not end", name)
}

// timeVerify times the whole command.
func (v *verification) timeVerify(worker *stack.Worker, name string, rows int) error {
	binary, err := stack.Binary()
	if err != nil {
		return err
	}
	before, err := cpuTime(worker.PID())
	if err != nil {
		return err
	}
	began := time.Now()
	printed, err := exec.Command(binary, "verify", name, "--url", worker.URL).CombinedOutput()
	if v.verify = time.Since(began); err != nil || !strings.Contains(string(printed), fmt.Sprintf("equal, %d rows", rows)) {
		return fmt.Errorf("verify does not find %d equal rows (%v): %s", rows, err, printed) //nolint:errorlint // it may be nil
	}
	after, err := cpuTime(worker.PID())
	v.cpu = after - before
	return err
}
