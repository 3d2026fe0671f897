package main

import (
	"cmp"
	"fmt"
	"log"
	"net/http"
	"slices"
	"time"

	"github.com/binwire/binwire/test/stack"
)

const (
	// warmUpTime is the least for which a contender warms up.
	warmUpTime = 3 * time.Second
	// brokerWarmUpTime is the load that the broker has had before any run is timed. It is a JVM too, and until
	// its compiler is done that takes much of a core, at the cost of whichever contender comes first.
	brokerWarmUpTime = 20 * time.Second
	// enoughTime is how long a contender's timed runs last before we do without more.
	enoughTime = 12 * time.Second
	// pollInterval is how often a run's progress is read. It does not limit the clock's precision.
	pollInterval = 100 * time.Millisecond
)

// sample is one run.
type sample struct {
	rows         int
	elapsed, cpu time.Duration
}

func (s sample) rowsPerSecond() float64 { return float64(s.rows) / s.elapsed.Seconds() }
func (s sample) cpuPerMillion() float64 { return s.cpu.Seconds() * 1e6 / float64(s.rows) }

// result is a contender's median run on a workload.
type result struct {
	sample
	workload, contender string
	runs                int
	peakMiB             float64
}

// heat is one contender's runs on one workload, in a worker of their own.
type heat struct {
	*bench
	workload workload
	stretch  stretch
	topics   topics
	worker   *stack.Worker
	config   stack.Config
}

func (b *bench) measure(c contender, h heat) (result, error) {
	worker, err := c.start(b.broker, stack.WorkerConfig{JVM: c.jvm})
	if err != nil {
		return result{}, err
	}
	defer worker.Close()

	w := h.workload
	h.worker, h.config = worker, w.format().With(c.settings)
	log.Printf("%s, %s (process %d)", w, c, worker.PID())
	samples, err := h.warmAndRepeat()
	if err != nil {
		return result{}, err
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.elapsed, b.elapsed) })
	peak, err := peakMiB(worker.PID())
	return result{sample: samples[(len(samples)-1)/2], workload: w.name, contender: c.name, runs: len(samples), peakMiB: peak}, err
}

// brokerWarmUp keeps a trial at a small scale short.
func (b *bench) brokerWarmUp() time.Duration {
	return time.Duration(min(b.scale, 1) * float64(brokerWarmUpTime))
}

func (h heat) warmAndRepeat() ([]sample, error) {
	for total := time.Duration(0); total < warmUpTime || h.warmedFor < h.brokerWarmUp(); {
		s, err := h.run("warm-up")
		if err != nil {
			return nil, err
		}
		took := max(s.elapsed, pollInterval)
		total, h.warmedFor = total+took, h.warmedFor+took
	}
	var samples []sample
	for total := time.Duration(0); len(samples) < h.runs && total < enoughTime; {
		s, err := h.run("timed")
		if err != nil {
			return nil, err
		}
		samples, total = append(samples, s), total+s.elapsed
	}
	return samples, nil
}

// run has a new connector publish the stretch, checks the topics, and empties them.
func (h heat) run(label string) (s sample, err error) {
	h.connectors++
	name := fmt.Sprintf("run%03d", h.connectors)
	if err := h.startConnector(name); err != nil {
		return s, err
	}
	s.rows = h.stretch.rows
	if s.cpu, err = h.awaitRecords(name); err != nil {
		return s, err
	}
	if err := cmp.Or(h.worker.StopConnector(name), h.worker.Delete(name)); err != nil {
		return s, err
	}
	if s.elapsed, err = h.readBack(); err != nil {
		return s, err
	}
	log.Printf("  %-7s %8.0f rows/s, %5.1f CPU s per million", label, s.rowsPerSecond(), s.cpuPerMillion())
	return s, h.topics.empty()
}

// startConnector starts a connector at the beginning of the stretch, or with a snapshot if there is none.
func (h heat) startConnector(name string) error {
	prefix := h.workload.name
	config := h.db.Connector(prefix, database).With(h.broker.History(name + "-history")).With(h.config).
		With(stack.Config{"snapshot.mode": "initial", "database.ssl.mode": h.sslMode})
	if h.stretch.load.tables != nil {
		config["table.exclude.list"] = database + ".orders," + database + ".items"
	}
	if h.stretch.start == nil {
		return h.worker.Create(name, config)
	}
	config["snapshot.mode"] = "recovery"
	stopped := map[string]any{"name": name, "config": config, "initial_state": "STOPPED"}
	if err := h.worker.Call(http.MethodPost, "/connectors", stopped, nil); err != nil {
		return err
	}
	offset := stack.Offset{Partition: map[string]any{"server": prefix}, Offset: h.stretch.start}
	if err := h.worker.SetOffset(name, offset); err != nil {
		return err
	}
	return h.worker.Resume(name)
}

// awaitRecords waits until the topics are full. It returns the CPU time that the worker has
// used since they were last seen empty, which leaves out the connector's start.
func (h heat) awaitRecords(connector string) (time.Duration, error) {
	var baseline time.Duration
	wanted, published, progressed := h.stretch.records(), 0, time.Now()
	// Asking about thousands of partitions is work for the broker too.
	pause := pollInterval * time.Duration(1+len(h.topics.names)/200)
	for ; published < wanted; time.Sleep(pause) {
		cpu, cpuErr := cpuTime(h.worker.PID())
		count, err := h.topics.count()
		switch err = cmp.Or(cpuErr, err); {
		case err != nil:
			return 0, err
		case count > published:
			published, progressed = count, time.Now()
		case time.Since(progressed) > stack.Patience:
			status, err := h.worker.Status(connector)
			return 0, cmp.Or(err, fmt.Errorf("stalled after %d of %d records: %+v", published, wanted, status))
		case published == 0:
			baseline = cpu
		}
	}
	cpu, err := cpuTime(h.worker.PID())
	return cpu - baseline, err
}
