package verify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/schemas"
)

// The stream stands still for about this many bytes of records at a time, of which each has recordWeight beside its row.
const repairBytes, recordWeight = 6 << 20, 512

// mender has the connector publish findings, some at a time.
//
// A finding holds at the position that was compared. It still holds while the connector stands still unless the stream has
// published its key since, and then that record has put the key right. So no write can race a repair.
type mender struct {
	*comparison
	attempt *attempt
	format  *envelope.Format
	encoder *envelope.Encoder
	pairs   pairings

	pending map[*subject][]*finding
	size    int
	// cleared has the subjects whose relapse has been let pass.
	cleared map[*subject]bool
	censors map[*subject]*censor
	source  envelope.Source
}

func newMender(a *attempt, c *comparison) *mender {
	format := c.newFormat()
	return &mender{
		comparison: c, attempt: a, format: format, encoder: format.NewEncoder(), pairs: newPairings(),
		pending: map[*subject][]*finding{}, cleared: map[*subject]bool{}, censors: map[*subject]*censor{},
	}
}

func (m *mender) take(ctx context.Context, f *finding) error {
	own, size := *f, 0
	for _, e := range []**entry{&own.table, &own.topic} {
		if *e != nil {
			item := (*e).append(nil)
			*e, size = new(entry), size+2*len(item)+recordWeight
			(*e).parse(item)
		}
	}
	for range f.count {
		m.pending[f.subject] = append(m.pending[f.subject], &own)
		if m.size += size + m.layouts[own.entry().layout].weight(); m.size >= repairBytes {
			if err := m.flush(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// weight is about the size of a record's schemas.
func (l *layout) weight() int {
	const envelopeSchema, fieldSchema = 2048, 160
	if l.sample != nil {
		return 2 * len(l.sample.data)
	}
	return envelopeSchema + len(l.columns)*fieldSchema
}

// flush reads what the stream has published, first while it goes on, so that little is left to read while it waits.
func (m *mender) flush(ctx context.Context) error {
	if len(m.pending) == 0 {
		return nil
	}
	if err := m.topics.readToPresent(ctx); err != nil {
		return err
	}
	return m.inspector.Hold(ctx, func(ctx context.Context, still *connector.Standstill) error {
		if err := m.topics.readToPresent(ctx); err != nil {
			return err
		}
		for s, findings := range m.pending {
			if m.checkUnchanged(s, still); s.sound() {
				if err := m.publish(ctx, still, s, findings); err != nil {
					return err
				}
			}
		}
		clear(m.pending)
		ends, err := m.endsOf(ctx, m.feeds.topics())
		m.topics.next, m.size = ends, 0 // there is nothing new but the repair
		return err
	})
}

// checkUnchanged disturbs a table whose rows may have changed in ways that its topic does not show.
func (m *mender) checkUnchanged(s *subject, still *connector.Standstill) {
	if now := still.Table(s.id); now == nil || !reflect.DeepEqual(now.Columns, s.table.Columns) || !slices.Equal(now.Key, s.table.Key) {
		s.disturb(errors.New("DDL keeps changing it"))
	}
	if s.sound() && !m.cleared[s] && still.Relapsed(s.id) {
		if m.cleared[s] = !m.attempt.retriesRelapse(s); !m.cleared[s] {
			s.disturb(errors.New("it keeps changing without row events"))
		}
	}
}

func (m *mender) publish(ctx context.Context, still *connector.Standstill, s *subject, findings []*finding) error {
	position := still.Position()
	m.source = envelope.Source{Micros: time.Now().UnixMicro(), File: position.File, Pos: position.Pos, Thread: envelope.NoThread}
	m.encoder.Tick()
	var repairs [][]envelope.Record
	for _, f := range findings {
		if _, touched := m.topics.touched[f.entry().identity]; touched {
			if s.matching == byCount { // one copy's change says nothing of the others
				defer s.disturb(errRestless)
			}
			continue
		}
		records, err := m.recordsOf(ctx, f)
		if err != nil {
			s.fail(err)
			return context.Cause(ctx)
		}
		for i := range records {
			r := &records[i]
			r.Headers = append(r.Headers, kafka.Header{Key: repairHeader, Value: []byte(s.report.Table)})
			if !r.HasTimestamp { // by which a replay knows a delete and a row in two partitions for one change
				r.Timestamp, r.HasTimestamp = m.source.Micros/1000, true
			}
		}
		repairs = append(repairs, records)
	}
	err := still.Publish(s.table, repairs)
	if errors.Is(err, connector.ErrRepairRefused) {
		s.fail(err)
		return nil
	}
	if err == nil {
		s.report.Repaired += int64(len(repairs))
		m.count(func(p *Progress) { p.Repaired += int64(len(repairs)) })
	}
	return err
}

// recordsOf gives what keeps the changelog clean: each before is the row that the topic had.
func (m *mender) recordsOf(ctx context.Context, f *finding) ([]envelope.Record, error) {
	s := f.subject
	if f.kind == ExtraRow {
		return m.deletion(ctx, s, f.topic)
	}
	row := parseSlots(f.table.payload)
	if f.kind == MissingRow || m.layouts[f.topic.layout].sample == nil {
		return m.encode(ctx, envelope.OpRead, s, row)
	}
	records, err := m.encode(ctx, envelope.OpUpdate, s, row)
	if err != nil || s.outline.Before == "" || len(records) == 0 {
		return records, err
	}
	if old := m.relicOf(f.topic); s.matching != byColumns || bytes.Equal(old.key, records[0].Key) {
		records[0].Value, err = m.withOldRow(ctx, &records[0], f, &old)
		return records, err
	}
	// As in the stream, a row leaves one key before it arrives at another.
	if records, err = m.deletion(ctx, s, f.topic); err != nil {
		return nil, err
	}
	arrival, err := m.encode(ctx, envelope.OpRead, s, row)
	return append(records, arrival...), err
}

// encode gives records that own their bytes.
func (m *mender) encode(ctx context.Context, op envelope.Op, s *subject, row []schemas.Value) ([]envelope.Record, error) {
	source := m.source
	change := &envelope.Change{Op: op, Table: s.table, Source: &source}
	if op.HasBefore() {
		change.Before = row
	}
	if op.HasAfter() {
		change.After = row
	}
	if op == envelope.OpRead {
		source.Snapshot = envelope.SnapshotIncremental
	}
	records, err := encode(ctx, m.format, m.encoder, change, m.register)
	records = slices.Clone(records)
	for i := range records {
		r := &records[i]
		r.Key, r.Value, r.Headers = bytes.Clone(r.Key), bytes.Clone(r.Value), cloneHeaders(r.Headers)
	}
	return records, err
}

// register gets a schema's id as the connector would.
func (m *mender) register(ctx context.Context, schema *envelope.UnknownSchema) (int64, error) {
	registry := m.valueRegistry
	if schema.IsKey {
		registry = m.keyRegistry
	}
	return registry.ID(ctx, schema.Topic, schema.IsKey, schema.Avro)
}

// deletion turns the records of a sample row's delete into those of a row that only the topic has.
func (m *mender) deletion(ctx context.Context, s *subject, e *entry) ([]envelope.Record, error) {
	records, err := m.encode(ctx, envelope.OpDelete, s, envelope.SampleRow(s.table))
	if err != nil {
		return nil, err
	}
	old, tp := m.relicOf(e), m.topics.partitions[e.partition]
	if old.value != nil && (s.outline.Before != "" || s.outline.Deleted.Path != nil) {
		if old.value, err = m.censored(ctx, m.layouts[e.layout], &old); err != nil {
			return nil, fmt.Errorf("cannot make the delete of %s: %w", s.show(e.label), err)
		}
	}
	for i := range records {
		r := &records[i]
		r.Headers = slices.DeleteFunc(r.Headers, func(h kafka.Header) bool { return slices.Contains(s.outline.RowHeaders, h.Key) })
		r.Key, r.Headers = old.key, withHeaders(r.Headers, old.keyHeaders)
		// Where the key's schema or the partitions have changed since, its record is not where the key would go now.
		r.Partition, r.HasPartition = tp.Partition, tp.Topic == r.Topic && s.matching != byCount
		if r.Value, err = m.asDeleted(s.outline, r, &old); err != nil {
			return nil, fmt.Errorf("cannot make the delete of %s: %w", s.show(e.label), err)
		}
	}
	return records, nil
}

// withHeaders puts some headers in the place of those of their names.
func withHeaders(headers, own []kafka.Header) []kafka.Header {
	return append(slices.DeleteFunc(headers, func(h kafka.Header) bool {
		return slices.ContainsFunc(own, func(other kafka.Header) bool { return other.Key == h.Key })
	}), own...)
}
