package kafka

import (
	"context"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go/protocol/fetch"
)

const (
	// fetchSize bounds a fetch, except that a broker always returns its first batch whole.
	fetchSize = 1 << 20
	// fetchWait is how long a broker holds a fetch for which it has nothing yet.
	fetchWait = 500 * time.Millisecond
	// noFetchSession is the session epoch of a fetch that stands alone.
	noFetchSession = -1
)

// fetched is a stretch of log. It starts with a whole batch and may end inside one.
type fetched struct {
	log     []byte
	aborted []abortedTransaction // those that overlap the stretch; only under Committed
	end     int64                // the high watermark, or -1 if the broker did not say
}

type abortedTransaction struct {
	producerID  int64
	firstOffset int64
}

// fetchRequest asks for up to size bytes of one partition, and lets the broker wait for the first of them.
func fetchRequest(tp TopicPartition, offset int64, isolation Isolation, size int32, wait time.Duration) *fetch.Request {
	return &fetch.Request{
		ReplicaID: noReplica, MaxWaitTime: milliseconds(wait), MinBytes: 1, MaxBytes: size,
		IsolationLevel: int8(isolation), SessionEpoch: noFetchSession,
		Topics: []fetch.RequestTopic{{Topic: tp.Topic, Partitions: []fetch.RequestPartition{{
			Partition: tp.Partition, CurrentLeaderEpoch: noLeaderEpoch, FetchOffset: offset, LogStartOffset: -1, PartitionMaxBytes: size,
		}}}},
	}
}

// fetch returns the log from the batch that holds an offset.
func (c *Client) fetch(ctx context.Context, tp TopicPartition, offset int64, isolation Isolation) (fetched, error) {
	request := fetchRequest(tp, offset, isolation, fetchSize, fetchWait)
	var result fetched
	err := c.retry(ctx, func() (err error) {
		if result, err = c.fetchOnce(ctx, tp, request); err == nil {
			err = result.holdUp(offset, isolation)
		}
		if err != nil {
			c.forgetLeader(tp)
			return fmt.Errorf("read %s at offset %d: %w", tp, offset, err)
		}
		return nil
	})
	return result, err
}

// holdUp says why a fetch has brought nothing, so that a long wait is reported, and a hopeless one ends.
func (f fetched) holdUp(offset int64, isolation Isolation) error {
	switch {
	case len(f.log) > 0:
		return nil
	case f.end < 0:
		return errThrottled
	case f.end <= offset:
		return errLogShort
	case isolation == Committed:
		return errOpenTransaction
	}
	return nil
}

func (c *Client) fetchOnce(ctx context.Context, tp TopicPartition, request *fetch.Request) (fetched, error) {
	route := c.routes(ctx, []TopicPartition{tp})[0]
	if route.err != nil {
		return fetched{}, route.err
	}
	answer, err := c.roundTrip(ctx, route.leader, request, fetchWait)
	if err != nil {
		return fetched{}, err
	}
	return parseFetch(answer)
}

// parseFetch reads the answer to a fetch of one partition. kafka-go's decoder would drop where each batch ends, and
// hide a wrong checksum.
func parseFetch(answer response) (fetched, error) {
	result := fetched{end: -1}
	body := answer.body()
	body.int32() // throttle time
	code := body.int16()
	body.int32() // session id
	// A throttled answer has no topics.
	if topics := body.int32(); topics > 0 && code == 0 {
		body.take(int64(body.int16())) // the topic's name
		body.take(4 + 4)               // the number of partitions, and this one's own
		code = body.int16()
		result.end = body.int64()
		body.take(8 + 8) // last stable offset, log start
		for n := body.int32(); n > 0 && !body.broken; n-- {
			result.aborted = append(result.aborted, abortedTransaction{producerID: body.int64(), firstOffset: body.int64()})
		}
		if answer.version >= 11 {
			body.int32() // preferred replica
		}
		result.log = body.nullable(int64(body.int32()))
	}
	if body.broken {
		return fetched{}, answer.malformed()
	}
	return result, refused(answer.broker, code, "", aclRead)
}
