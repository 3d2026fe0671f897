package kafkasink

import (
	"cmp"
	"context"
	"errors"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
)

// PeekState reads a connector's last state, running or not. It writes nothing and fences nobody.
func PeekState(ctx context.Context, client *kafka.Client, settings *config.Connector, group string) (*offsets.State, error) {
	name := cmp.Or(settings.StateTopic, StateTopic(group, settings.Name, settings.Format.TopicPrefix))
	log := newStateLog(realCluster{Client: client}, name)
	if err := log.readToEnd(ctx, kafka.Committed); err != nil && !errors.Is(err, kafka.ErrNoTopic) {
		return nil, err
	}
	state, err := offsets.ReadState(log.values)
	return state, log.unreadable(err)
}
