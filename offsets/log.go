package offsets

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	checkpointKey = "checkpoint"
	versionPrefix = "definition/"
	jobPrefix     = "snapshot/"
	filtersKey    = "filters"
)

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
func ReadState(log map[string][]byte) (*State, error) { return TakeState(maps.Clone(log)) }

// TakeState is ReadState, but removes each definition from the log as it goes, so that they are not in memory twice.
func TakeState(log map[string][]byte) (*State, error) {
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
	history, sharing := state.Checkpoint.History, sharingColumns()
	for _, number := range numbersOf(log, versionPrefix) {
		switch {
		case number < history.First:
			state.Obsolete = append(state.Obsolete, number)
		case number < history.Next:
			version, key := Version{Number: number}, numbered(versionPrefix, number)
			if err := (Entry{key, log[key]}).decode(&version, sharing); err != nil {
				return nil, err
			}
			state.Versions = append(state.Versions, version)
			delete(log, key)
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
	if missing := s.Checkpoint.Snapshot.pendingCount() - uint64(len(s.Jobs)); missing > 0 {
		return fmt.Errorf("%d of the tables that are still to be read have lost their %q entries", missing, jobPrefix)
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
