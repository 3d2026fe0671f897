package offsets

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-mysql-org/go-mysql/mysql"
	"github.com/google/uuid"
)

// GTID names one transaction among all the servers of a replication topology.
type GTID struct {
	Source Source
	Tag    string
	// Number is 0 for a transaction without a GTID. On MariaDB, all 64 bits are the number's.
	Number int64
}

// Source is where a transaction began: a MySQL server, or a MariaDB server within a replication domain.
type Source struct {
	UUID           uuid.UUID
	Domain, Server uint32
	MariaDB        bool
}

// MariaDBGTID is the GTID domain-server-sequence.
func MariaDBGTID(domain, server uint32, sequence uint64) GTID {
	return GTID{Source: Source{Domain: domain, Server: server, MariaDB: true}, Number: int64(sequence)}
}

func (s Source) String() string {
	if s.MariaDB {
		return fmt.Sprintf("%d-%d", s.Domain, s.Server)
	}
	return s.UUID.String()
}

// Prefix is the text that precedes the number.
func (g GTID) Prefix() string {
	switch {
	case g.Source.MariaDB:
		return g.Source.String() + "-"
	case g.Tag == "":
		return g.Source.String() + ":"
	}
	return g.Source.String() + ":" + g.Tag + ":"
}

func (g GTID) String() string { return g.Prefix() + strconv.FormatUint(uint64(g.Number), 10) }

// GTIDSet is a set of either server's transactions. Its zero value is empty. It is not safe for concurrent use.
type GTIDSet struct {
	set mysql.MysqlGTIDSet
	// A server numbers its transactions consecutively, so Add only lengthens
	// this run, which joins the set when the set is next read.
	runStart  GTID
	runLength int64

	domains domains
}

// ParseGTIDSet reads a set as MySQL prints it, or as MariaDB prints gtid_binlog_pos or gtid_binlog_state.
func ParseGTIDSet(text string) (*GTIDSet, error) {
	set := new(GTIDSet)
	if err := set.parse(text); err != nil {
		return nil, fmt.Errorf("%q is not a GTID set: %w", text, err)
	}
	return set, nil
}

func (s *GTIDSet) parse(text string) error {
	if strings.Contains(text, ":") || strings.TrimSpace(text) == "" {
		return s.whole().Update(text)
	}
	for part := range strings.SplitSeq(text, ",") {
		g, err := parseDomainGTID(part)
		if err != nil {
			return err
		}
		s.Add(g)
	}
	return nil
}

// DecodeGTIDSet reads a set as MySQL's binlog holds it.
func DecodeGTIDSet(encoded []byte) (*GTIDSet, error) {
	set, err := mysql.DecodeMysqlGTIDSet(encoded)
	if err != nil {
		return nil, fmt.Errorf("decode a GTID set: %w", err)
	}
	return &GTIDSet{set: *set}, nil
}

// Add adds one transaction.
func (s *GTIDSet) Add(g GTID) {
	if g.Source.MariaDB {
		s.domains = s.domains.add(g)
		return
	}
	if s.runLength > 0 && g.Number == s.runStart.Number+s.runLength && g.Source == s.runStart.Source && g.Tag == s.runStart.Tag {
		s.runLength++
		return
	}
	s.whole()
	s.runStart, s.runLength = g, 1
}

// AddAll adds the transactions of another set.
func (s *GTIDSet) AddAll(other *GTIDSet) {
	s.whole()
	for source, tags := range *other.whole() {
		for tag, intervals := range tags {
			s.addIntervals(source, tag, intervals...)
		}
	}
	for _, last := range other.domains.latest() {
		if theirs := other.domains.of(last.Source.Domain); !s.domains.of(last.Source.Domain).reached(theirs) {
			for _, g := range theirs {
				s.Add(g)
			}
		}
	}
}

// Contains reports whether every transaction of other is in s.
func (s *GTIDSet) Contains(other *GTIDSet) bool {
	return s.whole().Contain(other.whole()) && !slices.ContainsFunc(other.domains.latest(), func(last GTID) bool {
		return !s.domains.of(last.Source.Domain).reached(other.domains.of(last.Source.Domain))
	})
}

// Only gives the part of the set whose sources pass a test. A domain of MariaDB goes by its latest source.
func (s *GTIDSet) Only(keep func(Source) bool) *GTIDSet {
	part := new(GTIDSet)
	part.AddAll(s)
	maps.DeleteFunc(part.set, func(source uuid.UUID, _ map[mysql.Tag]mysql.IntervalSlice) bool { return !keep(Source{UUID: source}) })
	for _, last := range s.domains.latest() {
		if from, to := part.domains.span(last.Source.Domain); !keep(last.Source) {
			part.domains = slices.Delete(part.domains, from, to)
		}
	}
	return part
}

// Latest gives the last transaction of one of MariaDB's domains. Its Number is 0 if there is none.
func (s *GTIDSet) Latest(domain uint32) GTID {
	if from, to := s.domains.span(domain); from < to {
		return s.domains[to-1]
	}
	return GTID{}
}

// Encode gives the form that a request for MySQL's binlog carries.
func (s *GTIDSet) Encode() []byte { return s.whole().Encode() }

// Brief is String with only the last GTID of each domain, as Debezium's offset and a request for MariaDB's binlog have it.
func (s *GTIDSet) Brief() string { return s.whole().String() + s.domains.latest().String() }

func (s *GTIDSet) String() string { return s.whole().String() + s.domains.String() }

func (s *GTIDSet) whole() *mysql.MysqlGTIDSet {
	if s.set == nil {
		s.set = mysql.NewMysqlGTIDSet()
	}
	if s.runLength > 0 {
		run := mysql.Interval{Start: s.runStart.Number, Stop: s.runStart.Number + s.runLength}
		s.addIntervals(s.runStart.Source.UUID, mysql.NewTag(s.runStart.Tag), run)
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
