package start_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/binwire/binwire/test/stack"
)

var earliest = stack.Config{"scan.startup.mode": "earliest-offset"}

func byTime(at time.Time) stack.Config {
	return stack.Config{"scan.startup.mode": "timestamp", "scan.startup.timestamp-millis": fmt.Sprint(at.UnixMilli())}
}

var offered = regexp.MustCompile(`the first position that works is (\S+):(\d+)(?: \(GTIDs (.+)\))?$`)

// refuses checks that a start is refused with nothing stored, and that the position which it offers gives the events in each of its forms.
func (s server) refuses(properties stack.Config, cause string, want ...[]string) {
	s.t.Helper()
	l := s.life(properties)
	text := l.stops("scan.startup.mode", cause)
	offer := offered.FindStringSubmatch(text)
	if offer == nil || len(l.stored) > 0 {
		s.t.Fatalf("%d entries are stored after: %s", len(l.stored), text)
	}
	at := place{offer[1], offer[2], offer[3]}
	l.properties = at.byFile()
	if l.delivers(want...); at.gtids != "" {
		s.life(at.byGTIDs()).delivers(want...)
	}
}

func TestStartsBeforeTheBinlog(t *testing.T) {
	onBoth(t, table("t"), func(s server) {
		gone := s.here()
		s.exec(insert("t", 1))
		s.purge()
		s.exec(insert("t", 2))
		refusals := func(want []string) {
			s.refuses(gone.byFile(), "purged", want)
			s.refuses(place{file: "other.000001", pos: "4"}.byFile(), "not in the binlog", want)
			s.refuses(place{file: s.here().file, pos: "99999999"}.byFile(), "which ends at", want)
			s.refuses(byTime(time.Now().Add(-time.Hour)), "before the oldest binlog", want)
			if s.hasGTIDs() {
				s.refuses(gone.byGTIDs(), "purged", want)
			} else {
				s.refuses(place{gtids: foreignGTIDs}.byGTIDs(), "no GTIDs", want)
			}
		}
		refusals(ids("c t", 2))

		// The start of the binlog no longer works either.
		s.exec("ALTER TABLE t RENAME COLUMN id TO n;" + insert("t", 3))
		refusals([]string{`c t {"n":3}`})
	})
}

const foreignGTIDs = "3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5"

func TestStartsThatLeadNowhere(t *testing.T) {
	s := use(t, withGTIDs, "")
	s.life(byTime(time.Now().Add(time.Hour))).stops("in the future", "latest-offset")
	s.life(place{gtids: "nonsense"}.byGTIDs()).stops("scan.startup.specific-offset.gtid-set", "nonsense")
	foreign := foreignGTIDs
	if s.IsMariaDB() {
		foreign = "9-9-9"
	}
	s.life(place{gtids: s.here().gtids + "," + foreign}.byGTIDs()).stops("the server lacks")
}

func TestAGTIDSetWithAGap(t *testing.T) {
	db := withGTIDs
	if db.IsMariaDB() { // whose sets have no gaps
		db = stack.Use(stack.StartMySQL(stack.MySQLConfig{Version: stack.MySQL84}))(t)
	}
	s := use(t, db, table("t"))
	before := s.here().gtids
	last := stack.Must(strconv.Atoi(before[strings.LastIndexByte(before, '-')+1:]))(t)
	without := func(ahead int) stack.Config { return place{gtids: fmt.Sprintf("%s:%d", before, last+ahead)}.byGTIDs() }
	s.exec(insert("t", 1, 2) + "ALTER TABLE t RENAME COLUMN id TO n;" + insert("t", 3))
	s.life(without(2)).delivers(ids("c t", 1), []string{`c t {"n":3}`})
	s.refuses(without(3), "cannot be passed over", ids("c t", 1, 2), []string{`c t {"n":3}`})
}

// Every event's start is tried, and a byte after it.
func TestPositionsInAndBetweenTransactions(t *testing.T) {
	onBoth(t, table("t")+"FLUSH BINARY LOGS", func(s server) {
		s.exec(insert("t", 1))
		begin := s.here()
		s.exec("BEGIN;" + insert("t", 2, 3) + "COMMIT")
		end := s.here()
		s.exec(insert("t", 4) + "FLUSH BINARY LOGS;" + insert("t", 5))

		var inside []string
		events := s.query(fmt.Sprintf("SHOW BINLOG EVENTS IN '%s' FROM %s", begin.file, begin.pos))
		for _, event := range events {
			if event[1] == end.pos {
				break
			}
			if event[2] != "Binlog_checkpoint" {
				inside = append(inside, event[1])
			}
		}
		at := func(pos string) stack.Config { return place{file: begin.file, pos: pos}.byFile() }
		s.life(at("4")).delivers(ids("c t", 1, 2, 3, 4, 5))
		s.life(at(inside[0])).delivers(ids("c t", 2, 3, 4, 5))
		s.life(at(inside[1])).delivers(ids("c t", 2, 3, 4, 5))
		for _, pos := range append(inside[2:], fmt.Sprint(stack.Must(strconv.Atoi(inside[0]))(s.t)+1)) {
			s.refuses(at(pos), "inside a transaction, which begins at "+begin.file+":"+inside[0], ids("c t", 4, 5))
		}
		s.life(end.byFile()).delivers(ids("c t", 4, 5))
		s.life(at(events[len(events)-1][4])).delivers(ids("c t", 5))
		s.life(s.here().byFile()).delivers()
	})
}

func TestADefinitionThatCannotBeKnown(t *testing.T) {
	onBoth(t, table("t")+table("u")+table("quiet"), func(s server) {
		s.purge()
		s.exec(insert("u", 1) + insert("t", 1) + insert("u", 2) + "ALTER TABLE t RENAME COLUMN id TO n; ALTER TABLE quiet ADD n INT;" + insert("t", 2))
		renamed := []string{`c t {"n":2}`}
		s.refuses(earliest, "the definition that s.t had", ids("c u", 2), renamed)
		s.life(earliest.With(stack.Config{"table.exclude.list": "s.t"})).delivers(ids("c u", 1, 2))

		l := s.life(earliest.With(stack.Config{"inconsistent.schema.handling.mode": "warn"}))
		l.delivers(ids("c u", 1, 2), renamed)
		says(s.t, l.status.Diverged["s.t"], "passed over")

		s.exec(insert("u", 3) + "DROP DATABASE s; CREATE DATABASE s; USE s;" + table("t", 9))
		s.refuses(earliest, "s.t and s.u", ids("c t", 9))
	})
}

func TestDefinitionsFromRowMetadata(t *testing.T) {
	s := use(t, withGTIDs, table("t")+"SET GLOBAL binlog_row_metadata = FULL")
	defer s.exec("SET GLOBAL binlog_row_metadata = DEFAULT")
	s.purge()
	s.exec(insert("t", 1) + "DROP TABLE t")
	s.life(earliest).delivers(ids("c t", 1))
}

func TestTimesAcrossFiles(t *testing.T) {
	onBoth(t, table("t", 1)+"FLUSH BINARY LOGS", func(s server) {
		first := nextSecond()
		s.exec("FLUSH BINARY LOGS;" + insert("t", 2) + "FLUSH BINARY LOGS; FLUSH BINARY LOGS;" + insert("t", 3))
		second := nextSecond()
		s.life(byTime(second)).delivers()
		s.exec(insert("t", 4) + "FLUSH BINARY LOGS")
		s.life(byTime(first)).delivers(ids("c t", 2, 3, 4))
		s.life(byTime(second)).delivers(ids("c t", 4))
	})
}
