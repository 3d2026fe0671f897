// Package rolling writes lines into files by table, each line exactly once whenever the process dies.
//
// Lines go to unfinished files, in a hidden folder. A roll makes those durable, has the caller store their list with
// its position, and only then moves them to DATABASE/TABLE/NUMBER.jsonl, where they never change. After a crash,
// the files on the stored list are moved, and the others are removed, since their lines will come again.
//
// One goroutine at a time may use a Writer, and after an error only to close it.
package rolling

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/internal/files"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

const (
	// WorkFolder is the hidden folder of an output.
	WorkFolder = ".binwire"
	// bufferBytes is what all tables together gather before they are written.
	bufferBytes = 8 << 20
	// parallelFiles bounds the files that are open at once. Several hide the wait for a sync, or for HDFS.
	parallelFiles = 16
)

// Writer holds the lock of one output folder.
type Writer struct {
	root     files.Path
	lock     *files.Lock
	fileSize int64
	// output is the last roll's, but for Next.
	output offsets.Output
	// mark is the name of the mark in the lock's folder, or empty.
	mark string

	// parts are the unfinished files in the order of their numbers, and open the last of each table.
	parts []*part
	open  map[schemas.TableID]*part
	// buffer holds the text of the parts in waiting.
	buffer  []byte
	waiting []*part
}

// part is an unfinished file.
type part struct {
	offsets.OutputFile
	size    int64
	created bool
	// unwritten points into the writer's buffer.
	unwritten [][]byte
}

// Open locks a folder, which it makes if need be. A file is ended at the first end of a line from fileSize on.
// Recover has to follow.
func Open(location string, fileSize int64) (*Writer, error) {
	root, err := files.At(location)
	if err != nil {
		return nil, err
	}
	lock, err := root.Join(WorkFolder, "lock").Lock()
	if errors.Is(err, files.ErrLocked) {
		err = fmt.Errorf("another tail is writing to %s; end that one, or give each its own folder", root)
	}
	if err != nil {
		root.Close()
		return nil, err
	}
	return &Writer{root: root, lock: lock, fileSize: fileSize, open: map[schemas.TableID]*part{}}, nil
}

// Close frees the folder. What has been written since the last roll is left for the next Recover to remove.
func (w *Writer) Close() {
	w.lock.Release()
	w.root.Close()
}

// Write takes a copy of whole lines.
func (w *Writer) Write(table schemas.TableID, lines []byte) error {
	if len(w.buffer)+len(lines) > bufferBytes {
		if err := w.flush(); err != nil {
			return err
		}
	}
	if len(lines) > bufferBytes {
		w.add(table, lines)
		return w.flush()
	}
	if w.buffer == nil {
		w.buffer = make([]byte, 0, bufferBytes)
	}
	w.buffer = append(w.buffer, lines...)
	w.add(table, w.buffer[len(w.buffer)-len(lines):])
	return nil
}

func (w *Writer) add(table schemas.TableID, lines []byte) {
	for len(lines) > 0 {
		p := w.open[table]
		if p == nil || p.size >= w.fileSize {
			p = &part{OutputFile: offsets.OutputFile{Table: table, Number: w.output.Next}}
			w.output.Next++
			w.parts, w.open[table] = append(w.parts, p), p
		}
		end := len(lines)
		if room := w.fileSize - p.size; room < int64(end) {
			if rest := bytes.IndexByte(lines[room-1:], '\n'); rest >= 0 {
				end = int(room) + rest
			}
		}
		if len(p.unwritten) == 0 {
			w.waiting = append(w.waiting, p)
		}
		p.unwritten, p.size, lines = append(p.unwritten, lines[:end]), p.size+int64(end), lines[end:]
	}
}

func (w *Writer) unfinished(number uint64) files.Path {
	return w.lock.Folder.Join(unfinishedName(number))
}

func (w *Writer) flush() error {
	err := inParallel(w.waiting, func(p *part) error {
		file, pieces, created := w.unfinished(p.Number), p.unwritten, p.created
		if p.unwritten, p.created = nil, true; created {
			return file.Append(pieces...)
		}
		return file.Create(files.Shared, pieces...)
	})
	w.buffer, w.waiting = w.buffer[:0], nil
	return w.blame(err)
}

// Roll finishes all files. It calls store, which has to make the output durable together with the position of the last line.
func (w *Writer) Roll(store func(*offsets.Output) error) error {
	if err := w.flush(); err != nil {
		return err
	}
	if err := inParallel(w.parts, func(p *part) error { return w.unfinished(p.Number).Sync() }); err != nil {
		return err
	}
	// A position that another machine's tail has overtaken is not to be stored.
	if err := cmp.Or(w.lock.Folder.Sync(), w.lock.Confirm()); err != nil {
		return err
	}
	w.output.Files = make([]offsets.OutputFile, len(w.parts))
	for i, p := range w.parts {
		w.output.Files[i] = p.OutputFile
	}
	w.parts = nil
	clear(w.open)
	if err := store(new(w.output)); err != nil {
		return err
	}
	return w.blame(w.finish(w.output.Files))
}

// finish moves each table's files in their order, so that no reader sees one before an earlier one.
func (w *Writer) finish(list []offsets.OutputFile) error {
	if err := w.moveMark(); err != nil {
		return err
	}
	byTable := map[schemas.TableID][]uint64{}
	for _, file := range list {
		byTable[file.Table] = append(byTable[file.Table], file.Number)
	}
	return inParallel(slices.Collect(maps.Keys(byTable)), func(table schemas.TableID) error {
		folder := w.folderOf(table)
		if err := folder.MakeFolder(); err != nil {
			return err
		}
		for _, number := range byTable[table] {
			file := folder.Join(finishedName(number))
			if exists, err := file.Exists(); err != nil || exists {
				return cmp.Or(err, fmt.Errorf("%s exists, and is never overwritten; move it away, and run the command again", file))
			}
			if err := w.unfinished(number).MoveTo(file); err != nil {
				return err
			}
		}
		return folder.Sync()
	})
}

// blame names the loss of the lock, if that is why a file is missing.
func (w *Writer) blame(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(w.lock.Confirm(), err)
	}
	return err
}

// inParallel starts nothing more after a failure.
func inParallel[T any](items []T, do func(T) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(parallelFiles)
	for _, item := range items {
		if failed.Err() == nil {
			group.Go(func() error { return do(item) })
		}
	}
	return group.Wait()
}
