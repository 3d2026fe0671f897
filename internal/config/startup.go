package config

import (
	"errors"
	"math"
	"strconv"
	"time"
)

// Startup says where a connector that has no stored position begins. The names are Flink CDC's.
type Startup struct {
	Mode StartupMode
	// File and Pos, or else GTIDs, belong to StartAtOffset, and Time to StartAtTime.
	File  string
	Pos   uint64
	GTIDs string
	Time  time.Time
}

// StartupMode is scan.startup.mode.
type StartupMode string

// The start modes. With none, snapshot.mode alone decides.
const (
	StartWithRows   StartupMode = "initial"
	StartAtEarliest StartupMode = "earliest-offset"
	StartAtLatest   StartupMode = "latest-offset"
	StartAtOffset   StartupMode = "specific-offset"
	StartAtTime     StartupMode = "timestamp"
)

// The properties of a start.
const (
	StartupModeKey  = "scan.startup.mode"
	StartupFileKey  = "scan.startup.specific-offset.file"
	StartupPosKey   = "scan.startup.specific-offset.pos"
	StartupGTIDsKey = "scan.startup.specific-offset.gtid-set"
	StartupTimeKey  = "scan.startup.timestamp-millis"
)

var startupRows = table[connectorDraft]{
	honour(StartupModeKey, "", "where a connector with no stored position [begins](snapshots.md#starting-points); all but initial read no rows",
		choice(func(c *connectorDraft) *StartupMode { return &c.Startup.Mode }, StartWithRows, StartAtEarliest, StartAtLatest, StartAtOffset, StartAtTime)),
	honour(StartupFileKey, "", "for specific-offset, the binlog file", text(func(c *connectorDraft) *string { return &c.Startup.File })),
	honour(StartupPosKey, "", "and the start of a transaction in it", into(func(c *connectorDraft) *uint64 { return &c.Startup.Pos }, wholeNumber)),
	honour(StartupGTIDsKey, "", "or else the transactions that are not wanted, as a GTID set", text(func(c *connectorDraft) *string { return &c.Startup.GTIDs })),
	honour(StartupTimeKey, "", "for timestamp, the time of the first commit that is wanted, in milliseconds since 1970",
		into(func(c *connectorDraft) *time.Time { return &c.Startup.Time }, func(value string) (time.Time, error) {
			millis, err := wholeNumber(value)
			return time.UnixMilli(int64(min(millis, math.MaxInt64/1000))), err
		})),
	refuse[connectorDraft]("a start inside a transaction", "scan.startup.specific-offset.skip-events", "scan.startup.specific-offset.skip-rows").unless("0"),
	honourEach("scan.startup.*", "any other name is refused, since a slip would start elsewhere", func(*connectorDraft, string, string) error {
		return errors.New("there is no such property; use " + StartupModeKey + ", " + StartupFileKey + ", " + StartupPosKey + ", " + StartupGTIDsKey + " or " + StartupTimeKey)
	}),
}

func wholeNumber(value string) (uint64, error) {
	n, err := strconv.ParseUint(value, 10, 63)
	if err != nil {
		return 0, errors.New("use a whole number that is not negative")
	}
	return n, nil
}

// complete refuses settings that contradict each other, and has a start without rows stand for snapshot.mode=no_data.
func (s *Startup) complete(snapshot *Snapshot, found *findings) {
	if len(found.problems) > 0 {
		return
	}
	given := func(key string) bool { return isSet(found.given, key) }
	for key, mode := range map[string]StartupMode{StartupFileKey: StartAtOffset, StartupPosKey: StartAtOffset, StartupGTIDsKey: StartAtOffset, StartupTimeKey: StartAtTime} {
		if given(key) && s.Mode != mode {
			found.refuse(key, "it belongs to "+StartupModeKey+"="+string(mode)+"; set that, or remove the property")
		}
	}
	switch byFile := given(StartupFileKey) || given(StartupPosKey); {
	case s.Mode == StartAtTime && !given(StartupTimeKey):
		found.refuse(StartupTimeKey, StartupModeKey+"=timestamp needs it; set it to milliseconds since 1970")
	case s.Mode != StartAtOffset:
	case byFile && given(StartupGTIDsKey):
		found.refuse(StartupGTIDsKey, "it cannot be combined with "+StartupFileKey+" and .pos; remove one of them")
	case !given(StartupGTIDsKey) && (!given(StartupFileKey) || !given(StartupPosKey)):
		found.refuse(StartupModeKey, "it needs both "+StartupFileKey+" and "+StartupPosKey+", or else "+StartupGTIDsKey)
	}
	switch withRows := s.Mode == StartWithRows; {
	case s.Mode == "":
	case !withRows && !given("snapshot.mode"):
		// A start mode says nothing about a stored position, so a snapshot that has begun is not abandoned.
		snapshot.Mode, snapshot.SnapshotPolicy = SnapshotNoData, SnapshotPolicy{Streams: true}
	case withRows && !snapshot.ReadsRows:
		found.refuse(StartupModeKey, "it reads the existing rows, and snapshot.mode="+string(snapshot.Mode)+" does not; remove one of them")
	case !withRows && snapshot.ReadsRows:
		found.refuse(StartupModeKey, "it reads no existing rows, and snapshot.mode="+string(snapshot.Mode)+" does; remove one of them")
	}
}
