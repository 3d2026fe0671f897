package offsets

import (
	"fmt"
	"strconv"

	"github.com/go-mysql-org/go-mysql/mysql"
	"github.com/google/uuid"
)

// GTID names one transaction among all the servers of a replication topology.
type GTID struct {
	Source uuid.UUID
	Tag    string
	Number int64
}

// Prefix is the text that precedes the number.
func (g GTID) Prefix() string {
	if g.Tag == "" {
		return g.Source.String() + ":"
	}
	return g.Source.String() + ":" + g.Tag + ":"
}

func (g GTID) String() string { return g.Prefix() + strconv.FormatInt(g.Number, 10) }

// GTIDSet is a set of transactions. It is not safe for concurrent use.
type GTIDSet struct {
	set mysql.MysqlGTIDSet
	// A server numbers its transactions consecutively, so Add only lengthens
	// this run, which joins the set when the set is next read.
	runStart  GTID
	runLength int64
}

// ParseGTIDSet reads a set as MySQL prints it.
func ParseGTIDSet(text string) (*GTIDSet, error) {
	set := &GTIDSet{set: mysql.NewMysqlGTIDSet()}
	if err := set.set.Update(text); err != nil {
		return nil, fmt.Errorf("%q is not a GTID set: %w", text, err)
	}
	return set, nil
}

// DecodeGTIDSet reads a set as the binlog holds it.
func DecodeGTIDSet(encoded []byte) (*GTIDSet, error) {
	set, err := mysql.DecodeMysqlGTIDSet(encoded)
	if err != nil {
		return nil, fmt.Errorf("decode a GTID set: %w", err)
	}
	return &GTIDSet{set: *set}, nil
}

// Add adds one transaction.
func (s *GTIDSet) Add(g GTID) {
	if s.runLength > 0 && g.Number == s.runStart.Number+s.runLength && g.Source == s.runStart.Source && g.Tag == s.runStart.Tag {
		s.runLength++
		return
	}
	s.whole()
	s.runStart, s.runLength = g, 1
}

// AddAll adds the transactions of another set.
func (s *GTIDSet) AddAll(other *GTIDSet) {
	for source, tags := range *other.whole() {
		for tag, intervals := range tags {
			s.addIntervals(source, tag, intervals...)
		}
	}
}

// Contains reports whether every transaction of other is in s.
func (s *GTIDSet) Contains(other *GTIDSet) bool { return s.whole().Contain(other.whole()) }

// Encode gives the form that a request for the binlog carries.
func (s *GTIDSet) Encode() []byte { return s.whole().Encode() }

func (s *GTIDSet) String() string { return s.whole().String() }

func (s *GTIDSet) whole() *mysql.MysqlGTIDSet {
	if s.runLength > 0 {
		run := mysql.Interval{Start: s.runStart.Number, Stop: s.runStart.Number + s.runLength}
		s.addIntervals(s.runStart.Source, mysql.NewTag(s.runStart.Tag), run)
		s.runLength = 0
	}
	return &s.set
}

func (s *GTIDSet) addIntervals(source uuid.UUID, tag mysql.Tag, intervals ...mysql.Interval) {
	if s.set[source] == nil {
		s.set[source] = map[mysql.Tag]mysql.IntervalSlice{}
	}
	s.set[source][tag] = append(s.set[source][tag], intervals...).Normalize()
}
