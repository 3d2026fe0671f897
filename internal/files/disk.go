package files

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/gofrs/flock"
)

// disk is this machine's file system.
type disk struct{}

func (disk) open(name string) (io.ReadCloser, error) { return os.Open(name) }

func (disk) create(name string, mode fs.FileMode) (io.WriteCloser, error) {
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

func (disk) extend(name string) (io.WriteCloser, error) {
	return os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
}

func (disk) sync(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	return cmp.Or(file.Sync(), file.Close())
}

func (disk) rename(from, to string) error { return os.Rename(from, to) }

func (disk) remove(name string) error { return os.Remove(name) }

// makeFolder is os.MkdirAll, but syncs each new name, without which the files below it could be lost.
func (d disk) makeFolder(name string) error {
	name = path.Clean(name)
	switch info, err := os.Stat(name); {
	case err == nil && !info.IsDir():
		return syscall.ENOTDIR
	case !errors.Is(err, fs.ErrNotExist) || path.Dir(name) == name:
		return err
	}
	if err := d.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	if err := os.Mkdir(name, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return d.sync(path.Dir(name))
}

func (disk) list(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	return namesOf(entries), err
}

func namesOf[E interface{ Name() string }](entries []E) []string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

func (disk) stat(name string) (fs.FileInfo, error) { return os.Lstat(name) }

func (disk) lock(name string) (hold, string, error) {
	lock := flock.New(name)
	if locked, err := lock.TryLock(); !locked {
		return nil, "", cmp.Or(err, ErrLocked)
	}
	return diskHold{lock}, path.Dir(name), nil
}

// diskHold lasts as long as its process.
type diskHold struct{ lock *flock.Flock }

func (diskHold) confirm() error { return nil }

func (h diskHold) release() { _ = h.lock.Unlock() }

func (disk) prefix() string { return "" }

func (disk) explain(err error) string {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return err.Error() + "; free some space on that disk, and run the command again"
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return err.Error() + "; give this user access to it and its folder, or choose another place"
	}
	return err.Error()
}

func (disk) close() {}
