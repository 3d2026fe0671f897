package signals

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
)

const (
	kafkaChannel = "kafka"
	// renewInterval keeps a quiet group's offset from expiring, which it does some days after its last commit.
	renewInterval = time.Hour
	// commitTimeout also bounds how long a stopping connector waits for its last commit.
	commitTimeout = 3 * time.Second
	// notePrefix starts the note of our commits to the shared group.
	notePrefix = "binwire began at "
)

// topic reads the signals in partition 0 whose key is the connector's topic.prefix.
//
// Connectors share the configured group by default, and one's commit there would make another skip what
// came while it was stopped. So each has a group of its own, and takes only its first offset from the
// shared one. It commits to that too, for a return to Debezium, with a note of where Debezium had left it.
type topic struct {
	to        Receiver
	log       *slog.Logger
	client    *kafka.Client
	settings  config.SignalTopic
	partition kafka.TopicPartition
	key, own  string

	// next is the first offset that is still to be read, and unsaved says that the own group lacks it.
	next    int64
	unsaved bool
	savedAt time.Time
	// missed says that the topic was not there at first, so all that it holds is new.
	missed bool
}

// OwnGroup names the Kafka group in which a connector keeps its place in the signal topic.
func OwnGroup(settings *config.Connector) string {
	return settings.Signals.Kafka.Group + ".binwire." + settings.Format.TopicPrefix
}

func newTopic(to Receiver, settings *config.Connector, log *slog.Logger) *topic {
	t := &topic{to: to, log: log, settings: settings.Signals.Kafka, key: settings.Format.TopicPrefix}
	t.partition, t.own = kafka.TopicPartition{Topic: t.settings.Name}, OwnGroup(settings)
	t.client = kafka.NewClient(kafka.Options{
		Cluster: t.settings.Cluster, ClientID: "connector-signals-" + settings.Name,
		OnTrouble: func(cause error) {
			if cause != nil {
				to.ReportChannel(kafkaChannel, fmt.Errorf("signal.kafka.bootstrap.servers: %w", cause))
			}
		},
	})
	return t
}

func (t *topic) poll(ctx context.Context) error {
	ends, err := t.client.EndOffsets(ctx, []kafka.TopicPartition{t.partition})
	if err != nil {
		return err
	}
	end, exists := ends[t.partition]
	if !exists {
		t.unsaved, t.missed = false, true
		return nil
	}
	if err := t.locate(ctx, end); err != nil {
		return err
	}
	err = t.client.Read(ctx, t.partition, t.next, end, kafka.Committed, func(record *kafka.Record) error { return t.take(ctx, record) })
	if err == nil {
		t.moveTo(end)
	}
	if t.unsaved || time.Since(t.savedAt) > renewInterval {
		err = cmp.Or(err, t.save(ctx))
	}
	return err
}

// locate asks the group each time, since that forgets its offset with a topic that is deleted.
func (t *topic) locate(ctx context.Context, end int64) error {
	if !t.unsaved {
		own, err := t.client.Progress(ctx, t.own, t.partition)
		if err != nil {
			return err
		}
		if t.next = own.Next; own.Next == kafka.NoOffset {
			first, err := t.firstOffset(ctx, end)
			if err != nil {
				return err
			}
			t.moveTo(first)
		}
	}
	t.moveTo(min(t.next, end))
	return nil
}

func (t *topic) firstOffset(ctx context.Context, end int64) (int64, error) {
	first, err := t.inherited(ctx)
	if first == kafka.NoOffset && t.settings.FromLatest && !t.missed {
		first = end
	}
	return max(first, 0), err
}

// inherited is the offset at which Debezium left the shared group, or kafka.NoOffset.
func (t *topic) inherited(ctx context.Context) (int64, error) {
	shared, err := t.client.Progress(ctx, t.settings.Group, t.partition)
	if noted, ours := strings.CutPrefix(shared.Note, notePrefix); ours {
		return strconv.ParseInt(noted, 10, 64)
	}
	return shared.Next, err
}

func (t *topic) moveTo(next int64) { t.next, t.unsaved = next, t.unsaved || next != t.next }

func (t *topic) take(ctx context.Context, record *kafka.Record) error {
	skip := func(cause error) {
		t.to.ReportSignal(fmt.Errorf("offset %d of topic %s: %w", record.Offset, t.partition.Topic, cause))
	}
	switch signal, err := connector.ParseSignal(bytes.TrimPrefix(record.Value, byteOrderMark)); {
	case record.Value == nil: // a tombstone
	case len(record.Key) == 0 || string(record.Key) == strconv.Quote(t.key):
		skip(fmt.Errorf("its key has to be the connector's topic.prefix, %s, without quotes", t.key))
	case string(record.Key) != t.key:
		t.log.Debug("a signal is for another topic.prefix", "offset", record.Offset)
	case err != nil:
		skip(err)
	default:
		if err := deliver(ctx, t.to, signal); err != nil {
			return err
		}
		t.moveTo(record.Offset + 1)
		_ = t.save(ctx) // poll tries again, and reports it
	}
	t.moveTo(record.Offset + 1)
	return nil
}

// save outlasts ctx, since a signal whose effect is stored should not come again.
func (t *topic) save(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	if err := t.client.CommitProgress(ctx, t.own, t.partition, kafka.Progress{Next: t.next}); err != nil {
		return err
	}
	t.unsaved, t.savedAt = false, time.Now()
	first, err := t.inherited(ctx)
	if err == nil {
		err = t.client.CommitProgress(ctx, t.settings.Group, t.partition, kafka.Progress{Next: t.next, Note: fmt.Sprint(notePrefix, first)})
	}
	if err != nil {
		t.log.Warn("Debezium would read again the signals that binwire has obeyed", "cause", err)
	}
	return nil
}
