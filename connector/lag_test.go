package connector

import (
	"testing"
	"time"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
)

// moment is a time by our clock, in seconds.
func moment(seconds int) time.Time { return time.Unix(1_800_000_000+int64(seconds), 0) }

func TestLagWhateverTheServersClock(t *testing.T) {
	const retention = 1000 * time.Second
	for _, skew := range []time.Duration{0, time.Hour, -time.Hour} {
		var g lagGauge
		place := func(file string, pos uint64) offsets.Position {
			return offsets.Position{Server: "s", File: file, Pos: pos}
		}
		sound := func(at int, files ...mysql.BinlogFile) {
			g.note(&sounding{at: moment(at), life: 8 * time.Second, server: "s", files: files, skew: skew, retention: mysql.Retention{Limited: true, Period: retention}})
		}
		expect := func(what string, at, lag int, bytes uint64, left int) {
			t.Helper()
			gotLag, _ := g.lag(moment(at))
			gotBytes, _ := g.bytes()
			gotLeft, _ := g.untilPurged(moment(at))
			if gotLag != time.Duration(lag)*time.Second || gotBytes != bytes || gotLeft != time.Duration(left)*time.Second {
				t.Errorf("with a skew of %v, %s: the lag is %v and %d bytes, and %v are left; want %d s, %d and %d s", skew, what, gotLag, gotBytes, gotLeft, lag, bytes, left)
			}
		}
		first, second := mysql.BinlogFile{Name: "b.000001", Size: 500}, mysql.BinlogFile{Name: "b.000002", Size: 300}

		g.begin(place(first.Name, 100))
		sound(0, first, second)
		if _, known := g.lag(moment(0)); known {
			t.Error("the lag is known before the stream has said anything")
		}
		g.advance(mark{place: place(first.Name, 200), committed: moment(-600).Add(skew)}, moment(1))
		expect("catching up", 1, 601, 600, 399)
		g.closed, g.closedAt = first.Name, moment(-100).Add(skew)
		expect("with the file's age", 2, 601, 600, 898)
		g.advance(mark{place: place(second.Name, 300), committed: moment(-50).Add(skew)}, moment(3))
		expect("at the end", 3, 0, 0, 1000)
		g.advance(mark{place: place(second.Name, 300), idle: moment(100)}, moment(100))
		expect("between heartbeats", 102, 0, 0, 1000)
		expect("with a frozen server", 130, 30, 0, 970)
		sound(131, first, second)
		expect("with no stream, and nothing to read", 135, 0, 0, 1000)
		second.Size = 900
		sound(136, first, second)
		expect("stalled", 140, 9, 600, 1000)

		// A replica of MariaDB gives the source's times, so only reaching an end proves anything.
		g.advance(mark{place: place(second.Name, 950), committed: moment(-5000).Add(skew)}, moment(141))
		expect("on a replica that is behind", 141, 0, 0, 1000)
		sound(150, mysql.BinlogFile{Name: "b.000003", Size: 200})
		expect("purged", 150, 14, 200, 0)
	}
}
