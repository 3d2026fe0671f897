package config

import "slices"

// Types holds what decides how columns appear in events.
type Types struct {
	Decimal        DecimalMode
	UnsignedBigInt UnsignedBigIntMode
	Time           TimeMode
	Binary         BinaryMode
	// AdjustYears is enable.time.adjuster.
	AdjustYears bool
	// Unconvertible is event.converting.failure.handling.mode.
	Unconvertible FailureMode
	// Comments is include.schema.comments.
	Comments                bool
	SchemaNames, FieldNames NameMode
	Rules                   *ColumnRules
}

// DecimalMode is decimal.handling.mode.
type DecimalMode string

// The decimal modes.
const (
	DecimalPrecise DecimalMode = "precise"
	DecimalDouble  DecimalMode = "double"
	DecimalString  DecimalMode = "string"
)

// UnsignedBigIntMode is bigint.unsigned.handling.mode.
type UnsignedBigIntMode string

// The modes of BIGINT UNSIGNED.
const (
	// UnsignedChecked publishes an int64, and stops at a value that does not fit one.
	UnsignedChecked UnsignedBigIntMode = ""
	UnsignedLong    UnsignedBigIntMode = "long"
	UnsignedPrecise UnsignedBigIntMode = "precise"
)

// TimeMode is time.precision.mode.
type TimeMode string

// The time modes.
const (
	TimeAdaptive     TimeMode = "adaptive_time_microseconds"
	TimeConnect      TimeMode = "connect"
	TimeISOString    TimeMode = "isostring"
	TimeMicroseconds TimeMode = "microseconds"
	TimeNanoseconds  TimeMode = "nanoseconds"
)

// BinaryMode is binary.handling.mode.
type BinaryMode string

// The binary modes.
const (
	BinaryBytes     BinaryMode = "bytes"
	BinaryBase64    BinaryMode = "base64"
	BinaryBase64URL BinaryMode = "base64-url-safe"
	BinaryHex       BinaryMode = "hex"
)

// FailureMode says what a value that cannot be converted does.
type FailureMode string

// The failure modes.
const (
	FailureStops FailureMode = "fail"
	FailureWarns FailureMode = "warn"
	FailureSkips FailureMode = "skip"
)

var typeRows = slices.Concat(modeRows, columnRows)

var modeRows = table[connectorDraft]{
	honour("decimal.handling.mode", "precise", "the form of DECIMAL",
		choice(func(c *connectorDraft) *DecimalMode { return &c.Format.Types.Decimal }, DecimalPrecise, DecimalDouble, DecimalString)),
	honour("bigint.unsigned.handling.mode", "", "unset, BIGINT UNSIGNED is an int64 and a value from 2^63 stops the connector; "+
		"long makes such a value negative, as Debezium does",
		choice(func(c *connectorDraft) *UnsignedBigIntMode { return &c.Format.Types.UnsignedBigInt }, UnsignedLong, UnsignedPrecise)),
	honour("time.precision.mode", string(TimeAdaptive), "the form of dates and times",
		choice(func(c *connectorDraft) *TimeMode { return &c.Format.Types.Time },
			TimeAdaptive, TimeConnect, TimeISOString, TimeMicroseconds, TimeNanoseconds)),
	honour("binary.handling.mode", "bytes", "the form of binary strings",
		choice(func(c *connectorDraft) *BinaryMode { return &c.Format.Types.Binary }, BinaryBytes, BinaryBase64, BinaryBase64URL, BinaryHex)),
	honour("enable.time.adjuster", "false", "true adds 2000 to the years below 70, and 1900 to those from 70 to 99, as Debezium does by default",
		boolean(func(c *connectorDraft) *bool { return &c.Format.Types.AdjustYears })),
	honour("include.schema.comments", "false", "whether comments on columns and tables are published; "+
		"under MariaDbConnector, include.schema.changes publishes them too, as in Debezium", parser[connectorDraft]{[]string{"true", "false"}, setComments}),
	honour("schema.name.adjustment.mode", string(NamesKept), "how the names of schemas are made to fit Avro's rules",
		choice(func(c *connectorDraft) *NameMode { return &c.Format.Types.SchemaNames }, NamesKept, NamesAvro, NamesAvroUnicode)),
	honour("field.name.adjustment.mode", string(NamesKept), "how the names of columns are made to fit Avro's rules",
		choice(func(c *connectorDraft) *NameMode { return &c.Format.Types.FieldNames }, NamesKept, NamesAvro, NamesAvroUnicode)),
}

// setComments follows a slip of Debezium's MariaDB connector, because a key column's comment decides a row's partition.
func setComments(c *connectorDraft, value string) error {
	err := boolean(func(t *Types) *bool { return &t.Comments }).set(&c.Format.Types, value)
	c.Format.Types.Comments = c.Format.Types.Comments || c.Format.MariaDB && c.SchemaChanges
	return err
}
