package offsets

import "slices"

// Whole gives the update that makes the state out of nothing. The state has to have a checkpoint.
func (s *State) Whole() Update {
	return Update{Checkpoint: *s.Checkpoint, Added: s.Versions, AddedJobs: s.Jobs, TableLists: s.TableLists}
}

// Above renumbers a whole state's versions and jobs beyond all those in a log. Written to that log, they
// leave its own state as it is until their checkpoint follows.
func (u Update) Above(log map[string][]byte) Update {
	beyond := func(prefix string) uint64 { return slices.Max(append(numbersOf(log, prefix), 0)) + 1 }
	versions, jobs := beyond(versionPrefix), beyond(jobPrefix)
	// The last versions that a checkpoint names may have been pruned.
	var present Checkpoint
	if (Entry{checkpointKey, log[checkpointKey]}).Decode(&present) == nil {
		versions = max(versions, present.History.Next)
	}
	u.Added, u.AddedJobs = slices.Clone(u.Added), slices.Clone(u.AddedJobs)
	for i := range u.Added {
		u.Added[i].Number += versions
	}
	for i := range u.AddedJobs {
		u.AddedJobs[i].Number += jobs
	}
	u.Checkpoint.History.First += versions
	u.Checkpoint.History.Next += versions
	u.Checkpoint.Snapshot = u.Checkpoint.Snapshot.shifted(jobs)
	return u
}

func (s *Snapshot) shifted(by uint64) *Snapshot {
	if s == nil {
		return nil
	}
	moved := *s
	moved.Pending, moved.Progress = nil, map[uint64]Progress{}
	for _, span := range s.Pending {
		moved.Pending = append(moved.Pending, Span{span[0] + by, span[1] + by})
	}
	for number, progress := range s.Progress {
		moved.Progress[number+by] = progress
	}
	return &moved
}

// Replacement gives a whole state in two parts: what changes nothing by itself, and what has to be written at once.
func (u Update) Replacement() (before, together []Entry) {
	before, checkpoint, filters := u.Entries()
	if len(filters) == 0 {
		filters = []Entry{{Key: filtersKey}}
	}
	return before, append(filters, checkpoint)
}
