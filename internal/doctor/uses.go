package doctor

import (
	"context"
	"maps"
	"slices"

	"github.com/binwire/binwire/connector/kafkasink"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
)

// purpose is what topics are for.
type purpose uint8

const (
	// Topics forStorage are read whole at each start, so they have to be compacted.
	forStorage purpose = iota
	forEvents
	forSignals
)

// A use is some topics that a client needs, and that are created alike.
type use struct {
	purpose purpose
	names   []string
	// creator is nil for topics that binwire does not create.
	user, creator *client
	spec          kafka.TopicSpec
	// replicas is the property that gives spec its replication factor, if one does. Its value is not set.
	replicas Step
	// rules starts the keys of the topic.creation group that covers the topics, if one does.
	rules string

	access    map[string]kafka.TopicAccess
	creations map[string]kafka.Creation
}

func (u *use) look(ctx context.Context) (err error) {
	u.access, err = u.user.Access(ctx, u.names)
	return err
}

func (u *use) rehearse(ctx context.Context) (err error) {
	if missing := u.where(func(name string) bool { return !u.access[name].Exists }); len(missing) > 0 {
		u.creations, err = u.creator.RehearseCreation(ctx, u.spec, missing)
	}
	return err
}

func (u *use) where(test func(name string) bool) []string {
	return slices.DeleteFunc(slices.Clone(u.names), func(name string) bool { return !test(name) })
}

func (b *brokers) storageUse(kind string, topic config.StorageTopic) *use {
	spec := kafka.CompactedTopic(topic.Name, topic.Partitions, topic.ReplicationFactor)
	maps.Copy(spec.Configs, topic.Settings)
	return &use{names: []string{topic.Name}, user: b.worker, creator: b.worker, spec: spec, replicas: property(WorkerProperty, kind+".storage.replication.factor", "")}
}

func (b *brokers) workerUses() []*use {
	return []*use{b.storageUse("config", b.Worker.Configs), b.storageUse("offset", b.Worker.Offsets), b.storageUse("status", b.Worker.Statuses)}
}

func (b *brokers) stateTopic() string { return kafkasink.StateTopicOf(b.settings, b.Worker.Group) }

func (b *brokers) connectorUses(tableTopics []string) []*use {
	settings, offsets := b.settings, []string{b.Worker.Offsets.Name}
	state := b.storageUse("offset", config.StorageTopic{Name: b.stateTopic(), Partitions: 1, ReplicationFactor: b.Worker.Offsets.ReplicationFactor})
	state.user, state.creator = b.producer, b.admin
	uses := []*use{state}
	if own := b.Worker.Offsets; settings.OffsetsTopic != "" {
		own.Name = settings.OffsetsTopic
		uses, offsets = append(uses, b.storageUse("offset", own)), append(offsets, own.Name)
	}
	if b.producer != b.worker && b.producer.settings.SameCluster(b.worker.settings) {
		uses = append(uses, &use{names: offsets, user: b.producer})
	}
	if letters := settings.DeadLetters; letters.Topic != "" {
		uses = append(uses, &use{
			purpose: forEvents, names: []string{letters.Topic}, user: b.producer, creator: b.admin,
			spec:     kafka.TopicSpec{Partitions: 1, ReplicationFactor: letters.ReplicationFactor},
			replicas: property(ConnectorProperty, "errors.deadletterqueue.topic.replication.factor", ""),
		})
	}
	if b.signals != nil {
		uses = append(uses, &use{purpose: forSignals, names: []string{settings.Signals.Kafka.Name}, user: b.signals})
	}
	return append(uses, b.eventUses(slices.Concat(tableTopics, settings.SideTopics()))...)
}

// eventUses sorts topics by the rules that would create them.
func (b *brokers) eventUses(topics []string) (uses []*use) {
	byGroup := map[*config.TopicGroup]*use{}
	for _, topic := range distinct(topics) {
		if topic == "" || b.settings.Format.CheckRouted(topic) != nil { // one that is never written as it is named
			continue
		}
		var group *config.TopicGroup
		if len(b.settings.TopicGroups) > 0 {
			group, _ = b.settings.TopicGroups.For(topic) // a start reports an expression that backtracks too much
		}
		if byGroup[group] == nil {
			byGroup[group] = b.eventUse(group)
			uses = append(uses, byGroup[group])
		}
		byGroup[group].names = append(byGroup[group].names, topic)
	}
	return uses
}

func (b *brokers) eventUse(group *config.TopicGroup) *use {
	u := &use{
		purpose: forEvents, user: b.producer, creator: b.admin, spec: kafka.TopicSpec{Partitions: -1, ReplicationFactor: -1},
		replicas: property(BrokerProperty, "default.replication.factor", ""),
	}
	if group != nil {
		u.spec, u.rules = kafka.TopicSpec{Partitions: group.Partitions, ReplicationFactor: group.ReplicationFactor, Configs: group.Configs}, "topic.creation."+group.Name+"."
		u.replicas = property(ConnectorProperty, u.rules+"replication.factor", "")
	}
	return u
}
