package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go/protocol/listoffsets"
)

// logEdge is the protocol's stand-in for a timestamp that asks for one end of a log.
type logEdge int64

const (
	highWatermark logEdge = -1
	logStart      logEdge = -2
)

// The protocol's values for "not a broker" and "any leader epoch".
const (
	noReplica     = -1
	noLeaderEpoch = -1
)

// EndOffsets returns each partition's high watermark: the offset past the last record that all in-sync replicas
// hold, open transactions included. Partitions that do not exist are left out.
func (c *Client) EndOffsets(ctx context.Context, partitions []TopicPartition) (map[TopicPartition]int64, error) {
	ends, err := c.edges(ctx, partitions, highWatermark)
	if err != nil {
		return nil, fmt.Errorf("read end offsets: %w", err)
	}
	return ends, nil
}

// StartOffsets returns where each partition begins, which is after 0 once records have been deleted from it other than by compaction.
// Partitions that do not exist are left out.
func (c *Client) StartOffsets(ctx context.Context, partitions []TopicPartition) (map[TopicPartition]int64, error) {
	starts, err := c.edges(ctx, partitions, logStart)
	if err != nil {
		return nil, fmt.Errorf("find the start of the log: %w", err)
	}
	return starts, nil
}

func (c *Client) edges(ctx context.Context, partitions []TopicPartition, edge logEdge) (map[TopicPartition]int64, error) {
	// A broker refuses a request that names a partition twice.
	var wanted []TopicPartition
	seen := make(map[TopicPartition]bool, len(partitions))
	for _, tp := range partitions {
		if !seen[tp] {
			seen[tp], wanted = true, append(wanted, tp)
		}
	}
	found := make(map[TopicPartition]int64, len(wanted))
	err := c.retry(ctx, func() error {
		err := c.listAtLeaders(ctx, wanted, edge, found)
		wanted = slices.DeleteFunc(wanted, func(tp TopicPartition) bool {
			_, done := found[tp]
			if !done {
				c.forgetLeader(tp)
			}
			return done
		})
		return err
	})
	return found, err
}

// listAtLeaders makes one attempt to add the partitions' offsets to found.
func (c *Client) listAtLeaders(
	ctx context.Context, partitions []TopicPartition, edge logEdge, found map[TopicPartition]int64,
) error {
	byLeader := map[string][]TopicPartition{}
	for i, route := range c.routes(ctx, partitions) {
		switch {
		case route.err == nil:
			byLeader[route.leader] = append(byLeader[route.leader], partitions[i])
		case !errors.Is(route.err, ErrNoTopic):
			return fmt.Errorf("%s: %w", partitions[i], route.err)
		}
	}
	for leader, led := range byLeader {
		if err := c.listAt(ctx, leader, led, edge, found); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) listAt(
	ctx context.Context, leader string, partitions []TopicPartition, edge logEdge, found map[TopicPartition]int64,
) error {
	request := &listoffsets.Request{ReplicaID: noReplica}
	for name, numbers := range byTopic(partitions) {
		topic := listoffsets.RequestTopic{Topic: name}
		for _, number := range numbers {
			topic.Partitions = append(topic.Partitions,
				listoffsets.RequestPartition{Partition: number, CurrentLeaderEpoch: noLeaderEpoch, Timestamp: int64(edge)})
		}
		request.Topics = append(request.Topics, topic)
	}
	answer, err := call[*listoffsets.Response](ctx, c, leader, request)
	if err != nil {
		return err
	}
	for _, topic := range answer.Topics {
		for _, partition := range topic.Partitions {
			tp := TopicPartition{topic.Topic, partition.Partition}
			if partition.ErrorCode == 0 {
				found[tp] = partition.Offset
			} else {
				err = fmt.Errorf("%s: %w", tp, refused(leader, partition.ErrorCode, "", aclDescribe))
			}
		}
	}
	return err
}
