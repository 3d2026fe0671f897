package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/fault"
	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/internal/snapshot/agenda"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// comparison brings the entries of some tables and of their topics, up to one position, into a ledger.
type comparison struct {
	*check
	// inspector is nil if the connector is idle.
	inspector *connector.Inspector
	// mending says that entries hold what a repair needs.
	mending bool
	// keys and values read the topics.
	keys, values notation

	subjects []*subject
	byID     map[schemas.TableID]*subject
	feeds    feeds
	// spread says that some topic has several partitions.
	spread   bool
	topics   *topicReader
	ledger   ledger
	position offsets.Position

	// mu guards layouts while the two sides are read.
	mu      sync.Mutex
	layouts []*layout
}

func (c *check) newComparison(ctx context.Context, inspector *connector.Inspector, dockets []*docket) *comparison {
	m := &comparison{check: c, inspector: inspector, byID: map[schemas.TableID]*subject{}, feeds: feeds{}}
	m.keys, m.values = c.newNotations(ctx)
	m.topics = newTopicReader(m)
	for _, d := range dockets {
		m.byID[d.id] = &subject{docket: d}
		m.subjects = append(m.subjects, m.byID[d.id])
	}
	return m
}

func (c *comparison) close() { c.ledger.spool.close() }

// begin returns the connector's state, and ends of the topics before which it knows the definition of every record.
func (c *comparison) begin(ctx context.Context) (state *offsets.State, ends extents, err error) {
	c.enter(CatchingUp)
	if c.inspector != nil {
		var topics []string
		for _, s := range c.subjects {
			if c.obstacle(s.id) == nil {
				topics = append(topics, c.topicOf(s.id))
			}
		}
		if _, ends, err = c.mark(ctx, topics); err != nil {
			return nil, nil, err
		}
	}
	if state, err = c.state(ctx); err != nil {
		return nil, nil, err
	}
	if err := c.admit(ctx, state); err != nil || c.inspector != nil {
		return state, ends, err
	}
	ends, err = c.endsOf(ctx, c.feeds.topics())
	return state, ends, err
}

// mark returns a position beyond all that the server has committed by now, and the ends that some topics have exactly there.
func (c *comparison) mark(ctx context.Context, topics []string) (position offsets.Position, ends extents, err error) {
	err = c.inspector.CatchUp(ctx, func(ctx context.Context, still *connector.Standstill) (err error) {
		position = still.Position()
		ends, err = c.endsOf(ctx, topics)
		return err
	})
	return position, ends, err
}

// admit fails the subjects that cannot be compared, and gives the others their topics.
func (c *comparison) admit(ctx context.Context, state *offsets.State) error {
	h, names, topics := newHistory(state.Versions), map[*subject][]*era{}, []string(nil)
	for _, s := range c.subjects {
		if s.fail(s.trace(c.check, state, h)); !s.sound() {
			continue
		}
		s.blank, s.stamped = c.register(&layout{subject: s}), s.stamped || !c.Settings.Format.Skipped.Truncate
		for i, e := range s.lineage.eras {
			id := e.table.ID
			if last := i+1 == len(s.lineage.eras) || s.lineage.eras[i+1].table.ID != id; last && e.outline != nil && c.captures(id) && c.obstacle(id) == nil {
				names[s], topics = append(names[s], e), append(topics, c.topicOf(id))
			}
		}
	}
	cuts, err := c.cutsOf(ctx, topics)
	for _, s := range c.subjects {
		for _, e := range names[s] {
			// Of a former name, a topic that cannot be replayed is left out.
			cause := cuts[c.topicOf(e.table.ID)]
			if cause == nil {
				cause = c.feeds.add(c.check, s, e)
			}
			if e.table.ID == s.id {
				s.fail(cause)
			}
		}
	}
	return err
}

// read fills the ledger. The topics are read beside the tables as far as they reached at the start, and then to the same position.
func (c *comparison) read(ctx context.Context, state *offsets.State, ends extents) error {
	survey := connector.Survey{Settings: c.Settings, State: state, NoLocks: true, OnProgress: c.followSurvey()}
	for _, s := range c.subjects {
		if s.sound() {
			survey.Tables, survey.NoLocks = append(survey.Tables, s.id), survey.NoLocks && len(s.table.Key) > 0
		}
	}
	if len(survey.Tables) == 0 {
		return nil
	}
	c.enter(Reading)
	c.expect(ends)
	sides, reading := errgroup.WithContext(ctx)
	tables, early := newTableSide(reading, c), ends
	survey.Prepare = func(changes iter.Seq[*envelope.Change]) (connector.Batch, error) {
		return tables.prepare(reading, changes)
	}
	if c.inspector != nil {
		survey.Until = func(ctx context.Context) (position offsets.Position, err error) {
			position, ends, err = c.mark(ctx, c.feeds.topics())
			return position, err
		}
	}
	var surveyed *connector.Surveyed
	sides.Go(fault.Guard(func() (err error) {
		surveyed, err = survey.Run(reading)
		return err
	}))
	sides.Go(fault.Guard(func() error { return c.topics.readTo(reading, early) }))
	if err := sides.Wait(); err != nil {
		return err
	}
	c.follow(surveyed, tables)
	return c.readRest(ctx, ends)
}

func (c *comparison) expect(ends extents) {
	var records int64
	for tp, end := range ends {
		records, c.spread = records+end, c.spread || tp.Partition > 0
	}
	c.count(func(p *Progress) { p.RecordsEstimated = p.Records + records })
}

func (c *comparison) followSurvey() func(*connector.SnapshotReport) {
	var before int64
	c.count(func(p *Progress) { before = p.Rows })
	return func(report *connector.SnapshotReport) {
		rows, estimate := before, before
		for _, table := range report.Tables {
			rows, estimate = rows+table.Rows, estimate+table.Estimate
		}
		c.count(func(p *Progress) { p.Rows, p.RowsEstimated = rows, estimate })
	}
}

// readRest goes on beyond the position, since compaction may have taken a key's record for the sake of one that lies there.
func (c *comparison) readRest(ctx context.Context, ends extents) error {
	c.topics.shelves, c.topics.origin.lineage = shelves{}, nil
	if err := c.topics.readTo(ctx, ends); err != nil {
		return err
	}
	for _, s := range c.subjects {
		if s.sound() {
			s.checkIdentities(c.layouts)
		}
	}
	if err := c.topics.readToPresent(ctx); err != nil {
		return err
	}
	cuts, err := c.cutsOf(ctx, c.feeds.topics())
	for topic, cause := range cuts {
		c.feeds[topic].fail(cause)
	}
	return cmp.Or(err, c.Settings.Filter.Err())
}

// follow takes over what the survey has met.
func (c *comparison) follow(surveyed *connector.Surveyed, tables *tableSide) {
	c.position = surveyed.Position
	for s, cause := range tables.failures {
		s.fail(cause)
	}
	for _, outcome := range surveyed.Outcomes {
		if s := c.byID[outcome.Table]; s != nil {
			s.followReading(outcome)
		}
	}
	for i := range surveyed.Versions {
		if s := c.byID[surveyed.Versions[i].ID]; s != nil && s.sound() {
			c.followDDL(s, &surveyed.Versions[i])
		}
	}
	for _, l := range c.layouts {
		if l.table != nil && l.subject.sound() {
			l.subject.rethread(l)
		}
	}
	for _, s := range c.subjects {
		s.relapse = cmp.Or(surveyed.Diverged[s.id.String()], surveyed.Diverged["*.*"])
		switch {
		case c.inspector == nil && (surveyed.Written[s.id] || s.relapse != ""):
			s.fail(fmt.Errorf("it has changed since the connector stopped publishing, and the connector %s; verify it while the task is RUNNING", c.Idle))
		case s.relapse != "" && s.stamped: // the topic may show what the rows that were read before it do not
			s.disturb(fmt.Errorf("it keeps changing while it is read: %s", s.relapse))
		}
	}
}

func (s *subject) followReading(outcome agenda.Outcome) {
	switch {
	case outcome.State == agenda.Done && outcome.Gated && outcome.Repeated == 0:
	case outcome.State != agenda.Skipped:
		s.disturb(errors.New("its reading keeps being interrupted, as by DDL"))
	case errors.Is(outcome.Trouble, snapshot.ErrNeedsLock) && len(s.table.Key) > 0:
		s.fail(errors.New("it cannot be read exactly without a lock, which a verification never takes on a table that has a key; " +
			"it needs InnoDB, a key without a prefix, and either GTIDs or SELECT on performance_schema.metadata_locks"))
	default:
		s.fail(outcome.Trouble)
	}
}

func (c *comparison) followDDL(s *subject, version *offsets.Version) {
	if version.Table == nil || version.FormerName.Name != "" || c.mending {
		s.disturb(errAltered)
		return
	}
	s.lineage.extend(version, c.outline)
}

// rethread gives the columns of a layout of the table's side the threads of their era, which is known by now.
func (s *subject) rethread(l *layout) {
	i := slices.IndexFunc(s.lineage.eras, func(e *era) bool { return e.table == l.table })
	if i < 0 {
		s.disturb(errors.New("the definition of some of its rows is not known"))
		return
	}
	for j := range l.columns {
		l.columns[j].thread = s.lineage.threadOf(s.lineage.eras[i], l.columns[j].leaf)
	}
}
