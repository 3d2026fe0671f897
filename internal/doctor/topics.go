package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/binwire/binwire/internal/kafka"
)

// batchMargin is more than what a batch adds to the size of its one record.
const batchMargin = 1024

func (b *brokers) checkTopics(uses []*use) {
	for _, u := range uses {
		b.checkCreation(u)
		switch {
		case len(u.where(func(name string) bool { return u.access[name].Assumed })) > 0:
			b.topics.skip("the settings of topics on which DescribeConfigs is denied")
		case len(u.where(func(name string) bool { return errors.Is(u.creations[name].Err, kafka.ErrDenied) })) > 0:
			b.topics.skip("the topics that may not be created")
		}
		if u.purpose == forStorage && u.creator != nil {
			b.checkCompaction(u)
		} else if u.purpose == forEvents {
			b.checkSize(u)
		}
	}
	if b.producer != nil {
		b.topics.note("a record may have %d bytes (max.request.size)", b.settings.MaxRecordBytes)
	}
}

func (b *brokers) checkCreation(u *use) {
	if short := u.where(func(name string) bool { return errors.Is(u.creations[name].Err, kafka.ErrReplicas) }); len(short) > 0 {
		step, advice := u.replicas, "Add brokers, or ask for fewer replicas:"
		if step.Kind == BrokerProperty {
			advice = "Add brokers, or lower their default and restart them:"
		}
		b.topics.find(Finding{
			ID: KafkaReplication, Level: Fault, Property: step.Key, Subjects: short,
			Message: fmt.Sprintf("Topics cannot be created with more replicas than the cluster's %s.", count(len(u.creator.advertised), "broker")),
			Fix:     fix(advice, property(step.Kind, step.Key, strconv.Itoa(len(u.creator.advertised)))),
		})
	}
	refused := u.where(func(name string) bool {
		err := u.creations[name].Err
		return err != nil && !errors.Is(err, kafka.ErrReplicas) && !errors.Is(err, kafka.ErrDenied)
	})
	if len(refused) == 0 {
		return
	}
	finding := Finding{ID: KafkaCreation, Level: Fault, Subjects: refused, Message: "Kafka would refuse to create topics. " + sentence(u.creations[refused[0]].Err.Error())}
	if finding.Fix = fix("Correct the names or settings with which they are created, or create them beforehand."); u.rules != "" {
		finding.Fix.Advice = "Correct " + u.rules + "*, or create the topics beforehand."
	}
	b.topics.find(finding)
}

func (c *client) alterTopic(name, setting string) Step {
	return Step{Kind: Shell, Text: c.command("kafka-configs.sh") + " --alter --entity-type topics" + flag("entity-name", name) + flag("add-config", setting)}
}

func (b *brokers) checkCompaction(u *use) {
	for _, name := range u.where(func(name string) bool { return u.access[name].Exists && !u.access[name].Compacted }) {
		b.topics.find(Finding{
			ID: KafkaCompaction, Level: Fault, Subjects: []string{name},
			Message: "A topic that holds state is not compacted, so Kafka would delete records that are still needed.",
			Fix:     fix("Compact it:", u.user.alterTopic(name, "cleanup.policy=compact")),
		})
	}
}

// checkSize finds the topics that take less than the connector may send.
func (b *brokers) checkSize(u *use) {
	wanted := b.settings.MaxRecordBytes
	limit := func(name string) int {
		if access := u.access[name]; access.Exists && !access.Assumed {
			return access.MaxBatchBytes
		}
		return u.creations[name].MaxBatchBytes
	}
	small := u.where(func(name string) bool { return limit(name) > 0 && limit(name) < wanted })
	if len(small) == 0 {
		return
	}
	size := strconv.Itoa(min(wanted, 1<<31-1-batchMargin) + batchMargin)
	var steps []Step
	if slices.ContainsFunc(small, func(name string) bool { return !u.access[name].Exists }) {
		steps = append(steps, u.raiseDefaultSize(size))
	}
	for _, name := range small {
		if u.access[name].Exists && len(steps) < maxSubjects {
			steps = append(steps, u.user.alterTopic(name, "max.message.bytes="+size))
		}
	}
	b.topics.find(Finding{
		ID: KafkaSize, Level: Warning, Property: "producer.override.max.request.size",
		Subjects: mapped(small, func(name string) string { return fmt.Sprintf("%s (%d bytes)", name, limit(name)) }),
		Message:  fmt.Sprintf("The connector may send records of %d bytes, and some of its topics take less. A row that is too large for its topic stops it.", wanted),
		Fix:      fix("Raise their limit:", steps...),
	})
}

func (u *use) raiseDefaultSize(size string) Step {
	if u.rules != "" {
		return property(ConnectorProperty, u.rules+"max.message.bytes", size)
	}
	return Step{Kind: Shell, Text: u.user.command("kafka-configs.sh") + " --alter --entity-type brokers --entity-default" + flag("add-config", "message.max.bytes="+size)}
}

// checkCoordinators finds a small cluster that cannot create its own topics, and would have the worker wait for ever.
func (b *brokers) checkCoordinators(ctx context.Context) {
	b.checkCoordinator(ctx, b.worker, "__consumer_offsets", "groups", "offsets.topic.replication.factor")
	if b.producer != nil && b.Worker.ExactlyOnce {
		b.checkCoordinator(ctx, b.producer, "__transaction_state", "transactions", "transaction.state.log.replication.factor", "transaction.state.log.min.isr")
	}
}

func (b *brokers) checkCoordinator(ctx context.Context, c *client, topic, service string, keys ...string) {
	const defaultReplicas = 3
	var steps []Step
	b.ask(c, func() error {
		access, err := c.Access(ctx, []string{topic})
		if err != nil || access[topic].Exists {
			return err
		}
		settings, err := c.BrokerSettings(ctx, c.advertised[slices.IndexFunc(c.advertised, answered)], keys...)
		if errors.Is(err, kafka.ErrDenied) {
			if len(c.advertised) < defaultReplicas {
				b.topics.skip("the brokers' %s, which takes DescribeConfigs on the cluster", keys[0])
			}
			return nil
		}
		for _, key := range keys {
			if wanted, _ := strconv.Atoi(settings[key]); wanted > len(c.advertised) {
				steps = append(steps, property(BrokerProperty, key, strconv.Itoa(len(c.advertised))))
			}
		}
		return err
	})
	if len(steps) > 0 {
		b.topics.find(Finding{
			ID: KafkaCoordinator, Level: Fault, Subjects: []string{topic},
			Message: fmt.Sprintf("The cluster cannot coordinate %s, since its own topic is to have more replicas than its %s.", service, count(len(c.advertised), "broker")),
			Fix:     fix("Add brokers, or change their properties and restart them:", steps...),
		})
	}
}
