package verify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/binwire/binwire/connector/kafkasink"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/schemas"
)

// repairHeader holds the db.table of a record that a repair has made.
const repairHeader = "__binwire.repair"

// feed is a topic, and the subjects that have records in it.
type feed struct {
	topic string
	// routed says that a transform has chosen it, so that others may write it too.
	routed bool
	// The stake that had the last record comes first.
	stakes []*stake
	byName map[string]*stake
}

// stake is a subject under one of its names.
type stake struct {
	subject *subject
	names   []envelope.Constant
	// shared says that the connector sends other records to the topic too.
	shared bool
}

// extents gives an offset for each partition.
type extents map[kafka.TopicPartition]int64

// feeds holds those of a comparison, by topic.
type feeds map[string]*feed

// add gives a subject the topic of one of its eras.
func (f feeds) add(c *check, s *subject, e *era) error {
	id := e.table.ID
	topic := c.topicOf(id)
	own := &stake{subject: s, names: e.outline.Names, shared: slices.ContainsFunc(c.sharers[topic], func(other schemas.TableID) bool { return other != s.id })}
	if own.shared && !tellsApart(own.names, id, c.sharers[topic]) {
		return fmt.Errorf("it shares topic %s, and a transform drops what tells its records from the others; keep the source's db and table in them, as with add.fields", topic)
	}
	if f[topic] == nil {
		f[topic] = &feed{topic: topic, byName: map[string]*stake{}}
	}
	to := f[topic]
	to.routed = to.routed || own.shared || topic != c.Settings.Format.Topic(id.Database, id.Name)
	to.stakes, to.byName[id.String()] = append(to.stakes, own), own
	s.topics = append(slices.DeleteFunc(s.topics, func(other string) bool { return other == topic }), topic)
	return nil
}

func tellsApart(names []envelope.Constant, id schemas.TableID, sharers []schemas.TableID) bool {
	has := func(text string) bool {
		return slices.ContainsFunc(names, func(c envelope.Constant) bool { return c.InKey || c.Text == text })
	}
	return !slices.ContainsFunc(sharers, func(other schemas.TableID) bool {
		return other != id && (other.Name == id.Name || !has(id.Name)) && (other.Database == id.Database || !has(id.Database))
	})
}

func (f feeds) topics() []string { return slices.Sorted(maps.Keys(f)) }

// fail is for all that have records in the topic.
func (f *feed) fail(cause error) {
	for _, own := range f.stakes {
		own.subject.fail(cause)
	}
}

func (f *feed) wanted() bool {
	return slices.ContainsFunc(f.stakes, func(own *stake) bool { return own.subject.sound() })
}

func (c *check) partitionsOf(ctx context.Context, topics []string) (partitions []kafka.TopicPartition, err error) {
	counts, err := c.client.PartitionCounts(ctx, topics)
	for topic, count := range counts {
		partitions = append(partitions, kafka.AllPartitions(topic, count)...)
	}
	return partitions, err
}

// endsOf leaves out the topics that do not exist.
func (c *check) endsOf(ctx context.Context, topics []string) (extents, error) {
	partitions, err := c.partitionsOf(ctx, topics)
	if err != nil {
		return nil, err
	}
	return c.client.EndOffsets(ctx, partitions)
}

// cutsOf says, by topic, where retention has taken records away. Compaction leaves a partition's start where it is.
func (c *check) cutsOf(ctx context.Context, topics []string) (map[string]error, error) {
	partitions, err := c.partitionsOf(ctx, topics)
	if err != nil {
		return nil, err
	}
	starts, err := c.client.StartOffsets(ctx, partitions)
	cuts := map[string]error{}
	for _, tp := range partitions {
		if starts[tp] > 0 && cuts[tp.Topic] == nil {
			cuts[tp.Topic] = fmt.Errorf("retention has cut its topic: %s begins at offset %d, so a replay lacks the older records; "+
				"give the topic cleanup.policy=compact, and make it anew", tp, starts[tp])
		}
	}
	return cuts, err
}

var errNamelessDelete = errors.New("it shares its topic, which has a delete that shows no table; have the key tell the tables apart, as ByLogicalTableRouter does")

// ownerOf finds whose the record is that the digester holds, or gives nil.
func (r *topicReader) ownerOf(f *feed) *stake {
	if !f.routed {
		return f.stakes[0]
	}
	if name := tableOf(r.record); len(name) > 0 {
		own := f.byName[string(name)]
		if own != nil && r.weigh(own) < 0 {
			return nil
		}
		return own
	}
	for i, own := range f.stakes {
		switch weight := r.weigh(own); {
		case weight > 0, weight == 0 && !own.shared:
			f.stakes[0], f.stakes[i] = own, f.stakes[0]
			return own
		case weight == 0 && r.value.null() && !r.key.null() && own.subject.outline.After == "": // an envelope's delete says the same
			own.subject.fail(errNamelessDelete)
		}
	}
	return nil
}

// tableOf gives the db.table that a record's headers name, if any.
func tableOf(record *kafka.Record) []byte {
	if table := repairedTable(record); table != nil {
		return table
	}
	_, table := kafkasink.Provenance(record)
	return table
}

// repairedTable is nil unless a repair has made the record.
func repairedTable(record *kafka.Record) []byte {
	if last := len(record.Headers) - 1; last >= 0 && record.Headers[last].Key == repairHeader {
		return record.Headers[last].Value
	}
	return nil
}

// weigh counts a stake's names that the record has, and is -1 if it has another in the place of any.
func (r *topicReader) weigh(own *stake) (weight int) {
	for _, name := range own.names {
		d := &r.value
		if name.InKey {
			d = &r.key
		}
		if found, err := d.find(name.Path...); err == nil && found.form != structForm {
			if string(d.content(&found)) != name.Text {
				return -1
			}
			weight++
		}
	}
	return weight
}
