package kafka

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/createtopics"
	"github.com/segmentio/kafka-go/protocol/describeconfigs"
	"github.com/segmentio/kafka-go/protocol/endtxn"
	"github.com/segmentio/kafka-go/protocol/heartbeat"
	"github.com/segmentio/kafka-go/protocol/metadata"
)

// The questions in this file are asked once, and change nothing in the cluster. None looks for a coordinator, since
// that would create the coordinators' topics: any broker checks the ACL before it says that it is not the one.

// TopicAccess is what a client finds of a topic, and may do with it.
type TopicAccess struct {
	// Exists is false, too, for a topic that may not be described.
	Exists, Read, Write bool
	// Topic is set if it exists.
	Topic
}

// Access asks the cluster's authorizer about some topics, which need not exist.
func (c *Client) Access(ctx context.Context, names []string) (map[string]TopicAccess, error) {
	const atOnce = 1000
	access := make(map[string]TopicAccess, len(names))
	for some := range slices.Chunk(names, atOnce) {
		answer, source, err := callAny[*metadata.Response](ctx, c, &metadata.Request{TopicNames: some, IncludeTopicAuthorizedOperations: true})
		if err != nil {
			return nil, err
		}
		existing := topicOpening{client: c, opened: map[string]Topic{}}
		for _, topic := range answer.Topics {
			allows := func(operation kafkago.ACLOperationType) bool {
				return topic.TopicAuthorizedOperations&(1<<operation) != 0
			}
			access[topic.Name] = TopicAccess{Exists: len(topic.Partitions) > 0, Read: allows(kafkago.ACLOperationTypeRead), Write: allows(kafkago.ACLOperationTypeWrite)}
			if len(topic.Partitions) > 0 {
				existing.names, existing.opened[topic.Name] = append(existing.names, topic.Name), assumedTopic(int32(len(topic.Partitions)))
			}
		}
		if len(existing.names) == 0 {
			continue
		}
		if err := existing.readSettings(ctx, source); err != nil {
			return nil, err
		}
		for name, topic := range existing.opened {
			found := access[name]
			found.Topic = topic
			access[name] = found
		}
	}
	return access, nil
}

// Creation is what would come of creating a topic.
type Creation struct {
	// Err matches ErrDenied, ErrReplicas or neither.
	Err error
	// MaxBatchBytes is 0 unless the broker tells.
	MaxBatchBytes int
}

// RehearseCreation has the controller validate the creation of some topics, whose names take the place of the one in spec.
func (c *Client) RehearseCreation(ctx context.Context, spec TopicSpec, names []string) (map[string]Creation, error) {
	view, err := c.describe(ctx, nil, false)
	if err != nil {
		return nil, err
	}
	spec = spec.among(len(view.brokers))
	spec.ReplicationFactor = min(spec.ReplicationFactor, math.MaxInt16)
	outcomes := make(map[string]Creation, len(names))
	for some := range slices.Chunk(names, spec.atOnce()) {
		request := spec.request(some, spec.Configs)
		request.ValidateOnly = true
		answer, err := call[*createtopics.Response](ctx, c, view.controller, request)
		if err != nil {
			return nil, err
		}
		for _, result := range answer.Topics {
			var outcome Creation
			if kafkago.Error(result.ErrorCode) != kafkago.TopicAlreadyExists {
				outcome.Err = refused(view.controller, result.ErrorCode, result.ErrorMessage, aclCreate)
			}
			if retriable(outcome.Err) {
				return nil, outcome.Err
			}
			for _, setting := range result.Configs {
				if setting.Name == sizeSetting {
					outcome.MaxBatchBytes, _ = strconv.Atoi(setting.Value) // 0 is for one that is not told
				}
			}
			outcomes[result.Name] = outcome
		}
	}
	return outcomes, nil
}

// MayJoin reports whether the client has Read on a group, by the heartbeat of a member that the group cannot have.
func (c *Client) MayJoin(ctx context.Context, group string) (bool, error) {
	view, err := c.describe(ctx, nil, false)
	if err != nil {
		return false, err
	}
	return authorized(c.tell(ctx, view.source, &heartbeat.Request{GroupID: group, GenerationID: -1, MemberID: "binwire-doctor"}))
}

// MayTransact reports whether the client has Write on a transactional id, by a request for a producer that cannot exist.
func (c *Client) MayTransact(ctx context.Context, id string) (bool, error) {
	answer, source, err := callAny[*endtxn.Response](ctx, c, &endtxn.Request{TransactionalID: id, ProducerID: math.MaxInt64})
	if err != nil {
		return false, err
	}
	return authorized(refused(source, answer.ErrorCode, "", aclWrite))
}

// authorized takes any other refusal for proof that the ACL was passed.
func authorized(err error) (bool, error) {
	if _, answered := errors.AsType[*refusal](err); answered {
		return !errors.Is(err, ErrDenied), nil
	}
	return err == nil, err
}

// BrokerSettings reads some of a broker's properties. That takes DescribeConfigs on the cluster, or the error is [ErrDenied].
func (c *Client) BrokerSettings(ctx context.Context, broker Contact, names ...string) (map[string]string, error) {
	const brokerResource = 4
	answer, err := call[*describeconfigs.Response](ctx, c, broker.Address, &describeconfigs.Request{Resources: []describeconfigs.RequestResource{
		{ResourceType: brokerResource, ResourceName: strconv.Itoa(int(broker.ID)), ConfigNames: names},
	}})
	if err != nil {
		return nil, err
	}
	settings := map[string]string{}
	for _, resource := range answer.Resources {
		if err := refused(broker.Address, resource.ErrorCode, resource.ErrorMessage, aclDescribeConfigs); err != nil {
			return nil, err
		}
		for _, entry := range resource.ConfigEntries {
			settings[entry.ConfigName] = entry.ConfigValue
		}
	}
	return settings, nil
}
