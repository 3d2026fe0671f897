package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/schemas"
)

const (
	// attempts bounds the comparisons of a table that DDL or a lost connection keeps disturbing.
	attempts = 5
	// attemptPause comes after a lost connection.
	attemptPause = time.Second
)

// judge gives each of some tables its verdict. Its error is the last of several, or one that no other attempt would mend.
func (c *check) judge(ctx context.Context, dockets []*docket) error {
	for number := 1; len(dockets) > 0; number++ {
		a := &attempt{check: c, last: number == attempts}
		err := a.run(ctx, dockets)
		passing := connector.IsRetry(err) || errors.Is(err, kafka.ErrSequence) || errors.Is(err, kafka.ErrNoTopic)
		ends := err != nil && (a.last || !passing || ctx.Err() != nil)
		dockets = slices.DeleteFunc(dockets, func(d *docket) bool {
			if ends && d.report.Verdict == "" && d.listed { // the repair has failed
				d.report.Verdict = Different
			}
			if d.report.Verdict != "" {
				c.publish(d.report)
			}
			return d.report.Verdict != ""
		})
		if ends {
			return err
		}
		if err != nil {
			time.Sleep(attemptPause)
		}
	}
	return nil
}

// attempt compares some tables, repairs them if it is to, and leaves without a verdict those that need another.
type attempt struct {
	*check
	last      bool
	inspector *connector.Inspector
	// differing has the identities of the differences, for a repair.
	differing sieve
}

func (a *attempt) run(ctx context.Context, dockets []*docket) error {
	if a.Connector != nil {
		a.inspector = a.Connector.Inspect()
	}
	subjects, err := a.compare(ctx, dockets)
	if err != nil {
		return err
	}
	var equal, broken []*subject
	for _, s := range subjects {
		switch {
		case !s.sound():
			a.giveUp(s)
		case s.counts.differences() == 0 && s.relapse != "":
			s.fail(fmt.Errorf("it may have changed without row events while it was read: %s", s.relapse))
			a.giveUp(s)
		case s.counts.differences() == 0:
			equal = append(equal, s)
		case a.repair:
			broken = append(broken, s)
		default:
			s.report.Verdict = Different
		}
	}
	mended, err := a.mend(ctx, broken)
	if err != nil {
		return err
	}
	return a.absolve(ctx, append(equal, mended...))
}

// giveUp leaves a table that was only disturbed to the next attempt, if there is one.
func (a *attempt) giveUp(s *subject) {
	if s.failure == nil && !a.last {
		return
	}
	r := &s.report
	if r.Verdict, r.Reason = Different, "it is not repaired, since "+cmp.Or(s.failure, s.disturbance).Error(); !s.listed {
		r.Verdict, r.Reason = Unknown, cmp.Or(s.failure, s.disturbance).Error()
	}
}

// compare lists the differences of the tables that have none listed yet.
func (a *attempt) compare(ctx context.Context, dockets []*docket) ([]*subject, error) {
	c := a.newComparison(ctx, a.inspector, dockets)
	defer c.close()
	state, ends, err := c.begin(ctx)
	if err == nil {
		err = c.read(ctx, state, ends)
	}
	if err != nil {
		return nil, err
	}
	for _, s := range c.subjects {
		if s.relapse != "" && a.retriesRelapse(s) {
			s.disturb(errors.New(s.relapse))
		}
	}
	c.enter(Comparing)
	pairs := newPairings()
	if err := c.settle(ctx, func(f *finding) error { return a.list(c, &pairs, f) }); err != nil {
		return nil, err
	}
	for _, s := range c.subjects {
		if s.sound() && !s.listed {
			s.listed, s.report.Counts, s.report.Notes = s.counts.differences() > 0, s.counts, a.notesOf(s)
			s.report.Position = c.position.String()
		}
	}
	return c.subjects, nil
}

// retriesRelapse gives a table that has diverged during an attempt one more. Where cascades never pause, more would be of no use.
func (a *attempt) retriesRelapse(s *subject) bool {
	s.relapses++
	return s.relapses == 1 && !a.last
}

func (a *attempt) list(c *comparison, pairs *pairings, f *finding) error {
	if a.repair {
		if a.differing == nil {
			a.differing = make(sieve, sieveWords)
		}
		a.differing.add(f.entry().identity)
	}
	if f.subject.listed {
		return nil
	}
	d := Difference{Table: f.subject.report.Table, Kind: f.kind, Key: f.subject.show(f.entry().label)}
	if f.kind == DifferentRow {
		own := c.layouts[f.table.layout]
		d.Columns = pairs.of(own, c.layouts[f.topic.layout]).differing(own, f.table, f.topic)
	}
	if f.count > 1 {
		d.Count = f.count
	}
	return a.v.listing.add(&d) // which nothing else reads until the verification is done
}

func (a *attempt) notesOf(s *subject) []string {
	notes := s.notes
	if former := s.topics[:len(s.topics)-1]; len(former) > 0 {
		notes = append(notes, "it was renamed, so the replay begins with topic "+strings.Join(former, ", then "))
	}
	if snapshot := &a.Settings.Snapshot; s.counts.Missing > 0 && !snapshot.ReadsRows {
		notes = append(notes, fmt.Sprintf("snapshot.mode=%s reads no rows, so any that were there before the connector's start, and have not changed since, are missing", snapshot.Mode))
	}
	return notes
}

// mend returns the tables whose differences are all published.
func (a *attempt) mend(ctx context.Context, broken []*subject) (mended []*subject, err error) {
	if len(broken) == 0 {
		return nil, nil
	}
	dockets := make([]*docket, len(broken))
	for i, s := range broken {
		dockets[i] = s.docket
	}
	c := a.newComparison(ctx, a.inspector, dockets)
	defer c.close()
	c.mending = true
	state, ends, err := c.begin(ctx)
	if err != nil {
		return nil, err
	}
	for i, s := range c.subjects {
		if s.sieve = a.differing; s.sound() && s.scheme() != broken[i].scheme() {
			s.disturb(errAltered)
		}
	}
	if err := c.read(ctx, state, ends); err != nil {
		return nil, err
	}
	c.enter(Repairing)
	m := newMender(a, c)
	if err := c.settle(ctx, func(f *finding) error { return m.take(ctx, f) }); err != nil {
		return nil, err
	}
	if err := m.flush(ctx); err != nil {
		return nil, err
	}
	for _, s := range c.subjects {
		if s.sound() {
			mended = append(mended, s)
		} else {
			a.giveUp(s)
		}
	}
	return mended, nil
}

// absolve gives their verdict to tables that equal their topics now, once the connector no longer lists them as diverged.
func (a *attempt) absolve(ctx context.Context, subjects []*subject) error {
	var diverged []schemas.TableID
	for _, s := range subjects {
		if a.Connector != nil && a.Connector.Status().Diverged[s.id.String()] != "" {
			diverged = append(diverged, s.id)
		}
	}
	if len(diverged) > 0 {
		if err := a.inspector.Hold(ctx, func(_ context.Context, still *connector.Standstill) error { return still.Absolve(diverged, false) }); err != nil {
			return err
		}
	}
	for _, s := range subjects {
		r := &s.report
		if r.Verdict = Equal; s.listed {
			r.Verdict = Repaired
		}
		if a.Connector != nil && a.Connector.Status().Diverged[r.Table] != "" {
			r.Notes = append(r.Notes, "it may have diverged again since, so the status still lists it")
		}
	}
	return nil
}
