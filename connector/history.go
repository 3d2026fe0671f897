package connector

import (
	"slices"

	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// history is the definitions in force, and the versions that led to them. It does no I/O.
type history struct {
	catalog  *ddl.Catalog
	span     offsets.History
	versions []storedVersion
	// loaded is the stored versions in full, until the first checkpoint.
	loaded []offsets.Version
	// added and removed are what the next checkpoint has to store.
	added   []offsets.Version
	removed []uint64
}

// storedVersion is what prune has to know of a version. It does not keep a replaced definition in memory.
type storedVersion struct {
	number  uint64
	since   *offsets.Position
	id      schemas.TableID
	dropped bool
}

func storedVersionOf(v *offsets.Version) storedVersion {
	return storedVersion{v.Number, v.Since, v.ID, v.Dropped}
}

func loadHistory(state *offsets.State, foldNames bool) *history {
	h := &history{
		catalog:  ddl.NewCatalog(foldNames, nil),
		span:     state.Checkpoint.History,
		versions: make([]storedVersion, len(state.Versions)),
		loaded:   state.Versions,
		removed:  state.Obsolete,
	}
	for i := range state.Versions {
		h.catalog.Put(state.Versions[i].Definition)
		h.versions[i] = storedVersionOf(&state.Versions[i])
	}
	return h
}

// rewindHistory forgets the versions after a position. The stream will find them again, and reuse their numbers.
func rewindHistory(state *offsets.State, foldNames bool, position offsets.Position) *history {
	later := slices.IndexFunc(state.Versions, func(v offsets.Version) bool { return v.Since != nil && !position.Reached(*v.Since) })
	if later < 0 {
		return loadHistory(state, foldNames)
	}
	earlier := *state
	earlier.Versions = state.Versions[:later:later]
	h := loadHistory(&earlier, foldNames)
	h.span.Next = state.Versions[later].Number
	return h
}

// replaceHistory begins anew. It takes new numbers, so the old versions stay whole until a checkpoint lets go of them.
func replaceHistory(state *offsets.State, catalog *ddl.Catalog, position offsets.Position) *history {
	h := &history{catalog: catalog, span: offsets.History{Since: position}, removed: state.Obsolete}
	if state.Checkpoint != nil {
		h.span.First, h.span.Next = state.Checkpoint.History.Next, state.Checkpoint.History.Next
	}
	for _, version := range state.Versions {
		h.removed = append(h.removed, version.Number)
	}
	h.record(nil, catalog.Definitions())
	return h
}

// apply follows a statement that takes effect at the given position.
func (h *history) apply(statement *ddl.Statement, at offsets.Position) ddl.Effect {
	effect := h.catalog.Apply(statement)
	h.record(&at, effect.Definitions)
	return effect
}

// versionsOf gives the versions that the last apply has made, one for each of its effect's definitions. They may still be added to.
func (h *history) versionsOf(effect *ddl.Effect) []offsets.Version {
	return h.added[len(h.added)-len(effect.Definitions):]
}

func (h *history) replay(statement *ddl.Statement, at offsets.Position) { h.apply(statement, at) }

// learn takes a definition from the server.
func (h *history) learn(table *schemas.Table, at offsets.Position) schemas.Definition {
	learnt := schemas.Definition{ID: table.ID, Table: table}
	h.catalog.Put(learnt)
	h.record(&at, []schemas.Definition{learnt})
	return learnt
}

func (h *history) record(since *offsets.Position, definitions []schemas.Definition) {
	for _, definition := range definitions {
		version := offsets.Version{Number: h.span.Next, Since: since, Definition: definition}
		h.span.Next++
		h.versions, h.added = append(h.versions, storedVersionOf(&version)), append(h.added, version)
	}
}

// hasChanges reports whether any version came after the history began, so that prune could find work.
func (h *history) hasChanges() bool {
	return len(h.versions) > 0 && h.versions[len(h.versions)-1].since != nil
}

// prune drops the versions that were replaced before the oldest position that the server still has.
func (h *history) prune(oldest offsets.Position) {
	past := 0
	for i, version := range h.versions {
		if version.since != nil {
			if !oldest.Reached(*version.since) {
				break
			}
			past = i + 1
		}
	}
	if past == 0 {
		return
	}
	since, latest := *h.versions[past-1].since, map[schemas.TableID]uint64{}
	for _, version := range h.versions[:past] {
		latest[version.id] = version.number
	}
	// Removal goes from old to new, so a cut cannot take a table's drop and leave the table.
	before := len(h.removed)
	kept := make([]storedVersion, 0, len(h.versions))
	for i, version := range h.versions {
		if i < past && (version.dropped || latest[version.id] != version.number) {
			h.removed = append(h.removed, version.number)
		} else {
			kept = append(kept, version)
		}
	}
	if h.versions = kept; len(h.removed) > before && since.Reached(h.span.Since) {
		h.span.Since = since
	}
}

// update completes a checkpoint with the changes since the last one.
func (h *history) update(checkpoint offsets.Checkpoint) offsets.Update {
	checkpoint.History = h.span
	update := offsets.Update{Checkpoint: checkpoint, Added: h.added, Removed: h.removed}
	h.loaded, h.added, h.removed = nil, nil, nil
	return update
}
