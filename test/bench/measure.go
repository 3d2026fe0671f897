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
	// peakMiB is 0 for the limit, which has no process of its own.
	peakMiB float64
	// local marks a reader without Kafka.
	local bool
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

func (h heat) measure(c contender) ([]result, error) {
	if c.name == limit {
		return measureLimits(h)
	}
	measure := h.measureWorker
	if c.read != nil {
		measure = h.measureReader
	}
	r, err := measure(c)
	return []result{r}, err
}

func (h heat) measureWorker(c contender) (result, error) {
	w, start := h.workload, stack.WorkerConfig{JVM: c.jvm}
	h.config = w.format().With(c.settings)
	if w.avro { // under Apicurio's class, since Confluent's cannot be had for Debezium
		registry, err := stack.StartRegistry()
		if err != nil {
			return result{}, err
		}
		defer registry.Close()
		if start.Properties, err = stack.ApicurioPlugin(); err != nil {
			return result{}, err
		}
		h.config = c.settings.With(registry.ApicurioAvro()).With(stack.Config{"schema.name.adjustment.mode": "avro"})
	}
	if w.transactional {
		start.Properties = append(start.Properties, "exactly.once.source.support=enabled")
	}
	start.Properties = append(start.Properties, "bootstrap.servers="+h.brokerAddr())
	worker, err := c.start(h.broker, start)
	if err != nil {
		return result{}, err
	}
	defer worker.Close()

	h.worker = worker
	log.Printf("%s, %s (process %d)", w, c, worker.PID())
	if err := h.warmUp(); err != nil {
		return result{}, err
	}
	r, err := h.repeat(c.name, h.runConnector)
	if err != nil {
		return result{}, err
	}
	r.peakMiB, err = memoryMiB(worker.PID(), peak)
	return r, err
}

// scaled keeps a trial at a small scale short.
func (b *bench) scaled(warmUp time.Duration) time.Duration {
	return time.Duration(min(b.scale, 1) * float64(warmUp))
}

func (h heat) warmUp() error {
	if h.workload.once {
		return nil
	}
	for total := time.Duration(0); total < h.scaled(warmUpTime) || h.warmedFor < h.scaled(brokerWarmUpTime); {
		s, err := h.run("warm-up", h.runConnector)
		if err != nil {
			return err
		}
		took := max(s.elapsed, pollInterval)
		total, h.warmedFor = total+took, h.warmedFor+took
	}
	return nil
}

// publisher publishes the stretch once, and returns the CPU time that it took.
type publisher func() (time.Duration, error)

// repeat makes a contender's timed runs.
func (h heat) repeat(contender string, publish publisher) (result, error) {
	return h.median(contender, func() (sample, error) { return h.run("timed", publish) })
}

func (h heat) median(contender string, run func() (sample, error)) (result, error) {
	var samples []sample
	for total := time.Duration(0); len(samples) < h.runs && total < enoughTime; {
		s, err := run()
		if err != nil {
			return result{}, err
		}
		if samples, total = append(samples, s), total+s.elapsed; h.workload.once {
			break
		}
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.elapsed, b.elapsed) })
	return result{sample: samples[(len(samples)-1)/2], workload: h.workload.name, contender: contender, runs: len(samples)}, nil
}

// run empties the topics, has the stretch published, and checks them.
func (h heat) run(label string, publish publisher) (s sample, err error) {
	if err := h.topics.empty(); err != nil {
		return s, err
	}
	s.rows = h.stretch.rows
	if s.cpu, err = publish(); err != nil {
		return s, err
	}
	if s.elapsed, err = h.readBack(); err != nil {
		return s, err
	}
	log.Printf("  %-7s %8.0f rows/s, %5.1f CPU s per million", label, s.rowsPerSecond(), s.cpuPerMillion())
	return s, nil
}

// runConnector has a new connector publish the stretch.
func (h heat) runConnector() (time.Duration, error) {
	h.connectors++
	name := fmt.Sprintf("run%03d", h.connectors)
	if err := h.startConnector(name); err != nil {
		return 0, err
	}
	cpu, err := h.awaitRecords(name)
	if err != nil {
		return 0, err
	}
	return cpu, cmp.Or(h.worker.StopConnector(name), h.worker.Delete(name))
}

// startConnector starts a connector at the beginning of the stretch, or with a snapshot if there is none.
func (h heat) startConnector(name string) error {
	prefix := h.workload.name
	config := h.connector().With(h.broker.History(name + "-history")).With(h.config).
		With(stack.Config{"snapshot.mode": "initial", "database.ssl.mode": h.sslMode})
	if h.workload.topic != "" { // the routers are for rows
		config["include.schema.changes"] = "false"
	}
	config["table.exclude.list"] = h.stretch.load.excluded()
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
	// The markers of transactions have been counted as records, so a few may be still to come.
	for last := 0; h.workload.transactional && published > last; {
		time.Sleep(5 * pollInterval)
		count, err := h.topics.count()
		if last, published = published, count; err != nil {
			return 0, err
		}
	}
	cpu, err := cpuTime(h.worker.PID())
	return cpu - baseline, err
}
