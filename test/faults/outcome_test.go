//go:build faults

package faults

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/ledger"
	"github.com/binwire/binwire/test/stack"
)

const statePrefix = "__binwire-state-"

// outcome is what became of a round in one mode.
type outcome struct {
	mode mode
	ledger.Verdict
	records, sessions, doubts int
	// alarm is a status that calls sound topics diverged.
	alarm error
}

// conclude judges the topics once the connectors' offsets say that they hold everything.
func (r *round) conclude() (outcomes []outcome, err error) {
	if err := cmp.Or(r.each(r.recover), r.workload.Audit(r.primary())); err != nil {
		return nil, err
	}
	for _, c := range r.captures {
		alarm := c.checkDiverged()
		for _, w := range c.workers {
			if err := w.Stop(); err != nil {
				return nil, err
			}
		}
		o, err := r.judge(c)
		if err != nil {
			return nil, err
		}
		o.alarm = alarm
		outcomes = append(outcomes, o)
	}
	return outcomes, nil
}

func (r *round) judge(c *capture) (outcome, error) {
	// By default the promise is to any consumer.
	isolation := map[mode]stack.Isolation{plain: stack.Uncommitted, exactlyOnce: stack.Committed}[c.mode]
	var records, state []*kgo.Record
	if err := stack.Eventually(func() error {
		topics, err := r.ownTopics()
		i := slices.IndexFunc(topics, func(topic string) bool { return strings.HasPrefix(topic, statePrefix+c.name) })
		if i < 0 {
			return cmp.Or(err, fmt.Errorf("%s has no state topic", c.name))
		}
		if state, err = r.brokers[0].Read(stack.Uncommitted, topics[i]); err == nil {
			records, err = r.brokers[0].Read(isolation, c.topics...)
		}
		return err
	}); err != nil {
		return outcome{}, err
	}
	s, err := readSessions(c, state, records)
	if err != nil {
		return outcome{}, err
	}
	return outcome{mode: c.mode, Verdict: r.workload.Judge(c.name, records, s), records: len(records), sessions: len(s.inOrder), doubts: len(s.doubts)}, nil
}

func (r *round) ownTopics() ([]string, error) {
	topics, err := r.admin.ListTopics(context.Background())
	return slices.DeleteFunc(topics.Names(), func(topic string) bool { return !strings.Contains(topic, r.database+"-") }), err
}
