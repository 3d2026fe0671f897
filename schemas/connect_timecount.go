package schemas

import "time"

// The names of Debezium's logical types for time that are read as well as written.
const (
	DebeziumDate           = "io.debezium.time.Date"
	DebeziumTime           = "io.debezium.time.Time"
	DebeziumMicroTime      = "io.debezium.time.MicroTime"
	DebeziumNanoTime       = "io.debezium.time.NanoTime"
	DebeziumTimestamp      = "io.debezium.time.Timestamp"
	DebeziumMicroTimestamp = "io.debezium.time.MicroTimestamp"
	DebeziumNanoTimestamp  = "io.debezium.time.NanoTimestamp"
	DebeziumZonedTimestamp = "io.debezium.time.ZonedTimestamp"
)

// A TimeCount is what the integer of a logical type means.
type TimeCount struct {
	// Column is Time, which counts from midnight, or Date or DateTime, which count from 1970.
	Column Type
	Unit   time.Duration
}

var timeCounts = map[string]TimeCount{
	LogicalDate:            {Date, 24 * time.Hour},
	DebeziumDate:           {Date, 24 * time.Hour},
	LogicalTime:            {Time, time.Millisecond},
	DebeziumTime:           {Time, time.Millisecond},
	DebeziumMicroTime:      {Time, time.Microsecond},
	DebeziumNanoTime:       {Time, time.Nanosecond},
	LogicalTimestamp:       {DateTime, time.Millisecond},
	DebeziumTimestamp:      {DateTime, time.Millisecond},
	DebeziumMicroTimestamp: {DateTime, time.Microsecond},
	DebeziumNanoTimestamp:  {DateTime, time.Nanosecond},
}

// TimeCountOf returns the zero TimeCount for a logical type that does not count time.
func TimeCountOf(logicalName string) TimeCount { return timeCounts[logicalName] }

// IsMoment reports whether the count is from 1970.
func (c TimeCount) IsMoment() bool { return c.Column == Date || c.Column == DateTime }

// PerSecond is 0 for days, and for what does not count time.
func (c TimeCount) PerSecond() int64 {
	if c.Unit == 0 {
		return 0
	}
	return int64(time.Second / c.Unit)
}
