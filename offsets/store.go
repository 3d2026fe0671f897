package offsets

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/binwire/binwire/internal/files"
)

// Store keeps a connector's state outside Kafka. The zero Store keeps it in memory only.
//
// Its file is a log of lines of JSON, each an entry and its checksum. The first is a header. An update is appended.
// The file is replaced by its live entries at the first update, once most of it is outdated, and at the end.
type Store struct {
	entries map[string][]byte

	path files.Path
	// lock is nil for a store in memory.
	lock *files.Lock
	// written is the size of the file, and live what that was when it was last replaced.
	written, live int
	// failed says that the entries may be ahead of the file.
	failed bool
}

const fileKey = "binwire-state"

// header is the value of fileKey. Older files have null.
type header struct {
	// Lines counts those that were written together with it. A crash can cut only what was appended to them.
	Lines int `json:"lines"`
}

const mendFile = "restore the file from a copy, or remove it to start afresh"

type line struct {
	Key      string          `json:"key"`
	Entry    json.RawMessage `json:"entry,omitempty"`
	Checksum uint32          `json:"crc32"`
}

func checksum(e Entry) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(e.Key)), crc32.IEEETable, e.Value)
}

// OpenStore reads a state file, on disk or at hdfs://host:port/path, or makes it. No other process can open it until Close.
func OpenStore(location string) (*Store, error) {
	path, err := files.At(location)
	if err != nil {
		return nil, fmt.Errorf("state file: %w", err)
	}
	s := &Store{path: path}
	if s.lock, err = path.Folder().Join(path.Name() + ".lock").Lock(); errors.Is(err, files.ErrLocked) {
		err = errors.New("another capture is using it; end that one, or give each its own file")
	}
	if err != nil {
		path.Close()
	} else if err = s.open(); err != nil {
		s.Close()
	}
	if err != nil {
		return nil, fmt.Errorf("state file %s: %w", path, err)
	}
	return s, nil
}

func (s *Store) open() error {
	if err := s.path.Read(s.load); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := s.State(); err != nil {
		return err
	}
	return s.replace()
}

func (s *Store) load(file io.Reader) error {
	var whole header
	for lines, number := bufio.NewReader(file), 1; ; number++ {
		text, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		var l line
		sound := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &l) == nil && l.Checksum == checksum(Entry{l.Key, l.Entry})
		first := number == 1
		switch ended := len(text) == 0 || !sound && !first && err != nil; {
		case ended && !first && number-1 <= whole.Lines:
			return fmt.Errorf("it has been cut, and has %d of its %d entries; %s", number-2, whole.Lines, mendFile)
		case ended: // if a crash cut the last line short, its update never took effect
			return nil
		case first && (!sound || l.Key != fileKey):
			return errors.New("it was not written by binwire, or its first line is damaged; name another file")
		case !sound:
			return fmt.Errorf("line %d is damaged; %s", number, mendFile)
		case first:
			if err := (Entry{l.Key, l.Entry}).Decode(&whole); err != nil {
				return err
			}
		default:
			s.set(Entry{l.Key, l.Entry})
		}
	}
}

func (s *Store) set(e Entry) {
	if s.entries == nil {
		s.entries = map[string][]byte{}
	}
	if s.entries[e.Key] = e.Value; e.Value == nil {
		delete(s.entries, e.Key)
	}
}

func appendLine(text []byte, e Entry) []byte {
	encoded, _ := json.Marshal(line{e.Key, e.Value, checksum(e)}) // an entry is compact JSON, so it stays as it is
	return append(append(text, encoded...), '\n')
}

func (s *Store) replace() error {
	text := appendLine(nil, NewEntry(fileKey, header{len(s.entries)}))
	for _, key := range slices.Sorted(maps.Keys(s.entries)) {
		text = appendLine(text, Entry{key, s.entries[key]})
	}
	s.written, s.live = len(text), len(text)
	return s.lock.Replace(s.path, files.Private, text)
}

// Lasts reports whether the state outlasts the process.
func (s *Store) Lasts() bool { return s.lock != nil }

// State gives what has been saved.
func (s *Store) State() (*State, error) { return ReadState(s.entries) }

// HasOutput reports whether the last checkpoint is that of a folder of files.
func (s *Store) HasOutput() bool {
	var last Checkpoint
	return Entry{checkpointKey, s.entries[checkpointKey]}.Decode(&last) == nil && last.Output != nil
}

// Save returns once an update is durable.
func (s *Store) Save(update Update) error {
	before, checkpoint, after := update.Entries()
	first := s.entries[checkpointKey] == nil
	var text []byte
	for _, entry := range slices.Concat(before, []Entry{checkpoint}, after) {
		if s.set(entry); s.Lasts() {
			text = appendLine(text, entry)
		}
	}
	const slack = 256 << 10
	var err error
	switch s.written += len(text); {
	case !s.Lasts():
	case first, s.written > 2*s.live+slack:
		err = s.replace()
	default:
		err = s.lock.Append(s.path, text)
	}
	if err != nil {
		s.failed = true
		return fmt.Errorf("the position is not saved: %w", err)
	}
	return nil
}

// Close frees the file for another process.
func (s *Store) Close() {
	if !s.Lasts() {
		return
	}
	if s.written > s.live && !s.failed {
		_ = s.replace() // it only lets a later cut show, and the file is whole without it
	}
	s.lock.Release()
	s.path.Close()
}
