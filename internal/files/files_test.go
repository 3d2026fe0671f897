package files

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

func at(t *testing.T, location string) Path {
	t.Helper()
	p, err := At(location)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

func TestOfRivalsForANameOneWinsWhole(t *testing.T) {
	for range 20 {
		p := at(t, t.TempDir()+"/new/folder/file")
		failures := make([]error, 6)
		var rivals sync.WaitGroup
		for i := range failures {
			rivals.Go(func() { failures[i] = p.Publish(bytes.Repeat([]byte{byte(i)}, 5000)) })
		}
		rivals.Wait()
		winner := slices.Index(failures, nil)
		for i, err := range failures {
			if i != winner && !errors.Is(err, fs.ErrExist) {
				t.Fatalf("rival %d of %d: %v", i, winner, err)
			}
		}
		content, _ := os.ReadFile(p.name)
		if names, _ := p.Folder().List(); !bytes.Equal(content, bytes.Repeat([]byte{byte(winner)}, 5000)) || len(names) != 1 {
			t.Fatalf("the file is not that of rival %d, or the folder has more: %v", winner, names)
		}
	}
}

func TestARehearsalFindsWhatWouldFailAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.WriteFile(dir+"/file", nil, 0o600), os.Symlink("nowhere", dir+"/link")); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"new": "<nil>", "file": "never overwritten", "link": "never overwritten", "file/x": "not a directory", "sub/": "names a folder"} {
		if got := fmt.Sprint(at(t, dir+"/"+name).Rehearse([]byte("x"))); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	if names, _ := at(t, dir).List(); !slices.Equal(names, []string{"file", "link"}) {
		t.Errorf("the folder has %v", names)
	}
}

func TestPiecesOfAnySizeArriveInOrder(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	sizes := rand.New(random)
	for range 50 {
		pieces := make([][]byte, sizes.IntN(12))
		for i := range pieces {
			pieces[i] = make([]byte, sizes.IntN([]int{3, gatherBytes, 2 * gatherBytes}[sizes.IntN(3)]))
			_, _ = random.Read(pieces[i])
		}
		p := at(t, t.TempDir()+"/file")
		err := errors.Join(p.Create(Shared, pieces[:len(pieces)/2]...), p.Append(pieces[len(pieces)/2:]...))
		if content, _ := os.ReadFile(p.name); err != nil || !bytes.Equal(content, slices.Concat(pieces...)) {
			t.Fatalf("the file differs from its %d pieces: %v", len(pieces), err)
		}
	}
}

// lapsingHold is lost once it has been confirmed.
type lapsingHold struct{ confirmed bool }

func (h *lapsingHold) confirm() error {
	if h.confirmed {
		return errLockLost
	}
	h.confirmed = true
	return nil
}

func (*lapsingHold) release() {}

func TestAnAppendDuringWhichTheLockIsLostFails(t *testing.T) {
	p := at(t, t.TempDir()+"/file")
	if err := errors.Join(p.Create(Private), (&Lock{p.Folder(), new(lapsingHold)}).Append(p, []byte("x"))); !errors.Is(err, errLockLost) {
		t.Errorf("got %v", err)
	}
}

func TestBadPlacesAreRefusedWithoutTheirPasswords(t *testing.T) {
	web := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer web.Close()
	for location, want := range map[string]string{
		"":                         "empty",
		"s3://key:hunter2@b/x":     "s3:// is not supported",
		"hdfs:/x":                  hdfsForm,
		"hdfs:///x":                hdfsForm,
		"hdfs://me:hunter2@host/x": userVariable,
		"hdfs://" + web.Listener.Addr().String() + "/x": "RPC port",
	} {
		if _, err := At(location); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", location, err, want)
		}
	}
}

// syncLog is a file that shows a bar at each sync.
type syncLog struct{ strings.Builder }

func (l *syncLog) Sync() error { return l.WriteByte('|') }

func (*syncLog) Close() error { return nil }

func TestEveryBlockOnHDFSIsSynced(t *testing.T) {
	for size, want := range map[int64]string{0: "abcd|efgh|ijk|", 7: "a|bcde|fghi|jk|", 8: "abcd|efgh|ijk|"} {
		file := new(syncLog)
		w := &patientWriter{file: file, size: size, blockSize: 4}
		for _, piece := range []string{"a", "", "bcdefghij", "k"} {
			if n, err := w.Write([]byte(piece)); n != len(piece) || err != nil {
				t.Fatalf("wrote %d bytes of %q: %v", n, piece, err)
			}
		}
		if err := w.Close(); err != nil || file.String() != want {
			t.Errorf("after %d bytes: got %s, %v; want %s", size, file, err, want)
		}
	}
}
