//go:build faults

package faults

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/ledger"
)

// The excuses for a repeat, which docs/guarantees.md lists.
const snapshotRow, lateWriter, loggedDoubt = "snapshot row", "late writer", "logged doubt"

type producer struct {
	id    int64
	epoch int16
}

func producerOf(r *kgo.Record) producer { return producer{r.ProducerID, r.ProducerEpoch} }

// end is a partition's record in the state topic.
type end struct {
	Topic        string
	Partition    int32
	Offset, Seen int64
}

// session is one producer's time as the owner.
type session struct {
	rank    int
	claimed time.Time
	// found is the ends as it stored them before it sent anything, or nil if it never came so far. left is the ends at its last checkpoint.
	found, left map[partition]end
}

type doubt struct {
	at    time.Time
	cause string
}

// sessions decides which repeats are allowed, by the state topic, the workers' logs, and what a reader saw meanwhile.
type sessions struct {
	*capture
	inOrder    []*session
	byProducer map[producer]*session
	doubts     []doubt
	// unsettled holds the topics that can give cause for a doubt: those with added partitions, or with a late record.
	unsettled map[string]bool
}

var doubtLine = regexp.MustCompile(`time=(\S+) .*without skipping.* cause=(.*)`)

func readSessions(c *capture, state, records []*kgo.Record) (*sessions, error) {
	s := &sessions{capture: c, byProducer: map[producer]*session{}, unsettled: map[string]bool{}}
	for _, r := range state {
		if err := s.follow(r); err != nil {
			return nil, fmt.Errorf("offset %d of %s: %w", r.Offset, r.Topic, err)
		}
	}
	for _, line := range doubtLine.FindAllStringSubmatch(c.log(), -1) {
		at, err := time.Parse(time.RFC3339, line[1])
		if err != nil {
			return nil, err
		}
		s.doubts = append(s.doubts, doubt{at, strings.ReplaceAll(line[2], `\"`, `"`)})
	}
	for _, r := range records {
		if s.byProducer[producerOf(r)] == nil {
			return nil, fmt.Errorf("offset %d of %v is by %v, which never wrote the state topic", r.Offset, partitionOf(r), producerOf(r))
		}
		_, grown := c.grown[r.Topic]
		s.unsettled[r.Topic] = s.unsettled[r.Topic] || grown || s.late(r)
	}
	return s, nil
}

func (s *sessions) follow(r *kgo.Record) error {
	writer := s.byProducer[producerOf(r)]
	if writer == nil {
		writer = &session{rank: len(s.inOrder), claimed: r.Timestamp, left: map[partition]end{}}
		if writer.rank > 0 {
			maps.Copy(writer.left, s.inOrder[writer.rank-1].left)
		}
		s.inOrder, s.byProducer[producerOf(r)] = append(s.inOrder, writer), writer
	}
	switch key := string(r.Key); {
	case key == "sender":
		writer.found = maps.Clone(writer.left)
	case strings.HasPrefix(key, "end/") && r.Value != nil:
		var stored struct{ Value end }
		if err := json.Unmarshal(r.Value, &stored); err != nil {
			return err
		}
		writer.left[partition{stored.Value.Topic, stored.Value.Partition}] = stored.Value
	}
	return nil
}

func (s *sessions) Rank(r *kgo.Record) int { return s.byProducer[producerOf(r)].rank }

// Excuse allows only a later session to repeat, and only what followed the earlier one's last checkpoint.
func (s *sessions) Excuse(earlier, repeat *kgo.Record) string {
	first := s.byProducer[producerOf(earlier)]
	explains := func(d doubt) bool {
		return !d.at.Before(first.claimed) && !d.at.After(repeat.Timestamp) && s.founded(d)
	}
	switch {
	case s.mode == exactlyOnce, s.Rank(repeat) <= first.rank, earlier.Offset < first.left[partitionOf(earlier)].Offset:
		return ""
	case ledger.ID(earlier) == "":
		return snapshotRow
	case s.late(earlier):
		return lateWriter
	case slices.ContainsFunc(s.doubts, explains):
		return loggedDoubt
	}
	return ""
}

// late reports whether a record became readable only after its writer's successor had looked. That successor has to
// say so, and a reader must not have seen the record before the successor's claim.
func (s *sessions) late(r *kgo.Record) bool {
	for _, successor := range s.inOrder[s.Rank(r)+1:] {
		if successor.found != nil {
			found, looked := successor.found[partitionOf(r)]
			return looked && r.Offset >= found.Seen && s.arrived(partitionOf(r), r.Offset).After(successor.claimed)
		}
	}
	return false
}

// founded keeps a connector from excusing itself by doubting at will.
func (s *sessions) founded(d doubt) bool {
	for topic, unsettled := range s.unsettled {
		if unsettled && strings.Contains(d.cause, strconv.Quote(topic)) {
			return true
		}
	}
	return false
}
