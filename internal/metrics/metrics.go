// Package metrics describes a worker and its connectors in Prometheus's text format.
//
// It keeps nothing. Each scrape reads what the connectors' monitors hold at that moment, and
// waits for neither MySQL nor Kafka. Any goroutine may call it.
package metrics

import (
	"io"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/worker"
)

// MediaType is that of what Write writes.
const MediaType = "text/plain; version=0.0.4; charset=utf-8"

// otherTables stands for those beyond [connector.MaxSeries].
const otherTables = "(others)"

// Worker is what a scrape needs of a [worker.Worker].
type Worker interface {
	Health() error
	Members() (self string, members []worker.Member)
	ObserveAll() []worker.Observed
}

// Write describes a worker, and the connectors that it answers for.
func Write(out io.Writer, w Worker, version string) error {
	s := scrape{byName: map[string]*dto.MetricFamily{}}
	_, members := w.Members()
	s.add(buildInfo, 1, "version", version)
	s.add(workerHealthy, oneIf(w.Health() == nil))
	s.add(workers, float64(len(members)))
	for _, c := range w.ObserveAll() {
		s.addState(c.Connector)
		s.addFigures(c.Name, c.Monitor.Figures())
		s.addRows(c.Name, c.Monitor)
		s.addSnapshot(c.Name, c.Snapshot())
	}
	for _, family := range s.families {
		if _, err := expfmt.MetricFamilyToText(out, family); err != nil {
			return err
		}
	}
	return nil
}

func (s *scrape) addState(c worker.Connector) {
	for _, each := range []worker.State{worker.Running, worker.Restarting, worker.Failed, worker.Paused, worker.Stopped, worker.Unassigned} {
		s.add(state, oneIf(c.Overall().State == each), "connector", c.Name, "state", strings.ToLower(string(each)))
	}
	s.add(divergedTables, float64(len(c.Health.Diverged)), "connector", c.Name)
}

func (s *scrape) addFigures(name string, f connector.Figures) {
	addKnown(s, lagSeconds, f.LagSeconds, name)
	addKnown(s, lagBytes, f.LagBytes, name)
	addKnown(s, untilPurge, f.PurgeSeconds, name)
	addKnown(s, checkpointAge, f.CheckpointAge, name)
	addKnown(s, reconnects, &f.Reconnects, name)
	addKnown(s, connectorRows, &f.Rows, name)
}

func (s *scrape) addRows(name string, monitor *connector.Monitor) {
	tables, others := monitor.Series()
	for _, table := range tables {
		s.addTable(name, table.ID.Database, table.ID.Name, table.Rows)
	}
	s.addTable(name, "", otherTables, others)
}

func (s *scrape) addTable(name, database, table string, counts connector.RowCounts) {
	add := func(op string, count int64) {
		if count > 0 {
			s.add(rows, float64(count), "connector", name, "database", database, "op", op, "table", table)
		}
	}
	add("read", counts.Read)
	add("create", counts.Create)
	add("update", counts.Update)
	add("delete", counts.Delete)
	add("truncate", counts.Truncate)
}

func (s *scrape) addSnapshot(name string, snapshot *worker.SnapshotSummary) {
	s.add(snapshotRunning, oneIf(snapshot != nil && snapshot.Running), "connector", name)
	if snapshot == nil {
		return
	}
	addKnown(s, snapshotTables, &snapshot.Tables, name)
	addKnown(s, snapshotTablesDone, &snapshot.TablesDone, name)
	addKnown(s, snapshotRowsEstimated, &snapshot.RowsEstimated, name)
	addKnown(s, snapshotRowsDone, &snapshot.RowsDone, name)
	addKnown(s, snapshotRemaining, snapshot.SecondsLeft, name)
}

// scrape gathers samples by their metric, since the format wants each metric's together.
type scrape struct {
	families []*dto.MetricFamily
	byName   map[string]*dto.MetricFamily
}

// add takes labels as names and values in turn.
func (s *scrape) add(m metric, value float64, labels ...string) {
	sample := &dto.Metric{Label: make([]*dto.LabelPair, len(labels)/2)}
	for i := range sample.Label {
		sample.Label[i] = &dto.LabelPair{Name: &labels[2*i], Value: new(strings.ToValidUTF8(labels[2*i+1], "\uFFFD"))}
	}
	kind := dto.MetricType_GAUGE
	if strings.HasSuffix(m.name, "_total") {
		kind, sample.Counter = dto.MetricType_COUNTER, &dto.Counter{Value: &value}
	} else {
		sample.Gauge = &dto.Gauge{Value: &value}
	}
	family := s.byName[m.name]
	if family == nil {
		family = &dto.MetricFamily{Name: new(m.name), Help: new(m.help), Type: new(kind)}
		s.byName[m.name], s.families = family, append(s.families, family)
	}
	family.Metric = append(family.Metric, sample)
}

// addKnown adds a connector's figure, unless it is nil.
func addKnown[N int | int64 | uint64 | float64](s *scrape, m metric, value *N, connector string) {
	if value != nil {
		s.add(m, float64(*value), "connector", connector)
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
