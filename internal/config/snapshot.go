package config

// SnapshotMode is snapshot.mode.
type SnapshotMode string

// The snapshot modes.
const (
	SnapshotNoData   SnapshotMode = "no_data"
	SnapshotRecovery SnapshotMode = "recovery"
)

var snapshotRows = table[connectorDraft]{
	honour("snapshot.mode", "initial", "has to be set, since Debezium's default needs a snapshot; no_data streams from the present "+
		"on, and recovery reads the table definitions again for a stored offset",
		choice(func(c *connectorDraft) *SnapshotMode { return &c.Snapshot }, SnapshotNoData, SnapshotRecovery).
			later("set snapshot.mode=no_data to stream changes from now on, without the existing rows",
				"initial", "initial_only", "always", "when_needed", "configuration_based", "custom", "never")),
}
