package binlog

import (
	"encoding/binary"
	"fmt"
	"slices"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/serialization"
	"github.com/google/uuid"

	"github.com/binwire/binwire/offsets"
)

// Opening is what the first event of a transaction says of it.
type Opening struct {
	// GTID has Number 0 when the transaction has none.
	GTID offsets.GTID
	// Micros is the commit time on the server where the transaction began, or 0 if the event lacks it.
	Micros int64
	// LocalMicros is likewise that on the server whose binlog this is, which is later on a replica.
	LocalMicros int64
	// Length counts the transaction's bytes from the start of this event, or is 0 if the event lacks it.
	Length uint64
	// RowsOnly is MySQL's word that the transaction holds no statement, and so cannot end in ROLLBACK.
	RowsOnly bool
}

// mayHoldStatements is a flag of MySQL's GTID events.
const mayHoldStatements = 1

// ParsePrevious reads a PreviousGTIDs event: the transactions of the earlier files.
func ParsePrevious(e *Event) (set *offsets.GTIDSet, err error) {
	if e.MariaDB {
		return parseGTIDList(e)
	}
	defer distrust(e, &err)
	if set, err = offsets.DecodeGTIDSet(e.Body); err != nil {
		return nil, fmt.Errorf("%w: the event at %s: %w", ErrDamaged, e.Place(), err)
	}
	return set, nil
}

// ParseOpening reads an event for which OpensTransaction is true.
func ParseOpening(e *Event) (Opening, error) {
	if e.MariaDB {
		g, err := parseGroup(e)
		return Opening{GTID: g.gtid}, err
	}
	if e.Type == TaggedGTID {
		return parseTaggedOpening(e)
	}
	const (
		sourceAt, numberAt, timesAt = 1, 17, 42
		timeSize                    = 7
		hasOriginalTime             = 1 << 55
	)
	if len(e.Body) < numberAt+8 {
		return Opening{}, cutShort(e)
	}
	opening := Opening{RowsOnly: e.Body[0]&mayHoldStatements == 0}
	if e.Type == GTID {
		opening.GTID = offsets.GTID{Source: offsets.Source{UUID: uuid.UUID(e.Body[sourceAt:numberAt])}, Number: int64(binary.LittleEndian.Uint64(e.Body[numberAt:]))}
	}
	if len(e.Body) <= timesAt+timeSize {
		return opening, nil
	}
	micros, rest := gomysql.FixedLengthInt(e.Body[timesAt:timesAt+timeSize]), e.Body[timesAt+timeSize:]
	if opening.LocalMicros = int64(micros &^ hasOriginalTime); micros&hasOriginalTime != 0 {
		if len(rest) < timeSize {
			return Opening{}, cutShort(e)
		}
		micros, rest = gomysql.FixedLengthInt(rest[:timeSize]), rest[timeSize:]
	}
	opening.Micros, opening.Length = int64(micros), (&fields{rest: rest}).packed()
	return opening, nil
}

// distrust is deferred around go-mysql's decoders, which trust the lengths in an event.
func distrust(e *Event, err *error) {
	if recover() != nil {
		*err = cutShort(e)
	}
}

// parseTaggedOpening lists the fields itself: go-mysql's package of events would add a megabyte to every worker's memory.
func parseTaggedOpening(e *Event) (opening Opening, err error) {
	defer distrust(e, &err)
	var (
		flags, source                   = serialization.FieldIntFixed{Length: 1}, serialization.FieldIntFixed{Length: len(uuid.UUID{})}
		number, lastCommitted, sequence serialization.FieldIntVar
		tag                             serialization.FieldString
		local, original, length         serialization.FieldUintVar
	)
	format := serialization.Format{Fields: []serialization.Field{
		{Type: &flags}, {Type: &source}, {Type: &number}, {Type: &tag}, {Type: &lastCommitted}, {Type: &sequence},
		{Type: &local}, {Type: &original}, {Type: &length},
	}}
	if err := serialization.Unmarshal(e.Body, &serialization.Message{Format: format}); err != nil {
		return Opening{}, fmt.Errorf("%w: the tagged GTID at %s: %w", ErrDamaged, e.Place(), err)
	}
	if slices.ContainsFunc(format.Fields, func(f serialization.Field) bool { return f.Type == &original && f.Skipped }) {
		original = local
	}
	return Opening{
		GTID:     offsets.GTID{Source: offsets.Source{UUID: uuid.UUID(source.Value)}, Tag: gomysql.NewTag(tag.Value).String(), Number: number.Value},
		Micros:   int64(original.Value),
		Length:   length.Value,
		RowsOnly: flags.Value[0]&mayHoldStatements == 0,

		LocalMicros: int64(local.Value),
	}, nil
}
