package offsets

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Format numbers the layout of stored state. Every entry carries it.
const Format = 1

const (
	checkpointKey = "checkpoint"
	versionPrefix = "definition/"
	jobPrefix     = "snapshot/"
	filtersKey    = "filters"
)

// Entry is one record of a compacted log. A nil Value erases the key.
type Entry struct {
	Key   string
	Value []byte
}

type formatted[T any] struct {
	Format int `json:"format"`
	Value  T   `json:"value"`
}

// NewEntry stores a value, which must be one that JSON can hold, under the current format.
func NewEntry(key string, value any) Entry {
	text, err := json.Marshal(formatted[any]{Format, value})
	if err != nil {
		panic(fmt.Sprintf("state entry %s: %v", key, err))
	}
	return Entry{key, text}
}

// Decode reads the entry's value, and refuses any format but the current one.
func (e Entry) Decode(value any) error {
	var stored formatted[json.RawMessage]
	err := json.Unmarshal(e.Value, &stored)
	switch {
	case err == nil && stored.Format > Format:
		return fmt.Errorf("entry %q has format %d, and this binwire reads format %d: run the newer binwire that wrote it", e.Key, stored.Format, Format)
	case err == nil && stored.Format != Format:
		return fmt.Errorf("entry %q was not written by binwire", e.Key)
	case err == nil:
		err = json.Unmarshal(stored.Value, value)
	}
	if err != nil {
		return fmt.Errorf("entry %q is damaged: %w", e.Key, err)
	}
	return nil
}

// Entries gives the update in three parts, to be written in this order. The
// log is then whole wherever the writing is cut short.
func (u Update) Entries() (before []Entry, checkpoint Entry, after []Entry) {
	for _, version := range u.Added {
		before = append(before, NewEntry(numbered(versionPrefix, version.Number), version))
	}
	for _, job := range u.AddedJobs {
		before = append(before, NewEntry(numbered(jobPrefix, job.Number), job))
	}
	// Until new filters are stored, their new tables are found again by each start.
	if u.TableLists != nil {
		after = append(after, NewEntry(filtersKey, u.TableLists))
	}
	for _, number := range u.Removed {
		after = append(after, Entry{Key: numbered(versionPrefix, number)})
	}
	for _, number := range u.EndedJobs {
		after = append(after, Entry{Key: numbered(jobPrefix, number)})
	}
	return before, NewEntry(checkpointKey, u.Checkpoint), after
}

func numbered(prefix string, number uint64) string { return prefix + strconv.FormatUint(number, 10) }

// ReadState rebuilds the state from the last value of each key of a log. It passes over keys that are not its own.
func ReadState(log map[string][]byte) (*State, error) {
	state := &State{}
	if log[checkpointKey] == nil {
		return state, nil
	}
	if err := (Entry{checkpointKey, log[checkpointKey]}).Decode(&state.Checkpoint); err != nil {
		return nil, err
	}
	if state.Checkpoint == nil {
		return nil, fmt.Errorf("entry %q is empty", checkpointKey)
	}
	history := state.Checkpoint.History
	for _, number := range numbersOf(log, versionPrefix) {
		switch {
		case number < history.First:
			state.Obsolete = append(state.Obsolete, number)
		case number < history.Next:
			version, key := Version{Number: number}, numbered(versionPrefix, number)
			if err := (Entry{key, log[key]}).Decode(&version); err != nil {
				return nil, err
			}
			state.Versions = append(state.Versions, version)
		}
	}
	return state, state.readSnapshot(log)
}

func (s *State) readSnapshot(log map[string][]byte) error {
	for _, number := range numbersOf(log, jobPrefix) {
		if !s.Checkpoint.Snapshot.isPending(number) {
			s.EndedJobs = append(s.EndedJobs, number)
			continue
		}
		job, key := Job{Number: number}, numbered(jobPrefix, number)
		if err := (Entry{key, log[key]}).Decode(&job); err != nil {
			return err
		}
		if !slices.ContainsFunc(s.Checkpoint.Snapshot.Requests, func(r Request) bool { return r.Number == job.Request }) {
			return fmt.Errorf("entry %q belongs to no snapshot that the checkpoint names", key)
		}
		s.Jobs = append(s.Jobs, job)
	}
	if log[filtersKey] == nil {
		return nil
	}
	return Entry{filtersKey, log[filtersKey]}.Decode(&s.TableLists)
}

func numbersOf(log map[string][]byte, prefix string) []uint64 {
	var numbers []uint64
	for key := range log {
		if digits, ok := strings.CutPrefix(key, prefix); ok {
			if number, err := strconv.ParseUint(digits, 10, 64); err == nil {
				numbers = append(numbers, number)
			}
		}
	}
	slices.Sort(numbers)
	return numbers
}
