package config

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// Snapshot says which existing rows are read, and how.
type Snapshot struct {
	Mode SnapshotMode
	SnapshotPolicy
	// Tables narrows the tables that are read without a signal.
	Tables Names
	// Selects holds, by db.table, the queries that are read in place of tables.
	Selects map[string]string
	Order   TableOrder
	Threads int
	// RowsPerSecond is 0 for no limit.
	RowsPerSecond      int
	Delay, LockTimeout time.Duration
	// NoLocks is snapshot.locking.mode=none.
	NoLocks bool
}

// SnapshotPolicy is what a snapshot mode comes down to.
type SnapshotPolicy struct {
	// ReadsRows has each captured table read once, and Always has them all read again at each start.
	ReadsRows, Always bool
	// Streams is false if the connector is to rest once its tables are read.
	Streams bool
	// OnLostPosition and OnLostState have it go on, and not stop, when its binlog or its definitions are gone.
	OnLostPosition, OnLostState bool
	// Abandons has it give up the snapshot that another mode left unfinished.
	Abandons bool
}

// SnapshotMode is snapshot.mode.
type SnapshotMode string

// The snapshot modes.
const (
	SnapshotInitial     SnapshotMode = "initial"
	SnapshotInitialOnly SnapshotMode = "initial_only"
	SnapshotAlways      SnapshotMode = "always"
	SnapshotWhenNeeded  SnapshotMode = "when_needed"
	SnapshotNoData      SnapshotMode = "no_data"
	SnapshotRecovery    SnapshotMode = "recovery"
	SnapshotConfigured  SnapshotMode = "configuration_based"
)

var snapshotPolicies = map[SnapshotMode]SnapshotPolicy{
	SnapshotInitial:     {ReadsRows: true, Streams: true},
	SnapshotInitialOnly: {ReadsRows: true},
	SnapshotAlways:      {ReadsRows: true, Always: true, Streams: true, OnLostPosition: true, OnLostState: true},
	SnapshotWhenNeeded:  {ReadsRows: true, Streams: true, OnLostPosition: true},
	SnapshotNoData:      {Streams: true, Abandons: true},
	SnapshotRecovery:    {Streams: true, OnLostState: true},
}

// TableOrder is snapshot.tables.order.by.row.count.
type TableOrder string

// The orders in which tables are read.
const (
	AsListed      TableOrder = "disabled"
	SmallestFirst TableOrder = "ascending"
	LargestFirst  TableOrder = "descending"
)

const (
	// SelectsKey lists the tables that are read through a query.
	SelectsKey = "snapshot.select.statement.overrides"
	// maxSnapshotThreads stays well below MySQL's default max_connections.
	maxSnapshotThreads = 64
)

var snapshotRows = table[connectorDraft]{
	honour("snapshot.mode", string(SnapshotInitial), "which existing rows are read; see [Snapshots](snapshots.md#modes)",
		parser[connectorDraft]{snapshotModeChoice.accepts, (*connectorDraft).setSnapshotMode}),
	configuredRow("snapshot.data", "whether the tables are read, at each start", func(p *SnapshotPolicy) *bool { return &p.Always }),
	configuredRow("start.stream", "whether the stream goes on after that", func(p *SnapshotPolicy) *bool { return &p.Streams }),
	configuredRow("snapshot.on.data.error", "whether a purged position leads to a new snapshot", func(p *SnapshotPolicy) *bool { return &p.OnLostPosition }),
	configuredRow("snapshot.on.schema.error", "whether lost definitions are read from the server", func(p *SnapshotPolicy) *bool { return &p.OnLostState }),
	honour("snapshot.include.collection.list", "", "reads only each captured db.table that matches; the others just stream",
		into(func(c *connectorDraft) *Names { return &c.Snapshot.Tables }, func(list string) (Names, error) {
			return parseNames("snapshot.include.collection.list", list)
		})),
	honour(SelectsKey, "", "the db.table names for which a query is read instead", parser[connectorDraft]{set: (*connectorDraft).listSelects}),
	honourEach(SelectsKey+".*", "the SELECT for one of those tables", func(c *connectorDraft, key, query string) error {
		name := unquoter.Replace(strings.TrimPrefix(key, SelectsKey+"."))
		if _, listed := c.Snapshot.Selects[name]; !listed {
			return errors.New("the whole table would be read, since " + SelectsKey + " does not list it; add it there")
		}
		c.Snapshot.Selects[name] = strings.TrimRight(query, "; \t\r\n")
		return nil
	}),
	honour("snapshot.tables.order.by.row.count", string(AsListed), "the order of the tables; disabled is that of table.include.list, and then of their names",
		choice(func(c *connectorDraft) *TableOrder { return &c.Snapshot.Order }, AsListed, SmallestFirst, LargestFirst)),
	honour("snapshot.max.threads", "1", "the connections that read key ranges side by side",
		into(func(c *connectorDraft) *int { return &c.Snapshot.Threads }, between(1, maxSnapshotThreads))),
	honour("snapshot.max.rows.per.second", "0", "the most rows that are read in a second; 0 has no limit",
		into(func(c *connectorDraft) *int { return &c.Snapshot.RowsPerSecond }, between(0, math.MaxInt32))),
	honour("snapshot.delay.ms", "0", "the pause after a start before rows are read",
		into(func(c *connectorDraft) *time.Duration { return &c.Snapshot.Delay }, milliseconds(0))),
	honour("snapshot.locking.mode", "minimal", "none forbids the [brief locks](snapshots.md#locks) that some servers and tables need; the others all allow them",
		toggle(func(c *connectorDraft) *bool { return &c.Snapshot.NoLocks }, "none", "minimal", "extended", "minimal_percona", "minimal_percona_no_table_locks")),
	honour("snapshot.lock.timeout.ms", "10000", "the longest wait for such a lock, or for a commit to become visible",
		into(func(c *connectorDraft) *time.Duration { return &c.Snapshot.LockTimeout }, milliseconds(0))),
	ignore[connectorDraft]("snapshots size their own ranges, stream meanwhile, follow DDL, and need no watermarks since they write nothing",
		"snapshot.max.threads.multiplier", "legacy.snapshot.max.threads", "snapshot.fetch.size", "snapshot.query.mode", "streaming.delay.ms",
		"snapshot.mode.configuration.based.snapshot.schema", "incremental.snapshot.*", "read.only"),
}

var snapshotModeChoice = choice(func(c *connectorDraft) *SnapshotMode { return &c.Snapshot.Mode },
	SnapshotInitial, SnapshotInitialOnly, SnapshotAlways, SnapshotWhenNeeded, SnapshotNoData, SnapshotRecovery, SnapshotConfigured)

func (c *connectorDraft) setSnapshotMode(value string) error {
	err := snapshotModeChoice.set(c, value)
	c.Snapshot.SnapshotPolicy = snapshotPolicies[c.Snapshot.Mode]
	return err
}

func configuredRow(name, about string, field func(*SnapshotPolicy) *bool) property[connectorDraft] {
	set := boolean(func(c *connectorDraft) *bool { return field(&c.Snapshot.SnapshotPolicy) })
	return honour("snapshot.mode.configuration.based."+name, "false", "under configuration_based, "+about, set).
		mootIf(func(given map[string]string) bool {
			return !isSetTo(given, "snapshot.mode", string(SnapshotConfigured))
		})
}

// unquoter drops the quotes that Debezium allows round the parts of a table's name.
var unquoter = strings.NewReplacer("`", "", `"`, "")

func (c *connectorDraft) listSelects(value string) error {
	c.Snapshot.Selects = map[string]string{}
	for name := range strings.SplitSeq(value, ",") {
		if name = unquoter.Replace(strings.TrimSpace(name)); name != "" {
			c.Snapshot.Selects[name] = ""
		}
	}
	return nil
}

// complete settles what depends on several properties.
func (s *Snapshot) complete(found *findings) {
	if s.Mode == SnapshotConfigured {
		s.ReadsRows, s.Abandons = s.Always, !s.Always
	}
	for _, name := range slices.Sorted(maps.Keys(s.Selects)) {
		if s.Selects[name] == "" {
			found.refuse(SelectsKey, "it lists "+name+", which has no query; give that in "+SelectsKey+"."+name)
		}
	}
}
