package kafkasink

import (
	"context"
	"errors"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
)

// PeekState reads a connector's last state, running or not. It writes nothing and fences nobody.
func PeekState(ctx context.Context, client *kafka.Client, settings *config.Connector, group string) (*offsets.State, error) {
	return newStateLog(realCluster{Client: client}, StateTopicOf(settings, group)).peek(ctx)
}

// peek reads the state beside its owner, if it has one. A topic that does not exist holds an empty state.
func (l *stateLog) peek(ctx context.Context) (*offsets.State, error) {
	// The second read finds whatever has replaced a record that Kafka compacted away during the first.
	for range 2 {
		if err := l.readToEnd(ctx, kafka.Committed); err != nil && !errors.Is(err, kafka.ErrNoTopic) {
			return nil, err
		}
	}
	state, err := offsets.TakeState(l.values)
	return state, l.unreadable(err)
}
