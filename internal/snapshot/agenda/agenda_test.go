package agenda

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

func named(name string) schemas.TableID { return schemas.TableID{Database: "d", Name: name} }

func noDefinition(schemas.TableID) *schemas.Table { return nil }

// agendaOf has one request, which reads tables for the first time.
func agendaOf(names ...string) *Agenda {
	a := Load(&offsets.State{}, noDefinition)
	jobs := make([]offsets.Job, len(names))
	for i, name := range names {
		jobs[i] = offsets.Job{Table: named(name), Gated: true}
	}
	a.Add(offsets.Initial, "", jobs)
	return a
}

// durable is all that has to outlive a restart.
func durable(a *Agenda) string {
	lines := []string{fmt.Sprint(a.Paused)}
	for _, job := range a.Jobs() {
		request, last := a.Request(job)
		lines = append(lines, fmt.Sprint(job.Job, string(job.Frontier), job.Rows, job.Repeated, *request, last, a.Current(job.Table) == job))
	}
	return strings.Join(lines, "\n")
}

func changeAtRandom(a *Agenda, random *rand.Rand) {
	chosen, _ := a.Next(time.Now(), 1)
	if len(chosen) == 0 || random.IntN(6) == 0 {
		jobs := make([]offsets.Job, 1+random.IntN(4))
		for i := range jobs {
			jobs[i] = offsets.Job{Table: named(fmt.Sprint(random.IntN(8))), Where: "n > 0"}
		}
		a.Add(offsets.Incremental, fmt.Sprint(random.Uint32()), jobs)
		a.Paused = random.IntN(8) == 0
		return
	}
	switch job, chance := chosen[random.IntN(len(chosen))], random.IntN(20); {
	case chance < 8:
		request, _ := a.Request(job)
		job.Rows, job.Frontier, request.Begun = job.Rows+1, []byte{byte(chance)}, true
	case chance < 15:
		a.End(job, Done)
	case chance < 19:
		a.Restart(job)
	default:
		a.Clear()
	}
}

func TestStateThatIsCutShortLoadsWhole(t *testing.T) {
	for seed := range uint64(40) {
		random, a := rand.New(rand.NewPCG(seed, 0)), agendaOf()
		_, first, _ := offsets.Update{}.Entries()
		log, stored := map[string][]byte{first.Key: first.Value}, durable(a)
		load := func() *Agenda {
			state, err := offsets.ReadState(log)
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			return Load(state, noDefinition)
		}
		for range 25 {
			var update offsets.Update
			for range 1 + random.IntN(3) { // a sink may put several off, and store them as one
				changeAtRandom(a, random)
				var next offsets.Update
				a.Store(&next)
				update = next.After(update)
			}
			before, checkpoint, after := update.Entries()
			entries := slices.Concat(before, []offsets.Entry{checkpoint}, after)
			written := min(random.IntN(2*len(entries)), len(entries))
			for _, entry := range entries[:written] {
				if log[entry.Key] = entry.Value; entry.Value == nil {
					delete(log, entry.Key)
				}
				if entry.Key == checkpoint.Key {
					stored = durable(a)
				}
				if got := durable(load()); got != stored {
					t.Fatalf("seed %d: after %s, the log gives\n%s\nwant\n%s", seed, entry.Key, got, stored)
				}
			}
			if written < len(entries) {
				a = load()
			} else if len(log) != 1+len(a.Jobs()) {
				t.Fatalf("seed %d: %d jobs leave the entries %q", seed, len(a.Jobs()), slices.Sorted(maps.Keys(log)))
			}
		}
	}
}

func TestNext(t *testing.T) {
	now := time.Now()
	for want, prepare := range map[string]func(a *Agenda, jobs []*Job){
		"a b c|": func(*Agenda, []*Job) {},
		"a|b c":  func(_ *Agenda, jobs []*Job) { jobs[0].Frontier = []byte{1} },
		"a b|c":  func(_ *Agenda, jobs []*Job) { jobs[0].Estimate, jobs[1].Estimate = 60, 60 },
		"a|b":    func(_ *Agenda, jobs []*Job) { jobs[0].Estimate, jobs[1].Estimate, jobs[2].Estimate = passRows, 0, 1 },
		"a c|": func(_ *Agenda, jobs []*Job) {
			jobs[0].Estimate, jobs[0].Ending = passRows, true
			jobs[1].Rest(nil, now)
		},
		"b c a|": func(a *Agenda, jobs []*Job) { jobs[0].Frontier = []byte{1}; a.Restart(jobs[0]) },
		"|":      func(a *Agenda, _ []*Job) { a.Paused = true },
		"a b c x|": func(a *Agenda, _ []*Job) {
			a.Add(offsets.Incremental, "again", []offsets.Job{{Table: named("a")}, {Table: named("x")}})
		},
	} {
		a := agendaOf("a", "b", "c")
		prepare(a, a.Jobs())
		chosen, near := a.Next(now, 100)
		var names []string
		for _, job := range chosen {
			names = append(names, job.Table.Name)
		}
		if got := strings.Join(names[:near], " ") + "|" + strings.Join(names[near:], " "); got != want {
			t.Errorf("chose %q, want %q", got, want)
		}
	}
}

func TestPatienceEnds(t *testing.T) {
	job := &Job{}
	for range patience {
		if !job.Fail(nil, time.Now()) {
			t.Fatal("gave up too soon")
		}
	}
	if job.Fail(nil, time.Now()) {
		t.Error("never gave up")
	}
	if job.Recover(); !job.Fail(nil, time.Now()) {
		t.Error("remembered failures from before a recovery")
	}
}

func manyTables(count int) *Agenda {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint("t", i)
	}
	return agendaOf(names...)
}

// readAll takes a checkpoint after each table.
func readAll(a *Agenda, stored func(offsets.Update)) {
	for !a.Empty() {
		chosen, _ := a.Next(time.Now(), 1)
		for _, job := range chosen {
			job.Rows++
			var update offsets.Update
			a.Store(&update)
			stored(update)
			a.End(job, Done)
		}
	}
}

func TestCheckpointsStaySmallWithManyTables(t *testing.T) {
	const tables = 10_000
	entries := 0
	readAll(manyTables(tables), func(update offsets.Update) {
		before, checkpoint, after := update.Entries()
		if entries += len(before) + len(after); len(checkpoint.Value) > 512 {
			t.Fatalf("a checkpoint is %s", checkpoint.Value)
		}
	})
	if entries > 2*tables {
		t.Errorf("%d tables took %d entries beside the checkpoints", tables, entries)
	}
}

func BenchmarkManyTables(b *testing.B) {
	for _, tables := range []int{1_000, 10_000, 100_000} {
		b.Run(fmt.Sprint("read ", tables), func(b *testing.B) {
			for b.Loop() {
				readAll(manyTables(tables), func(offsets.Update) {})
			}
		})
		b.Run(fmt.Sprint("report ", tables), func(b *testing.B) {
			for a := manyTables(tables); b.Loop(); {
				a.Report(1)
			}
		})
	}
}
