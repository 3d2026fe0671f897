package connector

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/binwire/binwire/schemas"
)

const (
	// A feed takes samplesPerSecond changes, and sampleBurst at once after a quiet spell.
	samplesPerSecond, sampleBurst = 25, 100
	// It holds the latest, up to feedChanges and feedBytes.
	feedChanges, feedBytes = 200, 1 << 20
	// feedLife is how long it stays open after its last reader.
	feedLife = 15 * time.Second
	maxFeeds = 8
)

// ErrTooManyTails refuses a live tail of one more table.
var ErrTooManyTails = fmt.Errorf("%d live tails of other tables are open; close one, and try again in %v", maxFeeds, feedLife)

// feed is the live tail of one table, or of all. Its readers share it, and each has a cursor, so none can hold up the stream.
type feed struct {
	// table is db.table, or empty for all.
	table     string
	allowance *rate.Limiter

	// The rest is guarded by the monitor's mu.

	// id tells this feed's cursors from another's.
	id     string
	expiry *time.Timer
	// seen counts the changes since the feed was opened, sampled or not.
	seen  int64
	held  []heldChange
	bytes int
}

type heldChange struct {
	*TailChange
	// ordinal is the count of changes up to and including this one.
	ordinal int64
}

// sample is a change that waits for its checkpoint.
type sample struct {
	feed   *feed
	change *TailChange
}

func (f *feed) follows(id schemas.TableID) bool {
	rest, found := strings.CutPrefix(f.table, id.Database)
	return f.table == "" || found && strings.HasPrefix(rest, ".") && rest[1:] == id.Name
}

func (f *feed) publish(unit counted) {
	ordinal := f.seen
	for _, s := range unit.samples {
		if s.feed == f {
			ordinal++
			f.held, f.bytes = append(f.held, heldChange{s.change, ordinal}), f.bytes+s.change.size()
		}
	}
	for i := range unit.tables {
		if f.follows(unit.tables[i].table.ID) {
			f.seen += unit.tables[i].rows.Sum()
		}
	}
	old := 0
	for ; len(f.held)-old > feedChanges || f.bytes > feedBytes; old++ {
		f.bytes -= f.held[old].size()
	}
	f.held = slices.Delete(f.held, 0, old)
}

// TailPage is what a live tail has had since a cursor.
type TailPage struct {
	// Cursor is for the next call.
	Cursor string `json:"cursor"`
	// PassedOver counts the changes that were delivered meanwhile, and are not among Changes.
	PassedOver int64         `json:"passed_over"`
	Changes    []*TailChange `json:"changes"`
}

// Tail returns a sample of the delivered changes of one db.table, or of all if that is empty. Sampling begins
// with the first call, and ends soon after the last. Without a valid cursor, the page has all that is held.
func (m *Monitor) Tail(table, cursor string) (TailPage, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f, err := m.openFeedLocked(table)
	if err != nil {
		return TailPage{}, err
	}
	page := TailPage{Cursor: f.id + strconv.FormatInt(f.seen, 10), Changes: []*TailChange{}}
	digits, ours := strings.CutPrefix(cursor, f.id)
	after, err := strconv.ParseInt(digits, 10, 64)
	if !ours || err != nil || after < 0 || after > f.seen {
		if after = f.seen; len(f.held) > 0 {
			after = f.held[0].ordinal - 1
		}
	}
	for _, held := range f.held {
		if held.ordinal > after {
			page.Changes = append(page.Changes, held.TailChange)
		}
	}
	page.PassedOver = f.seen - after - int64(len(page.Changes))
	return page, nil
}

func (m *Monitor) openFeedLocked(table string) (*feed, error) {
	feeds := *m.feeds.Load()
	if i := slices.IndexFunc(feeds, func(f *feed) bool { return f.table == table }); i >= 0 {
		feeds[i].expiry.Reset(feedLife)
		return feeds[i], nil
	}
	if len(feeds) == maxFeeds {
		return nil, ErrTooManyTails
	}
	f := &feed{table: table, allowance: rate.NewLimiter(samplesPerSecond, sampleBurst), id: rand.Text()[:8] + "-"}
	f.expiry = time.AfterFunc(feedLife, func() {
		m.update(func() {
			m.feeds.Store(new(slices.DeleteFunc(slices.Clone(*m.feeds.Load()), func(open *feed) bool { return open == f })))
			f.held = nil
		})
	})
	m.feeds.Store(new(append(slices.Clone(feeds), f)))
	return f, nil
}
