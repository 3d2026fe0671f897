package rolling

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

var errCrash = errors.New("the process dies here")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run is one process's life.
func run(t *testing.T, dir string, size int64, stored *offsets.Output, live func(*Writer) error) error {
	t.Helper()
	w, err := Open(dir, size)
	check(t, err)
	defer w.Close()
	if err := w.Recover(stored); err != nil {
		return err
	}
	return live(w)
}

// finished joins each table's files.
func finished(t *testing.T, dir string) map[string]string {
	t.Helper()
	names, _ := filepath.Glob(dir + "/db/*/*")
	tables := map[string]string{}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if check(t, err); !strings.HasSuffix(string(text), "\n") {
			t.Fatalf("%s ends inside a line", name)
		}
		tables[filepath.Base(filepath.Dir(name))] += string(text)
	}
	return tables
}

func table(number int) schemas.TableID {
	return schemas.TableID{Database: "db", Name: fmt.Sprint("t", number)}
}

func TestCrashesAroundARollLoseAndRepeatNothing(t *testing.T) {
	const total = 60
	lines := func(n int) string { return strings.Repeat(fmt.Sprintln(n), 1+n%4) }
	want := map[string]string{}
	for n := range total {
		want[table(n%3).Name] += lines(n)
	}
	for seed := range uint64(8) {
		dir, random := t.TempDir(), rand.New(rand.NewPCG(seed, 0))
		var stored *offsets.Output
		position := 0
		live := func(w *Writer) error {
			for n := position; n < total; n++ {
				check(t, w.Write(table(n%3), []byte(lines(n))))
				if random.IntN(5) == 0 {
					check(t, w.flush())
				}
				if n < total-1 && random.IntN(8) > 0 {
					continue
				}
				if err := w.Roll(func(output *offsets.Output) error {
					fate := random.IntN(3)
					if fate > 0 {
						stored, position = output, n+1
					}
					return []error{errCrash, errCrash, nil}[fate]
				}); err != nil {
					return err
				}
			}
			return nil
		}
		for err := errCrash; err != nil; {
			if err = run(t, dir, 10, stored, live); !errors.Is(err, errCrash) {
				check(t, err)
			}
			for name, text := range finished(t, dir) {
				if !strings.HasPrefix(want[name], text) {
					t.Fatalf("seed %d: a reader sees %q in %s", seed, text, name)
				}
			}
		}
		if left, _ := filepath.Glob(dir + "/.binwire/*" + unfinishedSuffix); !maps.Equal(finished(t, dir), want) || len(left) > 0 {
			t.Fatalf("seed %d: the files hold %q, and %v are left", seed, finished(t, dir), left)
		}
	}
}

func TestARollThatStopsAtAnyFileOverwritesNothingAndIsCompleted(t *testing.T) {
	const lines = 6
	for blocked := range lines {
		dir, want := t.TempDir(), map[string]string{}
		obstacle := filepath.Join(dir, "db", table(blocked%2).Name, finishedName(uint64(blocked+1)))
		check(t, errors.Join(os.MkdirAll(filepath.Dir(obstacle), 0o700), os.WriteFile(obstacle, []byte("theirs\n"), 0o600)))
		var stored *offsets.Output
		err := run(t, dir, 1, nil, func(w *Writer) error {
			for n := range lines {
				want[table(n%2).Name] += fmt.Sprintln(n)
				check(t, w.Write(table(n%2), fmt.Appendln(nil, n)))
			}
			return w.Roll(func(output *offsets.Output) error { stored = output; return nil })
		})
		if text, _ := os.ReadFile(obstacle); !strings.Contains(fmt.Sprint(err), "never overwritten") || string(text) != "theirs\n" {
			t.Fatalf("%s holds %q: %v", obstacle, text, err)
		}
		check(t, os.Remove(obstacle))
		check(t, run(t, dir, 1, stored, func(*Writer) error { return nil }))
		if got := finished(t, dir); !maps.Equal(got, want) {
			t.Errorf("after a stop at file %d, the files hold %q", blocked+1, got)
		}
	}
}

func TestAStateThatIsNotTheFoldersIsRefused(t *testing.T) {
	roll := func(dir string, from *offsets.Output) (stored *offsets.Output, err error) {
		return stored, run(t, dir, 100, from, func(w *Writer) error {
			check(t, w.Write(table(0), []byte("line\n")))
			return w.Roll(func(output *offsets.Output) error { stored = output; return nil })
		})
	}
	dir := t.TempDir()
	old, err := roll(dir, nil)
	check(t, err)
	copied := t.TempDir()
	check(t, os.CopyFS(copied, os.DirFS(dir)))
	latest, err := roll(dir, old)
	check(t, err)
	for want, attempt := range map[string]struct {
		dir  string
		from *offsets.Output
	}{
		"another state file": {dir, nil}, "the state is cut or an old copy": {dir, old},
		"another folder": {t.TempDir(), latest}, "that is an old copy": {copied, latest},
	} {
		if _, err := roll(attempt.dir, attempt.from); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	check(t, run(t, dir, 100, latest, func(*Writer) error {
		if _, err := Open(dir, 100); err == nil || !strings.Contains(err.Error(), "another tail") {
			t.Errorf("a second writer gets %v", err)
		}
		return nil
	}))
	if got := finished(t, dir)["t0"]; got != "line\nline\n" {
		t.Errorf("the files hold %q", got)
	}
}

func TestMoreTablesThanDescriptorsAndMoreTextThanTheBuffer(t *testing.T) {
	var limit syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 40, Max: limit.Max}))
	defer func() { check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }()
	dir, want := t.TempDir(), map[string]string{}
	check(t, run(t, dir, 1<<30, nil, func(w *Writer) error {
		for n := range 300 {
			line := strings.Repeat(fmt.Sprint(n%10), map[bool]int{true: bufferBytes, false: 40_000}[n == 250]) + "\n"
			want[table(n%100).Name] += line
			check(t, w.Write(table(n%100), []byte(line)))
		}
		return w.Roll(func(*offsets.Output) error { return nil })
	}))
	if !maps.Equal(finished(t, dir), want) {
		t.Error("the files differ from what was written")
	}
}

func TestEachNameGetsOneVisibleFolderOfItsOwn(t *testing.T) {
	var folded []string
	for _, name := range []string{
		"orders", "Orders", "ORDERS", "..", ".", "a/b", "a_b", "a.b", `a\b`, "_orders_gho", "-rf", "é", "e\u0301", "k=v", "a:b", " ", "\n", metadataFolder, WorkFolder,
		strings.Repeat("订", 64), folderName("Orders"),
	} {
		folder := folderName(name)
		if len(folder) > 255 || strings.ContainsAny(folder, "/\\.:= \n") || strings.IndexAny(folder, "_-") == 0 || folder == metadataFolder || slices.Contains(folded, strings.ToLower(folder)) {
			t.Errorf("%q gets %q", name, folder)
		}
		folded = append(folded, strings.ToLower(folder))
	}
	// Readers find a table by its folder, so these may never change.
	if got := folderName("orders") + " " + folderName("Order Lines"); got != "orders Order_Lines@d02b9b46f1ea" {
		t.Errorf("got %s", got)
	}
}
