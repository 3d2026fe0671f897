package kafkasink

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

const (
	binlogFile   = "bin.000001"
	offsetsTopic = "offsets"
	// tooMuchPad makes a row too large for the limits that scenarios set.
	tooMuchPad = 6000
)

var tables = []*schemas.Table{newTable("a", "k"), newTable("b", "k"), newTable("keyless")}

func newTable(name string, key ...string) *schemas.Table {
	return &schemas.Table{
		ID: schemas.TableID{Database: "db", Name: name}, Key: key,
		Columns: []schemas.Column{{Name: "k", Type: schemas.Int}, {Name: "serial", Type: schemas.Int}, {Name: "pad", Type: schemas.Blob}},
	}
}

// row is one change of the simulated binlog. Its serial is its place there.
type row struct {
	table            *schemas.Table
	key, transaction int
	ordinal          int64
	pad              []byte
}

// world is a binlog, a broker and the processes that compete to deliver the one to the other.
// Processes are coroutines that stop at each call to the broker, so a seed decides everything.
type world struct {
	t        *testing.T
	random   *rand.Rand
	broker   *broker
	binlog   []row
	settings *config.Connector
	// processes ends with the one that the group says is the owner.
	processes []*process
	// loseAnswers is the share of the broker's answers that never arrive.
	loseAnswers float64
	lostAnswers int
	// diverged is what each checkpoint lists.
	diverged map[string]string
	// logged is what all processes have said.
	logged strings.Builder
}

type process struct {
	client *client
	step   func() (struct{}, bool)
	kill   func()
	// state is what its latest recovery found.
	state *offsets.State
	done  bool
	// delayed keeps its change records on the wire.
	delayed bool
	// omits leaves rows out, as a changed filter would.
	omits func(serial int) bool
}

func newWorld(t *testing.T, seed uint64) *world {
	t.Helper()
	settings, err := config.ParseConnector(map[string]string{
		"name": "sim", "connector.class": "io.debezium.connector.mysql.MySqlConnector", "topic.prefix": "p", "snapshot.mode": "no_data",
		"database.hostname": "unused", "database.user": "unused", "database.server.id": "1", "extended.headers.enabled": "false",
	}, &config.Worker{MaxRecordBytes: 1 << 20})
	if err != nil {
		t.Fatal(err)
	}
	w := &world{t: t, random: rand.New(rand.NewPCG(seed, 1)), settings: settings}
	w.broker = &broker{partitionsPerTopic: 1 + w.random.Int32N(3), topics: map[string][]*partitionLog{}}
	w.broker.topic(offsetsTopic, 2)
	for transaction := range 12 {
		ordinals := map[*schemas.Table]int64{}
		for range 1 + w.random.IntN(5) {
			table := tables[w.random.IntN(len(tables))]
			w.binlog = append(w.binlog, row{table, w.random.IntN(3), transaction, ordinals[table], nil})
			ordinals[table]++
		}
	}
	t.Cleanup(w.killAll)
	return w
}

func (w *world) owner() *process { return w.processes[len(w.processes)-1] }

// start makes a new process the owner. Those that still run are stale from then on.
func (w *world) start(exactlyOnce bool) *process {
	p := &process{omits: func(int) bool { return false }}
	p.client = &client{broker: w.broker, loseCommitAnswer: w.losesAnswer}
	sink := newSink(p.client, Options{
		Connector: w.settings, Log: slog.New(slog.NewTextHandler(&w.logged, nil)),
		Worker:  &config.Worker{Group: "g", Offsets: config.StorageTopic{Name: offsetsTopic}, ExactlyOnce: exactlyOnce},
		Confirm: func(context.Context) error { return nil },
	})
	p.step, p.kill = iter.Pull(func(yield func(struct{}) bool) {
		p.client.pause = func() bool { return yield(struct{}{}) }
		defer func() { p.done = true }()
		for p == w.owner() {
			switch err := w.session(p, sink); {
			case err == nil || errors.Is(err, errKilled):
				return
			case !connector.IsRetry(err):
				w.t.Errorf("the connector stopped: %v", err)
				return
			}
		}
	})
	w.processes = append(w.processes, p)
	return p
}

func (w *world) losesAnswer() bool {
	lost := w.random.Float64() < w.loseAnswers
	if lost {
		w.lostAnswers++
	}
	return lost
}

// session does what the connector's pipeline does, with units, checkpoints and acknowledgements at random.
func (w *world) session(p *process, sink *Sink) error {
	ctx := context.Background()
	delivery, state, err := sink.Open(ctx)
	if err != nil {
		return err
	}
	defer delivery.Close()
	p.state = state
	next := w.resumeAt(state)
	defined := len(state.Versions)
	var queue []connector.Pending
	settle := func(keep int, err error) error {
		for ; len(queue) > keep; queue = queue[1:] {
			if queue[0] != nil {
				if err := queue[0](ctx); err != nil {
					return err
				}
			}
		}
		return err
	}
	issue := func(keep int) func(connector.Pending, error) error {
		return func(pending connector.Pending, err error) error {
			if err != nil {
				return settle(0, err)
			}
			queue = append(queue, pending)
			return settle(keep, nil)
		}
	}
	for err = issue(0)(delivery.Commit(ctx, w.update(next, &defined))); err == nil && next < len(w.binlog); {
		from := next
		next = min(next+1+w.random.IntN(6), len(w.binlog))
		if w.random.IntN(8) == 0 {
			delivery.Expect(ctx, slices.Values([]schemas.TableID{tables[0].ID, tables[1].ID}))
		}
		batch, failure := delivery.Prepare(ctx, w.changes(p, from, next))
		if failure != nil {
			return failure
		}
		err = issue(w.random.IntN(4))(batch.Write(ctx))
		if err == nil && (next == len(w.binlog) || w.random.IntN(3) == 0) {
			err = issue(w.random.IntN(4))(delivery.Commit(ctx, w.update(next, &defined)))
		}
	}
	if err != nil {
		return err
	}
	return settle(0, nil)
}

// update is the checkpoint before a row. Each transaction that it has passed has defined a version.
func (w *world) update(serial int, defined *int) offsets.Update {
	transaction := w.binlog[len(w.binlog)-1].transaction + 1
	if serial < len(w.binlog) {
		transaction = w.binlog[serial].transaction
	}
	update := offsets.Update{Checkpoint: offsets.Checkpoint{
		Position: offsets.Position{File: binlogFile, Pos: uint64(transaction)},
		Partial:  &offsets.Partial{Events: int64(serial)},
		History:  offsets.History{Next: uint64(transaction)},
		Diverged: w.diverged,
	}}
	for ; *defined < transaction; *defined++ {
		update.Added = append(update.Added, offsets.Version{Number: uint64(*defined), Definition: schemas.Definition{Charset: fmt.Sprint(*defined)}})
	}
	return update
}

func (w *world) resumeAt(state *offsets.State) int {
	checkpoint := state.Checkpoint
	if checkpoint != nil && uint64(len(state.Versions)) != checkpoint.History.Next {
		w.t.Errorf("the checkpoint names %d versions, and %d were found", checkpoint.History.Next, len(state.Versions))
	}
	if state.Move != nil {
		checkpoint, state.Versions = state.Move.To, nil
	}
	if checkpoint == nil || checkpoint.Partial == nil {
		return 0
	}
	return int(checkpoint.Partial.Events)
}

func (w *world) changes(p *process, from, to int) iter.Seq[*envelope.Change] {
	return func(yield func(*envelope.Change) bool) {
		if w.settings.Format.Transactions && !yield(&envelope.Change{Op: envelope.OpHeartbeat, Source: &envelope.Source{}}) {
			return
		}
		for serial := from; serial < to; serial++ {
			r := w.binlog[serial]
			change := &envelope.Change{
				Op: envelope.OpCreate, Table: r.table, Ordinal: r.ordinal,
				After:  []schemas.Value{{Kind: schemas.KindInt, Bits: uint64(r.key)}, {Kind: schemas.KindInt, Bits: uint64(serial)}, {Kind: schemas.KindBytes, Bytes: r.pad}},
				Source: &envelope.Source{Transaction: offsets.AppendFileTransaction(nil, binlogFile, uint64(r.transaction))},
			}
			boundary := func(op envelope.Op, neighbour int) bool {
				inside := neighbour >= 0 && neighbour < len(w.binlog) && w.binlog[neighbour].transaction == r.transaction
				return !w.settings.Format.Transactions || inside || yield(&envelope.Change{Op: op, Source: change.Source})
			}
			if !boundary(envelope.OpBegin, serial-1) || !p.omits(serial) && !yield(change) || !boundary(envelope.OpEnd, serial+1) {
				return
			}
		}
	}
}

func (w *world) busyWires() []*wire {
	return slices.DeleteFunc(slices.Clone(w.broker.wires), func(wire *wire) bool { return len(wire.queue) == 0 })
}

// move makes one thing happen, and reports false if nothing can. What is stale moves rarely, and so arrives late.
func (w *world) move() bool {
	var moves []func()
	add := func(p *process, move func()) {
		for range map[bool]int{true: 8, false: 1}[p == w.owner()] {
			moves = append(moves, move)
		}
	}
	for _, p := range w.processes {
		if !p.done {
			add(p, func() { p.step() })
		}
	}
	for _, wire := range w.busyWires() {
		sender := w.processes[slices.IndexFunc(w.processes, func(p *process) bool { return p.client == wire.from.client })]
		if !sender.delayed || !strings.HasPrefix(wire.partition.Topic, "p.") {
			add(sender, func() { w.broker.deliver(wire, w.losesAnswer()) })
		}
	}
	if len(moves) > 0 {
		moves[w.random.IntN(len(moves))]()
	}
	return len(moves) > 0
}

func (w *world) run(moves int) {
	for ; moves > 0 && w.move(); moves-- {
		if w.random.IntN(100) == 0 {
			for _, log := range slices.Concat(w.broker.topics[StateTopic("g", "sim", "p")], w.broker.topics[offsetsTopic]) {
				log.compact()
			}
		}
	}
}

func (w *world) finish() {
	w.t.Helper()
	if w.run(100_000); w.move() {
		w.t.Fatal("the owner makes no progress")
	}
}

// crash kills a process. Of the requests that it had under way, the first few of each wire still reach the broker.
func (w *world) crash(p *process) {
	p.kill()
	p.done = true
	for _, wire := range w.busyWires() {
		if wire.from.client == p.client {
			wire.queue = wire.queue[:w.random.IntN(len(wire.queue)+1)]
		}
	}
}

// quiesce kills every process, and lets their last requests arrive.
func (w *world) quiesce() {
	for _, p := range w.processes {
		w.crash(p)
	}
	w.finish()
}

func (w *world) killAll() {
	for _, p := range w.processes {
		p.kill()
	}
}

// published gives, for each table and key, the serials that a consumer of committed records reads, in order.
func (w *world) published() map[string][]int {
	w.t.Helper()
	serials := map[string][]int{}
	for _, table := range tables {
		for _, log := range w.broker.topics["p.db."+table.ID.Name] {
			for _, record := range log.records {
				var event struct{ After struct{ K, Serial int } }
				if err := json.Unmarshal(record.Value, &event); err != nil {
					w.t.Fatal(err)
				}
				if key := fmt.Sprint(table.ID, event.After.K); record.visible() {
					serials[key] = append(serials[key], event.After.Serial)
				}
			}
		}
	}
	return serials
}

// committed is what published gives if every change arrives once.
func (w *world) committed() map[string][]int {
	serials := map[string][]int{}
	for serial, r := range w.binlog {
		if key := fmt.Sprint(r.table.ID, r.key); len(r.pad) < tooMuchPad {
			serials[key] = append(serials[key], serial)
		}
	}
	return serials
}
