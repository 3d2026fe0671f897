package files

import (
	"cmp"
	"errors"
	"io/fs"
)

// ErrLocked is the error for a lock that another process holds.
var ErrLocked = errors.New("another process holds the lock")

// hold is a system's side of a Lock.
type hold interface {
	// confirm fails if the lock has passed to another process.
	confirm() error
	release()
}

// Lock keeps other processes out until it is released, or its process ends.
//
// On HDFS a holder that is frozen for seconds loses it. It can then neither touch Folder nor use the lock's methods.
type Lock struct {
	// Folder is for the holder's unfinished files. It has those that the last holder left.
	Folder Path
	hold   hold
}

// Lock takes the lock of this name, and makes its folder. It fails with ErrLocked if a living process has it.
func (p Path) Lock() (*Lock, error) {
	if err := p.Folder().MakeFolder(); err != nil {
		return nil, err
	}
	held, folder, err := p.system.lock(p.name)
	if err != nil {
		return nil, p.failed("lock", err)
	}
	return &Lock{Path{p.system, folder}, held}, nil
}

// Append adds to a file that each holder reads and replaces before it does anything else.
// It returns once the text is durable, and sure to be read by the next holder.
func (l *Lock) Append(p Path, text []byte) error {
	file, err := p.system.extend(p.name)
	if err != nil {
		return p.failed("write", err)
	}
	// In this order, the open file is either ours or one that a successor has already replaced.
	if err := l.hold.confirm(); err != nil {
		_ = file.Close()
		return p.failed("write", err)
	}
	err = writeAndClose(file, text)
	// A successor that came meanwhile may have read the file without the text.
	if err = cmp.Or(l.hold.confirm(), err); err != nil {
		return p.failed("write", err)
	}
	return p.Sync()
}

// Replace gives a file new content in one step, and returns once that is durable.
func (l *Lock) Replace(p Path, mode fs.FileMode, text []byte) error {
	draft := l.Folder.Join("." + p.Name() + ".binwire-draft")
	if err := draft.Remove(); err != nil {
		return err
	}
	defer func() { _ = draft.Remove() }() // on a full disk, its room is needed
	if err := draft.Create(mode, text); err != nil {
		return err
	}
	if err := draft.Sync(); err != nil {
		return err
	}
	if err := draft.MoveTo(p); err != nil {
		return err
	}
	return p.Folder().Sync()
}

// Confirm fails if the lock has passed to another process.
func (l *Lock) Confirm() error { return l.Folder.failed("write", l.hold.confirm()) }

// Release frees the lock.
func (l *Lock) Release() { l.hold.release() }
