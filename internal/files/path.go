// Package files reads and writes files on disk and on HDFS alike.
//
// It offers only what both can promise. No file stays open between two calls, so a crash leaves no lease to wait for,
// and any number of files takes no descriptors. Errors name the file in full, with the cause and the way on.
// A Path may be used by several goroutines at once.
package files

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// The modes of new files.
const (
	Shared  fs.FileMode = 0o644
	Private fs.FileMode = 0o600
)

// system is the disk, or one HDFS.
type system interface {
	open(name string) (io.ReadCloser, error)
	// create fails if the file exists.
	create(name string, mode fs.FileMode) (io.WriteCloser, error)
	extend(name string) (io.WriteCloser, error)
	sync(name string) error
	// rename replaces a file that has the new name.
	rename(from, to string) error
	remove(name string) error
	makeFolder(name string) error
	list(folder string) ([]string, error)
	stat(name string) (fs.FileInfo, error)
	lock(name string) (held hold, folder string, err error)
	// prefix goes before a name, to give it as users write it.
	prefix() string
	// explain words an error for users, with the way on if it knows one.
	explain(err error) string
	close()
}

// Path names a file or a folder, which need not exist.
type Path struct {
	system system
	name   string
}

var scheme = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]+):/`)

// At takes a path on disk, or hdfs://host:port/path. The caller closes the result.
func At(location string) (Path, error) {
	match := scheme.FindStringSubmatch(location)
	switch {
	case location == "":
		return Path{}, errors.New("the path is empty")
	case match == nil:
		return Path{disk{}, location}, nil
	case strings.EqualFold(match[1], "hdfs"):
		return atHDFS(location[len(match[0]):])
	}
	return Path{}, fmt.Errorf("%s:// is not supported; give a plain path, or %s", match[1], hdfsForm)
}

// Close ends the connection that this path shares with all that were derived from it.
func (p Path) Close() { p.system.close() }

func (p Path) String() string { return p.system.prefix() + p.name }

// Join gives a path below a folder.
func (p Path) Join(names ...string) Path {
	return Path{p.system, path.Join(p.name, path.Join(names...))}
}

// Folder gives the folder that holds p.
func (p Path) Folder() Path { return Path{p.system, path.Dir(p.name)} }

// Name is the last part of the path.
func (p Path) Name() string { return path.Base(p.name) }

// Exists reports whether anything has the name.
func (p Path) Exists() (bool, error) {
	_, err := p.system.stat(p.name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, p.failed("look for", err)
}

// Read passes the file's content to read.
func (p Path) Read(read func(io.Reader) error) error {
	file, err := p.system.open(p.name)
	if err != nil {
		return p.failed("read", err)
	}
	defer func() { _ = file.Close() }()
	return read(reader{file, p})
}

type reader struct {
	io.Reader
	path Path
}

func (r reader) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, r.path.failed("read", err)
}

// Create writes a new file. It fails with fs.ErrExist if there is one.
func (p Path) Create(mode fs.FileMode, pieces ...[]byte) error {
	file, err := p.system.create(p.name, mode)
	if err == nil {
		err = writeAndClose(file, pieces...)
	}
	return p.failed("write", err)
}

// Append adds to a file that exists.
func (p Path) Append(pieces ...[]byte) error {
	file, err := p.system.extend(p.name)
	if err == nil {
		err = writeAndClose(file, pieces...)
	}
	return p.failed("write", err)
}

// Sync makes a file's content, or the names in a folder, outlast a loss of power.
func (p Path) Sync() error { return p.failed("write", p.system.sync(p.name)) }

// MoveTo renames a file in one step, and replaces any that has the new name. Both paths derive from one call of At.
func (p Path) MoveTo(to Path) error { return to.failed("write", p.system.rename(p.name, to.name)) }

// Remove deletes a file, if it exists.
func (p Path) Remove() error {
	if err := p.system.remove(p.name); !errors.Is(err, fs.ErrNotExist) {
		return p.failed("remove", err)
	}
	return nil
}

// MakeFolder makes a folder and those above it, where they are missing.
func (p Path) MakeFolder() error { return p.failed("make the folder", p.system.makeFolder(p.name)) }

// List gives the names in a folder, in order.
func (p Path) List() ([]string, error) {
	names, err := p.system.list(p.name)
	return names, p.failed("list", err)
}

// failure keeps its cause for errors.Is, but words it anew.
type failure struct {
	text  string
	cause error
}

func (f failure) Error() string { return f.text }
func (f failure) Unwrap() error { return f.cause }

func (p Path) failed(verb string, err error) error {
	if err == nil {
		return nil
	}
	cause := err
	if named, is := errors.AsType[*fs.PathError](err); is {
		cause = named.Err
	}
	return failure{fmt.Sprintf("cannot %s %s: %s", verb, p, p.system.explain(cause)), err}
}

// gatherBytes is how much is joined of small pieces, so that each does not cost a call.
const gatherBytes = 64 << 10

func writeAndClose(file io.WriteCloser, pieces ...[]byte) error {
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	gathered := bufio.NewWriterSize(file, min(size, gatherBytes))
	for _, piece := range pieces {
		_, _ = gathered.Write(piece) // Flush reports the first failure
	}
	return cmp.Or(gathered.Flush(), file.Close())
}
