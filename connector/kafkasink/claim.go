package kafkasink

import (
	"context"
	"crypto/rand"
	"errors"
	"math"
	"slices"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
)

const (
	// lastEpoch leaves a margin below the largest that the protocol holds.
	lastEpoch = math.MaxInt16 - 100
	// rememberedIDs bounds the earlier producer ids whose records are still taken for ours.
	rememberedIDs = 8
)

// owner is a claim to the connector.
type owner struct {
	// Transactional says that the owner writes in transactions. The rest is then empty, since Kafka does the fencing.
	Transactional bool `json:"transactional,omitempty"`
	// Switching says that the owner holds the transactional id too, and may have begun to use it.
	Switching bool     `json:"switching,omitempty"`
	Producer  identity `json:"producer"`
	// Nonce tells a claim from a rival's with the same epoch, which the broker would take for a repeat of it.
	Nonce   string  `json:"nonce,omitempty"`
	Earlier []int64 `json:"earlier,omitempty"`
}

// identity is the stored form of a kafka.Identity.
type identity struct {
	ID    int64 `json:"id"`
	Epoch int16 `json:"epoch"`
}

func (o owner) wrote(record *kafka.Record) bool {
	return !record.Transactional && (record.Producer.ID == o.Producer.ID || slices.Contains(o.Earlier, record.Producer.ID))
}

var errRival = connector.Retry(errors.New("another worker claimed the connector at the same moment"))

// claim succeeds the last owner: it keeps the producer id and raises the epoch,
// so each partition that the new producer writes, starting with the state's,
// refuses the old one. It returns with the log read to its end.
func claim(ctx context.Context, log *stateLog, switching bool) (producer, owner, error) {
	var previous owner
	found, err := log.get(ownerKey, &previous)
	if err != nil {
		return nil, owner{}, err
	}
	mine := owner{Switching: switching, Producer: identity{previous.Producer.ID, previous.Producer.Epoch + 1}, Nonce: rand.Text(), Earlier: previous.Earlier}
	inherited := found && !previous.Transactional
	if !inherited || previous.Producer.Epoch >= lastEpoch {
		fresh, err := log.cluster.NewProducerID(ctx)
		if err != nil {
			return nil, owner{}, err
		}
		if mine.Producer = identity(fresh); inherited {
			mine.remember(previous.Producer.ID)
		}
	}
	for {
		p, rival, err := tryClaim(ctx, log, mine)
		if err != nil || rival == nil {
			return p, mine, err
		}
		// The rival got in first under another id, so our claim has not fenced it. Succeed it in turn.
		mine.remember(mine.Producer.ID)
		mine.Producer = identity{rival.Producer.ID, rival.Producer.Epoch + 1}
	}
}

func (o *owner) remember(id int64) {
	o.Earlier = append(o.Earlier[max(len(o.Earlier)+1-rememberedIDs, 0):], id)
}

func tryClaim(ctx context.Context, log *stateLog, mine owner) (p producer, rival *owner, err error) {
	p = log.cluster.idempotentProducer(kafka.Identity(mine.Producer))
	if err = log.write(ctx, p, offsets.NewEntry(ownerKey, mine)); err == nil {
		err = log.readToEnd(ctx, kafka.Committed)
	}
	if last := len(log.owners) - 1; err == nil {
		switch {
		case last < 0 || log.owners[last].Nonce != mine.Nonce:
			err = errRival
		case last > 0 && !log.owners[last-1].Transactional && log.owners[last-1].Producer.ID != mine.Producer.ID:
			rival = &log.owners[last-1]
		default:
			return p, nil, nil
		}
	}
	p.Close()
	return nil, rival, err
}
