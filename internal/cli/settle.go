package cli

import (
	"context"
	"fmt"
	"time"
)

const (
	// settleTimeout bounds each wait for a cluster to act on what it was told.
	settleTimeout = 3 * time.Minute
	settlePause   = 250 * time.Millisecond
)

// settle calls try until it is done, and returns its last error.
func settle(ctx context.Context, try func() (done bool, err error)) error {
	for deadline := time.Now().Add(settleTimeout); ; {
		done, err := try()
		if done {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %v: %w", settleTimeout, err)
		}
		if err := pause(ctx, settlePause); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
