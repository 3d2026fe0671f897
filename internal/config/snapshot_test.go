package config

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

const configured = "snapshot.mode.configuration.based."

func TestSnapshotModes(t *testing.T) {
	initial, noData := SnapshotPolicy{ReadsRows: true, Streams: true}, SnapshotPolicy{Streams: true, Abandons: true}
	always := SnapshotPolicy{ReadsRows: true, Always: true, Streams: true, OnLostPosition: true, OnLostState: true}
	for assignments, want := range map[string]SnapshotPolicy{
		"":                                  initial,
		"INITIAL":                           initial,
		"initial scan.startup.mode=initial": initial,
		"initial " + configured + "start.stream=false": initial,
		"initial_only":                     {ReadsRows: true},
		"always":                           always,
		"when_needed":                      {ReadsRows: true, Streams: true, OnLostPosition: true},
		"no_data":                          noData,
		"schema_only":                      noData,
		"never":                            noData,
		" scan.startup.mode=latest-offset": {Streams: true},
		"recovery":                         {Streams: true, OnLostState: true},
		"schema_only_recovery":             {Streams: true, OnLostState: true},
		"configuration_based":              {Abandons: true},
		"configuration_based " + configured + "snapshot.data=true " + configured + "start.stream=true " +
			configured + "snapshot.on.data.error=true " + configured + "snapshot.on.schema.error=true": always,
	} {
		if got := mustParse(t, nil, strings.Fields("snapshot.mode="+assignments)...).Snapshot.SnapshotPolicy; got != want {
			t.Errorf("snapshot.mode=%s comes to %+v, want %+v", assignments, got, want)
		}
	}
}

func TestSnapshotProperties(t *testing.T) {
	if s := mustParse(t, nil).Snapshot; s.Threads != 1 || s.RowsPerSecond != 0 || s.Delay != 0 || s.LockTimeout != 10*time.Second || s.NoLocks || s.Order != AsListed {
		t.Errorf("the defaults are %+v", s)
	}
	c := mustParse(t, nil, "snapshot.max.threads=4", "snapshot.max.rows.per.second=9", "snapshot.delay.ms=5", "snapshot.lock.timeout.ms=7", "snapshot.locking.mode=none",
		"snapshot.tables.order.by.row.count=descending", SelectsKey+"=d.a, `d`.`b c`", SelectsKey+".d.a=SELECT 1;", SelectsKey+".d.b c=SELECT 2",
		"snapshot.fetch.size=1", configured+"snapshot.data=true")
	want := Snapshot{
		Mode: SnapshotNoData, SnapshotPolicy: snapshotPolicies[SnapshotNoData], Selects: map[string]string{"d.a": "SELECT 1", "d.b c": "SELECT 2"},
		Order: LargestFirst, Threads: 4, RowsPerSecond: 9, Delay: 5 * time.Millisecond, LockTimeout: 7 * time.Millisecond, NoLocks: true,
	}
	if !reflect.DeepEqual(c.Snapshot, want) || !slices.Equal(c.Unused, []string{"snapshot.fetch.size", configured + "snapshot.data"}) {
		t.Errorf("parsed %+v, and left %v unused", c.Snapshot, c.Unused)
	}
}

const specificOffset = StartupModeKey + "=specific-offset "

func TestStartupProperties(t *testing.T) {
	for assignments, want := range map[string]Startup{
		"snapshot.mode=never": {Mode: StartAtEarliest},
		"snapshot.mode=never " + StartupModeKey + "=latest-offset":          {Mode: StartAtLatest},
		specificOffset + StartupFileKey + "=b.01 " + StartupPosKey + "=157": {Mode: StartAtOffset, File: "b.01", Pos: 157},
		specificOffset + StartupGTIDsKey + "=0-1-2":                         {Mode: StartAtOffset, GTIDs: "0-1-2"},
		StartupModeKey + "=timestamp " + StartupTimeKey + "=1500":           {Mode: StartAtTime, Time: time.UnixMilli(1500)},
	} {
		if got := mustParse(t, nil, strings.Fields(assignments)...).Startup; got != want {
			t.Errorf("%s comes to %+v", assignments, got)
		}
	}
}

func TestBadSnapshotsAndStarts(t *testing.T) {
	for _, c := range []struct{ assignments, key, cause string }{
		{"snapshot.mode=custom", "snapshot.mode", "when_needed"},
		{"snapshot.locking.mode=custom", "snapshot.locking.mode", "minimal"},
		{"snapshot.max.threads=0", "snapshot.max.threads", "from 1 to 64"},
		{"snapshot.max.rows.per.second=-1", "snapshot.max.rows.per.second", "from 0"},
		{"snapshot.delay.ms=soon", "snapshot.delay.ms", "whole number"},
		{"snapshot.tables.order.by.row.count=up", "snapshot.tables.order.by.row.count", "ascending"},
		{"snapshot.include.collection.list=d.(", "snapshot.include.collection.list", "regular expression"},
		{SelectsKey + "=d.t", SelectsKey, "has no query"},
		{SelectsKey + ".d.t=SELECT", SelectsKey + ".d.t", "does not list it"},
		{StartupModeKey + "=earliest", StartupModeKey, "earliest-offset"},
		{"scan.startup.timestamp=1", "scan.startup.timestamp", "no such property"},
		{"scan.startup.specific-offset.skip-rows=1", "scan.startup.specific-offset.skip-rows", "inside a transaction"},
		{StartupModeKey + "=initial", StartupModeKey, "snapshot.mode=no_data does not"},
		{StartupModeKey + "=latest-offset snapshot.mode=always", StartupModeKey, "snapshot.mode=always does"},
		{StartupModeKey + "=timestamp", StartupTimeKey, "needs it"},
		{StartupModeKey + "=timestamp " + StartupTimeKey + "=-1", StartupTimeKey, "not negative"},
		{StartupTimeKey + "=1", StartupTimeKey, "belongs to"},
		{StartupModeKey + "=latest-offset " + StartupFileKey + "=b.01", StartupFileKey, "belongs to"},
		{specificOffset, StartupModeKey, "needs both"},
		{specificOffset + StartupFileKey + "=b.01", StartupModeKey, "needs both"},
		{specificOffset + StartupPosKey + "=4 " + StartupGTIDsKey + "=0-1-2", StartupGTIDsKey, "cannot be combined"},
	} {
		_, err := ParseConnector(with(leastConnector, strings.Fields(c.assignments)...), nil)
		wantProblem(t, err, c.key, c.cause)
	}
}

func TestStoredTableListsChooseTheSameTables(t *testing.T) {
	for _, assignments := range []string{
		"", `table.include.list=a\.x{1\,2},b.*`, "database.exclude.list=a table.exclude.list=b.y", "database.include.list=mysql,b table.ignore.builtin=false",
		"table.include.list=a.x signal.data.collection=b.y",
	} {
		filter := mustParse(t, nil, strings.Fields(assignments)...).Filter
		again, err := filter.TableLists().Filter()
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"a.x", "a.xx", "a.y", "b.x", "b.y", "mysql.user"} {
			if db, table, _ := strings.Cut(name, "."); again.Table(db, table) != filter.Table(db, table) {
				t.Errorf("under %q, the stored filter differs for %s", assignments, name)
			}
		}
	}
}
