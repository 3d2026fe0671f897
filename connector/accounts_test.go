package connector

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

type replayingDelivery struct {
	Delivery
	replaying bool
}

func (d replayingDelivery) Cadence() Cadence { return Cadence{Replaying: d.replaying} }

func numberedTable(n int) *schemas.Table {
	return &schemas.Table{ID: schemas.TableID{Database: "d", Name: "t" + strconv.Itoa(n)}, Columns: []schemas.Column{{Name: "v", Type: schemas.Text}}}
}

func insertOf(table *schemas.Table, text string) *envelope.Change {
	return &envelope.Change{Op: envelope.OpCreate, Table: table, After: []schemas.Value{schemas.TextValue([]byte(text))}, Source: &envelope.Source{}}
}

func newTestTally(t *testing.T) (*Monitor, *Tally) {
	settings, err := config.ParseConnector(map[string]string{
		"name": "c", "connector.class": "io.debezium.connector.mysql.MySqlConnector", "topic.prefix": "p",
		"database.hostname": "db", "database.user": "u", "database.password": "p", "database.server.id": "7",
	}, &config.Worker{})
	if err != nil {
		t.Fatal(err)
	}
	m := NewMonitor(nil)
	return m, m.newTally(settings)
}

// deliver has one unit sent, and its checkpoint acknowledged.
func deliver(t *testing.T, m *Monitor, tally *Tally, changes ...*envelope.Change) {
	tally.begin(t.Context())
	for _, change := range changes {
		tally.Add(change)
	}
	m.sent(tally.end())
	m.acknowledged(m.committed(offsets.Update{}, mark{}, replayingDelivery{}))
}

// Sessions end at random, with checkpoints that are withheld, lost, or stored without an acknowledgement.
func TestEachRowIsCountedAndShownOnceWhateverIsReplayed(t *testing.T) {
	const rows = 90 // within a feed's allowance, but for replays
	tables := []*schemas.Table{numberedTable(0), numberedTable(1)}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		m, tally := newTestTally(t)
		page, _ := m.Tail("", "")
		var stored offsets.Checkpoint
		for m.opened(&offsets.State{}); stored.Position.Pos < rows; m.opened(&offsets.State{Checkpoint: new(stored)}) {
			for at, heard := stored.Position.Pos, true; at < rows && random.IntN(8) > 0; {
				tally.begin(t.Context())
				for end := min(at+random.Uint64N(5), rows); at < end; at++ {
					tally.Add(insertOf(tables[at/3%2], strconv.FormatUint(at, 10)))
				}
				m.sent(tally.end())
				update, withheld := offsets.Update{Checkpoint: offsets.Checkpoint{Position: offsets.Position{Pos: at}}}, random.IntN(5) == 0
				r := m.committed(update, mark{}, replayingDelivery{replaying: withheld})
				if random.IntN(10) == 0 {
					break
				}
				if !withheld {
					stored = update.Checkpoint
				}
				if heard = heard && random.IntN(10) > 0; heard {
					m.acknowledged(r)
				}
				if counted := m.accounts.total.Sum(); counted > int64(stored.Position.Pos) {
					t.Fatalf("seed %d: %d rows are counted, and %d stored", seed, counted, stored.Position.Pos)
				}
			}
		}
		page, _ = m.Tail("", page.Cursor)
		if counted, told := m.accounts.total.Create, page.PassedOver+int64(len(page.Changes)); counted != rows || told != rows {
			t.Fatalf("seed %d: of %d rows, %d are counted and the tail tells of %d", seed, rows, counted, told)
		}
		last := -1
		for _, change := range page.Changes {
			n, _ := strconv.Atoi(*change.Columns[0].After)
			if n <= last {
				t.Fatalf("seed %d: the tail shows row %d after row %d", seed, n, last)
			}
			last = n
		}
	}
}

func TestSeriesAreCappedAndLoseNoRow(t *testing.T) {
	m, tally := newTestTally(t)
	for n := range MaxSeries + 20 {
		deliver(t, m, tally, insertOf(numberedTable(n), ""))
	}
	if tables, others := m.Series(); len(tables) != MaxSeries || others.Create != 20 {
		t.Errorf("%d tables have series, and the others %+v", len(tables), others)
	}
}

func TestCountingAllocatesNothingForARow(t *testing.T) {
	_, tally := newTestTally(t)
	changes := []*envelope.Change{insertOf(numberedTable(0), ""), insertOf(numberedTable(1), "")}
	tally.begin(t.Context())
	if allocations := testing.AllocsPerRun(100, func() { tally.Add(changes[0]); tally.Add(changes[1]) }); allocations > 0 {
		t.Errorf("two rows take %v allocations", allocations)
	}
}

func TestTailsAreBounded(t *testing.T) {
	m, tally := newTestTally(t)
	page, _ := m.Tail("", "")
	wide := insertOf(numberedTable(0), strings.Repeat("x", 1<<20))
	for n := range 500 {
		wide.Table.Columns, wide.After = append(wide.Table.Columns, schemas.Column{Name: fmt.Sprint("c", n), Type: schemas.Text}), append(wide.After, wide.After[0])
	}
	for range sampleBurst {
		deliver(t, m, tally, wide)
	}
	page, _ = m.Tail("", page.Cursor)
	held := 0
	for _, change := range page.Changes {
		held += change.size()
	}
	if held == 0 || held > feedBytes || page.PassedOver+int64(len(page.Changes)) != sampleBurst {
		t.Errorf("%d changes of %d bytes are shown, and %d passed over", len(page.Changes), held, page.PassedOver)
	}
	for n := 1; n <= maxFeeds; n++ {
		if _, err := m.Tail(fmt.Sprint("d.t", n), "nonsense"); errors.Is(err, ErrTooManyTails) != (n == maxFeeds) {
			t.Errorf("tail number %d gives %v", n+1, err)
		}
	}
}

func TestAStatementIsKeptWithoutItsPassword(t *testing.T) {
	for statement, want := range map[string]string{
		"CREATE TABLE t (password TEXT)":                                      "CREATE TABLE t (password TEXT)",
		"CREATE TABLE t (a INT)\nCONNECTION\n= 'mysql://u:\nhunter2@h/d/t'":   "CREATE TABLE t (a INT)\n...",
		`ALTER TABLE t COMMENT 'user "u", password "hunter2"'`:                `ALTER TABLE t COMMENT 'user "u", ...`,
		"CREATE TABLE t ENGINE=CONNECT OPTION_LIST='user=u,password=hunter2'": "CREATE TABLE t ENGINE=CONNECT ...",
	} {
		if got := shownStatement(statement); got != want {
			t.Errorf("%q is kept as %q", statement, got)
		}
	}
}
