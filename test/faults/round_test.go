//go:build faults

package faults

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/test/ledger"
	"github.com/binwire/binwire/test/stack"
)

// patience outlasts the start of a broker on a machine that is badly overloaded.
const patience = 5 * time.Minute

var (
	keyedTables = []ledger.Table{{Name: "item", Key: ledger.IntegerKey}, {Name: "word", Key: ledger.TextKey}}
	// keylessTable is created in the stream, since a snapshot of it may start again in either mode.
	keylessTable = ledger.Table{Name: "note"}
	tables       = append(keyedTables[:len(keyedTables):len(keyedTables)], keylessTable)
)

// round is one database, from its snapshot to the verdict on its topics.
type round struct {
	*rig
	t        *testing.T
	database string
	workload *ledger.Workload
	captures []*capture
	tally    *tally

	// wantsLarge asks the writer for a large transaction.
	wantsLarge atomic.Bool
	// broken is the round's first failure, which ends every wait.
	broken atomic.Pointer[error]
}

// newRound is followed by play and clear.
func (g *rig) newRound(t *testing.T, counts *tally) *round {
	g.rounds++
	return &round{rig: g, t: t, database: fmt.Sprint("round", g.rounds), tally: counts}
}

// play runs a plan with one build of binwire in some modes. Its error is a connector that did not recover, or a fault
// that did not strike.
func (r *round) play(p plan, binary string, modes ...mode) ([]outcome, error) {
	r.workload = ledger.NewWorkload(p.seed, r.database, tables...)
	r.workload.StepsPerAlter = 300
	if err := r.begin(p, binary, modes); err != nil {
		return nil, err
	}
	stopWriting := r.keepWriting()
	err := r.suffer(p)
	if stopWriting(); err != nil {
		return nil, err
	}
	return r.conclude()
}

func (r *round) begin(p plan, binary string, modes []mode) error {
	if err := r.primary().Exec("CREATE DATABASE " + r.database); err != nil {
		return err
	}
	for _, table := range keyedTables {
		if err := cmp.Or(r.primary().Exec(r.workload.Definition(table.Name)), r.writer.Write(r.workload.Preload(table.Name, p.rows))); err != nil {
			return err
		}
	}
	for _, m := range modes {
		if _, err := r.startCapture(m, binary); err != nil {
			return err
		}
	}
	if err := cmp.Or(r.awaitReplica(executed), r.each(func(c *capture) error {
		return cmp.Or(c.configure(stack.Config{"snapshot.max.rows.per.second": snapshotPace}), r.awaitTask(c, "RUNNING"))
	})); err != nil {
		return err
	}
	return r.primary().Exec(r.workload.Definition(keylessTable.Name))
}

func (r *round) keepWriting() (stop func()) {
	var stopping atomic.Bool
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for !stopping.Load() && r.broken.Load() == nil {
			r.fail(r.writer.Write(r.workload.Draw(r.wantsLarge.Swap(false))...))
		}
	}()
	return func() {
		stopping.Store(true)
		<-stopped
	}
}

func (r *round) suffer(p plan) error {
	if err := cmp.Or(r.awaitCommit(), r.each(r.recover)); err != nil {
		return err
	}
	for in, bursts := range p.bursts {
		if phase(in) == streaming {
			if err := r.each(r.finishSnapshot); err != nil {
				return err
			}
		}
		for _, b := range bursts {
			if err := r.strike(b); err != nil {
				r.fail(err)
				return fmt.Errorf("%s, in the %s of %s: %w", b, phase(in), r.database, err)
			}
		}
	}
	return r.each(func(c *capture) error { return r.await(c.usesNewPartitions) })
}

// finishSnapshot lifts the limit on its pace.
func (r *round) finishSnapshot(c *capture) error {
	return cmp.Or(c.configure(nil), r.await(func() error {
		if c.inSnapshot() {
			return fmt.Errorf("the snapshot of %s has not ended: %+v", c.name, c.latest())
		}
		return nil
	}))
}

// strike returns once the connectors have recovered from a burst.
func (r *round) strike(b burst) error {
	for _, f := range b.faults {
		if f.reads != nil && f.reads(r.rig) != r.source {
			if err := cmp.Or(r.awaitReplica(executed), r.aim(f.reads(r.rig)), r.each(r.recover)); err != nil {
				return err
			}
		}
	}
	began, before := time.Now(), r.phases()
	r.wantsLarge.Store(b.large)
	var striking errgroup.Group
	for _, f := range b.faults {
		striking.Go(func() (err error) {
			time.Sleep(f.after)
			if err = f.inflict(r, f); err != nil {
				err = fmt.Errorf("%s: %w", f.name, err)
			}
			r.fail(err)
			return err
		})
	}
	if err := striking.Wait(); err != nil {
		return err
	}
	ended := time.Now()
	if err := r.each(r.recover); err != nil {
		return err
	}
	r.tally.count(b, before, r.phases())
	r.t.Logf("%s %s %4.1f s, recovery %4.1f s: %s", began.Format(time.TimeOnly), r.database, ended.Sub(began).Seconds(), time.Since(ended).Seconds(), b)
	return nil
}

func (r *round) phases() map[mode]phase {
	phases := map[mode]phase{}
	for _, c := range r.captures {
		if phases[c.mode] = streaming; c.inSnapshot() {
			phases[c.mode] = snapshotting
		}
	}
	return phases
}

func (r *round) fail(err error) {
	if err != nil {
		r.broken.CompareAndSwap(nil, &err)
	}
}

// await waits for a condition, unless something has happened that waiting cannot cure.
func (r *round) await(condition func() error) error {
	err := stack.Within(patience, func() error {
		for _, c := range r.captures {
			r.fail(c.latest().failure)
		}
		if broken := r.broken.Load(); broken != nil {
			return stack.GiveUp(*broken)
		}
		return condition()
	})
	r.fail(err)
	return err
}

// each acts on all the connectors at once.
func (r *round) each(act func(*capture) error) error {
	var acting errgroup.Group
	for _, c := range r.captures {
		acting.Go(func() error {
			err := act(c)
			r.fail(err)
			return err
		})
	}
	return acting.Wait()
}

func (r *round) awaitTask(c *capture, state string) error {
	return r.await(func() error {
		if task := c.latest().task; task.State != state {
			return fmt.Errorf("the task of %s is not %s: %+v", c.name, state, task)
		}
		return nil
	})
}

// catchUp waits until a connector's offset has passed all that is committed by now.
func (r *round) catchUp(c *capture) error {
	gtids, err := r.committed()
	if err != nil {
		return err
	}
	return r.await(func() error { return c.reached(gtids) })
}

// recover is catchUp between bursts, when both workers have to be up and the task has to be RUNNING.
func (r *round) recover(c *capture) error {
	gtids, err := r.committed()
	if err != nil {
		return err
	}
	return cmp.Or(r.await(func() error { return cmp.Or(c.checkWorkers(), c.reached(gtids)) }), r.awaitTask(c, "RUNNING"))
}

// keepLogs adds to an error where the logs of the workers and the servers are.
func (r *round) keepLogs(cause error) error {
	if cause == nil {
		return nil
	}
	dir, err := os.MkdirTemp("", "binwire-faults-")
	if err != nil {
		return errors.Join(cause, err)
	}
	logs := map[string]*stack.Server{"primary": r.primary().Server, "replica": r.replica().Server}
	for i, broker := range r.brokers {
		logs[fmt.Sprint("broker-", i+1)] = broker.Server
	}
	for _, c := range r.captures {
		for _, w := range c.workers {
			logs[fmt.Sprint(c.name, "-", w.Port)] = w.Server
		}
	}
	for name, server := range logs {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name+".log"), []byte(server.Log()), 0o600))
	}
	return errors.Join(fmt.Errorf("%w\nThe logs are in %s", cause, dir), err)
}

// clear removes the round's topics, which every later start of a broker would have to recover.
func (r *round) clear() {
	for _, c := range r.captures {
		c.close()
	}
	if topics, err := r.ownTopics(); err == nil {
		_, _ = r.admin.DeleteTopics(context.Background(), topics...) // those that stay do no harm
	}
}
