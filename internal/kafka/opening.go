package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/createtopics"
	"github.com/segmentio/kafka-go/protocol/describeconfigs"
)

// topicOpening is what one attempt to get some topics ready hands to the next.
type topicOpening struct {
	client *Client
	names  []string
	// spec serves all the names, in place of its own.
	spec       TopicSpec
	autoCreate bool
	opened     map[string]Topic

	missingSince time.Time
	created      bool
}

func (c *Client) openTopics(ctx context.Context, o topicOpening) error {
	for _, name := range o.names {
		// The protocol's fields are narrower than these values, and would wrap round.
		if len(name) > maxTopicName || o.spec.Partitions > math.MaxInt32 || o.spec.ReplicationFactor > math.MaxInt16 {
			return fmt.Errorf("topic %.300q: Kafka allows at most %d characters in a name, %d partitions and %d replicas",
				name, maxTopicName, math.MaxInt32, math.MaxInt16)
		}
	}
	o.client = c
	return c.retry(ctx, func() error { return o.attempt(ctx) })
}

func aboutTopic(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("topic %q: %w", name, err)
}

func (o *topicOpening) attempt(ctx context.Context) error {
	view, err := o.client.describe(ctx, o.names, o.autoCreate)
	if err != nil {
		return aboutTopic(o.names[0], err)
	}
	// A broker that may not create a topic for us answers as if we might not even describe it.
	if o.autoCreate && slices.ContainsFunc(o.names, func(name string) bool { return errors.Is(view.topics[name].err, ErrDenied) }) {
		o.autoCreate = false
		return o.attempt(ctx)
	}
	missing := slices.DeleteFunc(slices.Clone(o.names), func(name string) bool { return !errors.Is(view.topics[name].err, ErrNoTopic) })
	if len(missing) > 0 && o.mustCreate() {
		o.spec = o.spec.among(len(view.brokers))
		if err := o.create(ctx, view.controller, missing); err != nil {
			return err
		}
	}
	for _, name := range o.names {
		partitions := int32(len(view.topics[name].leaders))
		for i := range max(partitions, 1) {
			if _, err := view.leader(TopicPartition{name, i}); err != nil {
				return aboutTopic(name, err)
			}
		}
		o.opened[name] = assumedTopic(partitions)
	}
	return o.readSettings(ctx, view.source)
}

// mustCreate is asked each time that a topic turns out to be missing.
func (o *topicOpening) mustCreate() bool {
	if o.missingSince.IsZero() {
		o.missingSince = time.Now()
	}
	leftToBroker := o.autoCreate && !o.client.createsNothing.Load() && time.Since(o.missingSince) < autoCreationWait
	return !o.created && !leftToBroker
}

func (o *topicOpening) create(ctx context.Context, controller string, names []string) error {
	creator := o.client
	if admin := o.client.admin; admin != nil {
		view, err := admin.describe(ctx, nil, false)
		if err != nil {
			return fmt.Errorf("create topics as the admin client: %w", err)
		}
		creator, controller = admin, view.controller
	}
	wished := map[string]string{}
	maps.Copy(wished, o.spec.Wishes)
	maps.Copy(wished, o.spec.Configs)
	err := o.createWith(ctx, creator, controller, names, wished)
	if len(o.spec.Wishes) > 0 && err != nil && !retriable(err) {
		err = o.createWith(ctx, creator, controller, names, o.spec.Configs)
	}
	o.created = err == nil
	return err
}

func (o *topicOpening) createWith(ctx context.Context, creator *Client, broker string, names []string, configs map[string]string) error {
	answer, err := call[*createtopics.Response](ctx, creator, broker, o.spec.request(names, configs))
	if err != nil {
		return aboutTopic(names[0], fmt.Errorf("create it: %w", err))
	}
	for _, result := range answer.Topics {
		switch err := refused(broker, result.ErrorCode, result.ErrorMessage, aclCreate); {
		case err != nil && !errors.Is(err, kafkago.TopicAlreadyExists):
			return aboutTopic(result.Name, fmt.Errorf("create it: %w", err))
		case err == nil && o.autoCreate:
			o.client.createsNothing.Store(true)
		}
	}
	return nil
}

const sizeSetting, cleanupSetting, compressionSetting = "max.message.bytes", "cleanup.policy", "compression.type"

func (o *topicOpening) readSettings(ctx context.Context, broker string) error {
	request := &describeconfigs.Request{}
	for _, name := range o.names {
		request.Resources = append(request.Resources, describeconfigs.RequestResource{
			ResourceType: int8(kafkago.ResourceTypeTopic), ResourceName: name, ConfigNames: []string{sizeSetting, cleanupSetting, compressionSetting},
		})
	}
	answer, err := call[*describeconfigs.Response](ctx, o.client, broker, request)
	if err != nil {
		return aboutTopic(o.names[0], err)
	}
	for _, resource := range answer.Resources {
		topic := o.opened[resource.ResourceName]
		if err := topic.takeSettings(broker, resource); err != nil {
			return aboutTopic(resource.ResourceName, err)
		}
		o.opened[resource.ResourceName] = topic
	}
	return nil
}

func (t *Topic) takeSettings(broker string, resource describeconfigs.ResponseResource) error {
	err := refused(broker, resource.ErrorCode, resource.ErrorMessage, aclDescribeConfigs)
	if t.Assumed = errors.Is(err, ErrDenied); err != nil && !t.Assumed {
		return err
	}
	for _, entry := range resource.ConfigEntries {
		switch entry.ConfigName {
		case sizeSetting:
			if t.MaxBatchBytes, err = strconv.Atoi(entry.ConfigValue); err != nil {
				return fmt.Errorf("read its %s: %w", sizeSetting, err)
			}
		case cleanupSetting:
			t.Compacted = strings.TrimSpace(entry.ConfigValue) == "compact"
		case compressionSetting:
			t.Verbatim = entry.ConfigValue == "producer" || entry.ConfigValue == "lz4"
		}
	}
	return nil
}
