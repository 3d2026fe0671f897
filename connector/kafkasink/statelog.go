package kafkasink

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
)

// The sink's own keys in the state topic, beside the checkpoint and the definitions.
const (
	ownerKey    = "owner"
	senderKey   = "sender"
	adoptedKey  = "adopted"
	refusalsKey = "refusals"
	labelPrefix = "for/"
	endPrefix   = "end/"
)

// stateBatchBytes is well below a state segment, which has to hold a whole batch.
const stateBatchBytes = 1 << 20

var notInTopicName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// StateTopic names the topic in which a connector keeps its state. The hash
// keeps apart names that differ only in what a topic's name cannot hold.
func StateTopic(group, connector, topicPrefix string) string {
	part := func(name string) string {
		name = notInTopicName.ReplaceAllString(name, "_")
		return name[:min(len(name), 64)]
	}
	hash := sha256.Sum256([]byte(group + "\x00" + connector + "\x00" + topicPrefix))
	return fmt.Sprintf("%s%s-%s-%s-%x", config.StateTopicPrefix, part(group), part(connector), part(topicPrefix), hash[:4])
}

// StateTopicOf is StateTopic, unless the user has named another.
func StateTopicOf(settings *config.Connector, group string) string {
	return cmp.Or(settings.StateTopic, StateTopic(group, settings.Name, settings.Format.TopicPrefix))
}

// stateLog is the state topic, as far as it has been read.
type stateLog struct {
	cluster    cluster
	partition  kafka.TopicPartition
	batchBytes int

	next   int64
	values map[string][]byte
	// owners holds the claims that the last read met, in order.
	owners []owner
	// anyTransactional says that a record which has been read belongs to a transaction.
	anyTransactional bool
	// forgiving takes an entry that cannot be read for a missing one, since it is about to be replaced.
	forgiving bool
}

func newStateLog(c cluster, topic string) *stateLog {
	return &stateLog{cluster: c, partition: kafka.TopicPartition{Topic: topic}, values: map[string][]byte{}}
}

func (s *Sink) openStateLog(ctx context.Context) (*stateLog, error) {
	name, usual := StateTopicOf(s.settings, s.worker.Group), StateTopic(s.worker.Group, s.settings.Name, s.settings.Format.TopicPrefix)
	topic, err := s.cluster.EnsureTopic(ctx, kafka.CompactedTopic(name, 1, s.worker.Offsets.ReplicationFactor))
	if err != nil {
		return nil, fmt.Errorf("create the state topic %s: %w", name, err)
	}
	if !topic.Compacted {
		return nil, fmt.Errorf("the state topic %s is not compacted, so Kafka would delete table definitions from it; set its cleanup.policy to compact", name)
	}
	log := newStateLog(s.cluster, name)
	log.batchBytes = min(topic.MaxBatchBytes, stateBatchBytes)
	if name == usual {
		return log, nil
	}
	return log, log.reserve(ctx, labelPrefix+usual)
}

// reserve labels a topic that the user has named, and refuses one that serves anything else: another connector's
// checkpoint would be taken for ours.
func (l *stateLog) reserve(ctx context.Context, label string) error {
	defer l.rewind()
	if err := l.readToEnd(ctx, kafka.Uncommitted); err != nil {
		return err
	}
	if len(l.values) == 0 {
		identity, err := l.cluster.NewProducerID(ctx)
		if err != nil {
			return err
		}
		p := l.cluster.idempotentProducer(identity)
		defer p.Close()
		if err := l.write(ctx, p, offsets.NewEntry(label, true)); err != nil {
			return err
		}
		if err := l.readToEnd(ctx, kafka.Uncommitted); err != nil {
			return err
		}
	}
	foreign := l.values[label] == nil
	for key := range l.values {
		foreign = foreign || key != label && strings.HasPrefix(key, labelPrefix)
	}
	if foreign {
		return fmt.Errorf("the topic %s holds records that are not the state of this connector, under this group.id and topic.prefix; "+
			"set state.storage.topic to an empty topic", l.partition.Topic)
	}
	return nil
}

// rewind forgets what has been read.
func (l *stateLog) rewind() {
	l.next, l.values = 0, map[string][]byte{}
}

// readToEnd reads on to the high watermark, which, unlike the last stable offset, no open transaction hides.
func (l *stateLog) readToEnd(ctx context.Context, isolation kafka.Isolation) error {
	end, err := endOf(ctx, l.cluster, l.partition)
	if err != nil {
		return err
	}
	from := l.next
	l.next, l.owners = end, nil
	return l.cluster.Read(ctx, l.partition, from, end, isolation, func(record *kafka.Record) error {
		l.anyTransactional = l.anyTransactional || record.Transactional
		key := string(record.Key)
		if record.Value == nil {
			delete(l.values, key)
			return nil
		}
		l.values[key] = append(l.values[key][:0], record.Value...)
		// A damaged claim matters only while it is the last, and check refuses that.
		if claim := (owner{}); key == ownerKey && (offsets.Entry{Key: key, Value: record.Value}).Decode(&claim) == nil {
			l.owners = append(l.owners, claim)
		}
		return nil
	})
}

// check refuses a log that has an entry which is cut, altered or of a newer format. It comes before any write.
func (l *stateLog) check() error {
	for key, value := range l.values {
		if err := (offsets.Entry{Key: key, Value: value}).Check(); err != nil {
			return l.unreadable(err)
		}
	}
	return nil
}

func endOf(ctx context.Context, c cluster, tp kafka.TopicPartition) (int64, error) {
	ends, err := c.EndOffsets(ctx, []kafka.TopicPartition{tp})
	if err != nil {
		return 0, err
	}
	end, exists := ends[tp]
	if !exists {
		return 0, fmt.Errorf("read %s: %w", tp, kafka.ErrNoTopic)
	}
	return end, nil
}

func (l *stateLog) get(key string, value any) (found bool, err error) {
	if l.values[key] == nil {
		return false, nil
	}
	err = offsets.Entry{Key: key, Value: l.values[key]}.Decode(value)
	if l.forgiving {
		return err == nil, nil
	}
	return true, l.unreadable(err)
}

func (l *stateLog) unreadable(err error) error {
	if err == nil {
		return nil
	}
	if !errors.Is(err, offsets.ErrNewer) {
		err = fmt.Errorf("%w; stop the connector and restore a savepoint, or delete that topic and set snapshot.mode=recovery", err)
	}
	return fmt.Errorf("the state topic %s cannot be used: %w", l.partition.Topic, err)
}

// batches packs each group of entries apart, so that a group which fits in one batch is written whole or not at all.
func (l *stateLog) batches(groups ...[]offsets.Entry) []*kafka.Batch {
	var batches []*kafka.Batch
	for _, entries := range groups {
		records := make([]kafka.Record, len(entries))
		for i, entry := range entries {
			records[i] = kafka.Record{Key: []byte(entry.Key), Value: entry.Value}
		}
		batches = append(batches, kafka.BuildBatches(l.partition, records, l.batchBytes)...)
	}
	return batches
}

func (l *stateLog) write(ctx context.Context, p producer, entries ...offsets.Entry) error {
	_, err := p.send(l.batches(entries))(ctx)
	return err
}
