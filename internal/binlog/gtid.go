package binlog

import (
	"encoding/binary"
	"fmt"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/replication"
	"github.com/google/uuid"

	"github.com/binwire/binwire/offsets"
)

// Opening is what the first event of a transaction says of it.
type Opening struct {
	// GTID has Number 0 when the transaction has none.
	GTID offsets.GTID
	// Micros is the commit time on the server where the transaction began, or 0 if the event lacks it.
	Micros int64
	// Length counts the transaction's bytes from the start of this event, or is 0 if the event lacks it.
	Length uint64
}

// ParseOpening reads an event for which OpensTransaction is true.
func ParseOpening(e *Event) (Opening, error) {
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
	var opening Opening
	if e.Type == GTID {
		opening.GTID = offsets.GTID{Source: uuid.UUID(e.Body[sourceAt:numberAt]), Number: int64(binary.LittleEndian.Uint64(e.Body[numberAt:]))}
	}
	if len(e.Body) <= timesAt+timeSize {
		return opening, nil
	}
	micros, rest := gomysql.FixedLengthInt(e.Body[timesAt:timesAt+timeSize]), e.Body[timesAt+timeSize:]
	if micros&hasOriginalTime != 0 {
		if len(rest) < timeSize {
			return Opening{}, cutShort(e)
		}
		micros, rest = gomysql.FixedLengthInt(rest[:timeSize]), rest[timeSize:]
	}
	var length [9]byte // the longest packed integer
	copy(length[:], rest)
	opening.Micros = int64(micros)
	opening.Length, _, _ = gomysql.LengthEncodedInt(length[:])
	return opening, nil
}

func parseTaggedOpening(e *Event) (opening Opening, err error) {
	defer func() {
		if recover() != nil { // go-mysql trusts the lengths in the event
			err = cutShort(e)
		}
	}()
	var tagged replication.GtidTaggedLogEvent
	if err := tagged.Decode(e.Body); err != nil {
		return Opening{}, fmt.Errorf("%w: the tagged GTID at %s: %w", ErrDamaged, e.Place(), err)
	}
	return Opening{
		GTID:   offsets.GTID{Source: uuid.UUID(tagged.SID), Tag: tagged.Tag.String(), Number: tagged.GNO},
		Micros: int64(tagged.OriginalCommitTimestamp),
		Length: tagged.TransactionLength,
	}, nil
}
