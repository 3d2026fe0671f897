package kafka

import (
	"context"
	"fmt"

	"github.com/segmentio/kafka-go/protocol/offsetcommit"
	"github.com/segmentio/kafka-go/protocol/offsetfetch"
)

// NoOffset is the Next of a group that has committed nothing for a partition.
const NoOffset = -1

// The protocol's values for a consumer that is no member of its group, and for the broker's own retention.
const (
	noGeneration    = -1
	brokerRetention = -1
)

// Progress is what a consumer group has committed for a partition.
type Progress struct {
	// Next is the offset of the first record that is still to be read.
	Next int64
	// Note is the committer's own text.
	Note string
}

// Progress returns how far a group has read a partition.
func (c *Client) Progress(ctx context.Context, group string, tp TopicPartition) (Progress, error) {
	request := &offsetfetch.Request{GroupID: group, Topics: []offsetfetch.RequestTopic{{Name: tp.Topic, PartitionIndexes: []int32{tp.Partition}}}}
	progress := Progress{Next: NoOffset}
	err := c.atCoordinator(ctx, coordinatorKey{groupCoordinator, group}, func(broker string) error {
		answer, err := call[*offsetfetch.Response](ctx, c, broker, request)
		if err != nil {
			return err
		}
		code := answer.ErrorCode
		if code == 0 && len(answer.Topics) > 0 && len(answer.Topics[0].Partitions) > 0 {
			partition := answer.Topics[0].Partitions[0]
			progress, code = Progress{partition.CommittedOffset, partition.Metadata}, partition.ErrorCode
		}
		return refused(broker, code, "", aclDescribe)
	})
	if err != nil {
		return Progress{}, fmt.Errorf("read the offset of group %q in %s: %w", group, tp, err)
	}
	return progress, nil
}

// CommitProgress stores how far a group has read a partition. A group that has members refuses it.
func (c *Client) CommitProgress(ctx context.Context, group string, tp TopicPartition, progress Progress) error {
	request := &offsetcommit.Request{GroupID: group, GenerationID: noGeneration, RetentionTimeMs: brokerRetention, Topics: []offsetcommit.RequestTopic{{
		Name: tp.Topic,
		Partitions: []offsetcommit.RequestPartition{{
			PartitionIndex: tp.Partition, CommittedOffset: progress.Next, CommittedLeaderEpoch: noLeaderEpoch, CommittedMetadata: progress.Note,
		}},
	}}}
	err := c.atCoordinator(ctx, coordinatorKey{groupCoordinator, group}, func(broker string) error {
		answer, err := call[*offsetcommit.Response](ctx, c, broker, request)
		if err != nil || len(answer.Topics) == 0 || len(answer.Topics[0].Partitions) == 0 {
			return err
		}
		return refused(broker, answer.Topics[0].Partitions[0].ErrorCode, "", aclRead)
	})
	if err != nil {
		return fmt.Errorf("commit the offset of group %q in %s: %w", group, tp, err)
	}
	return nil
}
