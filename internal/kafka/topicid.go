package kafka

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go/protocol"
)

const (
	// topicIDVersion is the first version of the Metadata request with topic ids, which Kafka 2.8 brought. kafka-go lacks it.
	topicIDVersion = 10
	topicIDSize    = 16
)

var errNoTopicIDs = errors.New("the broker has no topic ids")

// TopicIDs returns the ids that tell topics from earlier ones of their names. It leaves out those that do not exist,
// may not be described, or have none.
func (c *Client) TopicIDs(ctx context.Context, topics []string) (map[string]string, error) {
	if len(topics) == 0 {
		return nil, nil
	}
	var ids map[string]string
	err := c.retry(ctx, func() error {
		view, err := c.describe(ctx, nil, false)
		if err != nil {
			return err
		}
		answer, err := c.roundTrip(ctx, view.source, topicIDRequest(slices.Compact(slices.Sorted(slices.Values(topics)))), 0)
		if err == nil {
			ids, err = parseTopicIDs(answer)
		}
		return err
	})
	if err != nil && !errors.Is(err, errNoTopicIDs) {
		return nil, fmt.Errorf("read topic ids: %w", err)
	}
	return ids, nil
}

// topicIDRequest is a Metadata request that lists topics.
type topicIDRequest []string

// ApiKey implements protocol.Message.
func (topicIDRequest) ApiKey() protocol.ApiKey { return protocol.Metadata } //nolint:revive,staticcheck // kafka-go's spelling

func (r topicIDRequest) encode(link *conn, id int32) ([]byte, error) {
	if offered := link.offered[int16(protocol.Metadata)]; offered.newest < topicIDVersion || offered.oldest > topicIDVersion {
		return nil, errNoTopicIDs
	}
	const noTags = 0
	out := append(appendRequestHeader(nil, protocol.Metadata, topicIDVersion, id, link.clientID), noTags)
	out = binary.AppendUvarint(out, uint64(len(r))+1)
	for _, name := range r {
		out = binary.AppendUvarint(append(out, make([]byte, topicIDSize)...), uint64(len(name))+1)
		out = append(append(out, name...), noTags)
	}
	out = append(out, 0, 0, 0, noTags) // create nothing, and list the permissions of neither cluster nor topics
	binary.BigEndian.PutUint32(out, uint32(len(out)-4))
	return out, nil
}

func parseTopicIDs(answer response) (map[string]string, error) {
	c := answer.body()
	c.skipTags()
	c.int32()             // throttle time
	c.eachStruct(func() { // broker: id, host, port and rack
		c.int32()
		c.compact(1)
		c.int32()
		c.compact(1)
	})
	c.compact(1) // cluster id
	c.int32()    // controller
	ids := map[string]string{}
	c.eachStruct(func() {
		code, name, id := c.int16(), c.compact(1), c.take(topicIDSize)
		if code == 0 && slices.ContainsFunc(id, func(b byte) bool { return b != 0 }) {
			ids[string(name)] = base64.RawURLEncoding.EncodeToString(id)
		}
		c.take(1)             // whether it is internal
		c.eachStruct(func() { // partition: error, index, leader and epoch, then three lists of brokers
			c.take(2 + 3*4)
			for range 3 {
				c.compact(4)
			}
		})
		c.int32() // permissions
	})
	if c.broken {
		return nil, answer.malformed()
	}
	return ids, nil
}
