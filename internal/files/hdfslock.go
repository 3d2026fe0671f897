package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"path"
	"slices"
	"syscall"
	"time"
)

// A lock on HDFS is a folder that holds one other, the holder's, under a random name. The holder keeps changing that
// folder's time. A successor that sees no change renames it, which also shuts the old holder out.
// HDFS's own leases would keep a restart waiting for a minute, and fence only open files.
const (
	beatInterval = 500 * time.Millisecond
	// deathAfter is three steps of the library's times, which are whole seconds.
	deathAfter = 3 * time.Second
	// released is the name of the holder's folder while there is no holder.
	released = "free"
)

var errLockLost = errors.New("another process has taken the lock over, since this one was silent for seconds")

func (h *hadoop) lock(name string) (hold, string, error) {
	if err := h.makeFolder(name); err != nil {
		return nil, "", err
	}
	earlier, err := h.awaitDeath(name)
	if err != nil {
		return nil, "", err
	}
	mine := path.Join(name, rand.Text())
	if err := h.succeed(name, earlier, mine); errors.Is(err, fs.ErrNotExist) { // a rival was quicker
		return nil, "", ErrLocked
	} else if err != nil {
		return nil, "", err
	}
	if present, err := h.list(name); err != nil || len(present) != 1 {
		_ = h.remove(mine) // only if it is empty
		return nil, "", cmp.Or(err, ErrLocked)
	}
	held := &hdfsHold{hadoop: h, folder: mine, stop: make(chan struct{}), stopped: make(chan struct{})}
	go held.beat()
	return held, mine, nil
}

// awaitDeath returns the holders' folders once it is clear that none is in use.
func (h *hadoop) awaitDeath(name string) ([]fs.FileInfo, error) {
	first, err := h.client.ReadDir(name)
	if err != nil || len(first) == 0 || len(first) == 1 && first[0].Name() == released {
		return first, err
	}
	same := func(a, b fs.FileInfo) bool { return a.Name() == b.Name() && a.ModTime().Equal(b.ModTime()) }
	for deadline := time.Now().Add(deathAfter); time.Now().Before(deadline); {
		time.Sleep(beatInterval)
		if now, err := h.client.ReadDir(name); err != nil || !slices.EqualFunc(first, now, same) {
			return nil, cmp.Or(err, ErrLocked)
		}
	}
	return first, nil
}

// succeed takes over the one earlier folder that has files, if any. Others are left by rivals that died before they could withdraw.
func (h *hadoop) succeed(name string, earlier []fs.FileInfo, mine string) error {
	var inheritance string
	for _, folder := range earlier {
		if err := h.remove(path.Join(name, folder.Name())); errors.Is(err, syscall.ENOTEMPTY) {
			inheritance = path.Join(name, folder.Name())
		} else if err != nil {
			return err
		}
	}
	if inheritance == "" {
		return h.makeFolder(mine)
	}
	return h.rename(inheritance, mine)
}

type hdfsHold struct {
	hadoop        *hadoop
	folder        string
	stop, stopped chan struct{}
}

func (l *hdfsHold) beat() {
	defer close(l.stopped)
	for ticks := time.Tick(beatInterval); ; {
		select {
		case now := <-ticks:
			_ = l.hadoop.client.Chtimes(l.folder, now, now) // the next write meets the same failure
		case <-l.stop:
			return
		}
	}
}

func (l *hdfsHold) confirm() error {
	_, err := l.hadoop.stat(l.folder)
	if errors.Is(err, fs.ErrNotExist) {
		return errLockLost
	}
	return err
}

func (l *hdfsHold) release() {
	close(l.stop)
	<-l.stopped
	_ = l.hadoop.rename(l.folder, path.Join(path.Dir(l.folder), released)) // or else a successor waits a moment
}
