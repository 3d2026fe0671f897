//go:build faults

package faults

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/test/stack"
)

// cutKafka cuts the owner's connections to one broker, or to all.
func cutKafka(r *round, c *capture, f fault) error {
	var links []*link
	if err := r.await(func() error {
		owner, err := c.owner()
		if err != nil {
			return err
		}
		if links = slices.DeleteFunc(slices.Clone(owner.links), func(l *link) bool { return l.connected() != nil }); len(links) == 0 {
			return errors.New("the owner has no connection to Kafka")
		}
		return nil
	}); err != nil {
		return err
	}
	if f.choice < 6 {
		links = []*link{links[f.choice%len(links)]}
	}
	var cutting errgroup.Group
	for _, l := range links {
		cutting.Go(func() error { return l.cut(f.between(0, 2*time.Second)) })
	}
	return cutting.Wait()
}

func cutMySQL(r *round, c *capture, f fault) error {
	return cmp.Or(r.await(c.toMySQL.connected), c.toMySQL.cut(f.between(0, time.Second)))
}

// delayKafka slows the owner's link to one broker, whose partitions then fall behind the others, or its links to all.
func delayKafka(r *round, c *capture, f fault) error {
	all := f.choice >= 6
	return r.await(func() error {
		owner, err := c.owner()
		if err != nil {
			return err
		}
		if f.choice++; all {
			return delay(f, owner.links...)
		}
		return delay(f, owner.links[f.choice%brokerCount])
	})
}

func delayMySQL(r *round, c *capture, f fault) error {
	return r.await(func() error { return delay(f, c.toMySQL) })
}

var errNoTraffic = errors.New("nothing has been sent over the link")

func delay(f fault, links ...*link) error {
	for _, l := range links {
		l.delayed.Store(0)
		l.latency.Store(int64(f.between(20*time.Millisecond, 400*time.Millisecond)))
		defer l.latency.Store(0)
	}
	time.Sleep(2 * time.Second)
	if !slices.ContainsFunc(links, func(l *link) bool { return l.delayed.Load() > 0 }) {
		return errNoTraffic
	}
	return nil
}

// halfOpen silences a link's connections for good, as a router that has forgotten them does. New ones work.
func (l *link) halfOpen() error {
	if err := l.connected(); err != nil {
		return err
	}
	before := l.swallowed.Load()
	l.era.Add(1)
	return stack.Within(3*time.Second, func() error {
		if l.swallowed.Load() == before {
			return errNoTraffic
		}
		return nil
	})
}

func halfOpenKafka(r *round, c *capture, f fault) error {
	return r.await(func() error {
		owner, err := c.owner()
		if err != nil {
			return err
		}
		f.choice++
		return owner.links[f.choice%brokerCount].halfOpen()
	})
}

func halfOpenMySQL(r *round, c *capture, _ fault) error { return r.await(c.toMySQL.halfOpen) }

// acknowledges recognises the answer to a Produce request, up to version 8, by its first topic. No other answer has a
// name right after the length, the correlation id, a count and the name's length.
func acknowledges(topicPrefix string) func([]byte) bool {
	const nameAt = 4 + 4 + 4 + 2
	return func(answer []byte) bool {
		return len(answer) > nameAt && bytes.HasPrefix(answer[nameAt:], []byte(topicPrefix))
	}
}

// endsTransaction recognises a success of EndTxn, version 3. No other answer that a worker gets has its size.
func endsTransaction(answer []byte) bool {
	const size, codeAt = 16, 13
	return len(answer) == size && binary.BigEndian.Uint32(answer) == size-4 && binary.BigEndian.Uint16(answer[codeAt:]) == 0
}

func loseBatchAck(r *round, c *capture, _ fault) error { return r.lose(c, acknowledges(c.name+".")) }

// loseCommitAck hits the answer to a Kafka transaction's commit, or without those, to a checkpoint.
func loseCommitAck(r *round, c *capture, _ fault) error {
	if c.mode == exactlyOnce {
		return r.lose(c, endsTransaction)
	}
	return r.lose(c, acknowledges(statePrefix))
}

func (r *round) lose(c *capture, catches func([]byte) bool) error {
	t := &trap{catches: catches}
	for _, l := range c.links() {
		l.trap.Store(t)
		defer l.trap.Store(nil)
	}
	return r.await(func() error {
		if !t.sprung.Load() {
			return errors.New("the answer that is to be lost has not come")
		}
		return nil
	})
}
