package kafka

import (
	"context"
	"fmt"
	"time"
)

// watchWait is how long a broker holds a watcher's fetch. It is well within silenceLimit.
const watchWait = 5 * time.Second

// Watch calls grown once it knows a partition's end, and then whenever that moves. It waits at the broker rather than
// polling, and returns only with an error, which may be that of ctx.
func (c *Client) Watch(ctx context.Context, tp TopicPartition, grown func()) error {
	ends, err := c.EndOffsets(ctx, []TopicPartition{tp})
	for seen, end := int64(-1), ends[tp]; err == nil; end, err = c.awaitEnd(ctx, tp, seen) {
		if end > seen {
			seen = end
			grown()
		}
	}
	return err
}

// awaitEnd returns a partition's high watermark once it is past an offset, or after watchWait.
func (c *Client) awaitEnd(ctx context.Context, tp TopicPartition, offset int64) (int64, error) {
	request := fetchRequest(tp, offset, Uncommitted, 1, watchWait)
	var result fetched
	err := c.retry(ctx, func() (err error) {
		if result, err = c.fetchOnce(ctx, tp, request); err != nil {
			c.forgetLeader(tp)
			return fmt.Errorf("watch %s: %w", tp, err)
		}
		return nil
	})
	return result.end, err
}
