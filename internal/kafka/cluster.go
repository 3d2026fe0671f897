package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/metadata"
)

// clusterView is one broker's answer about the cluster and some of its topics.
type clusterView struct {
	id         string
	source     string           // the broker that answered
	controller string           // the broker to ask for a new topic
	brokers    map[int32]string // their advertised addresses, by id
	topics     map[string]topicView
}

type topicView struct {
	err     error    // matches ErrNoTopic if the topic does not exist
	leaders []string // by partition; empty for one that has no leader now
}

// ClusterID returns the cluster's id.
func (c *Client) ClusterID(ctx context.Context) (string, error) {
	var view *clusterView
	err := c.retry(ctx, func() (err error) {
		view, err = c.describe(ctx, nil, false)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("ask Kafka for its cluster id: %w", err)
	}
	return view.id, nil
}

// callAny makes one attempt at a request that any broker can answer, and also returns which did.
func callAny[R protocol.Message](ctx context.Context, c *Client, request protocol.Message) (R, string, error) {
	c.mu.Lock()
	contacts := c.contacts
	c.mu.Unlock()
	if len(contacts) == 0 {
		var none R
		return none, "", errors.New("no Kafka broker is named; set bootstrap.servers")
	}
	answer, err := call[R](ctx, c, contacts[0], request)
	if isLinkError(err) && ctx.Err() == nil {
		c.demote(contacts[0])
	}
	return answer, contacts[0], err
}

// demote makes a broker the last to be asked, if it is the first.
func (c *Client) demote(broker string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.contacts[0] == broker {
		c.contacts = slices.Concat(c.contacts[1:], c.contacts[:1])
	}
}

// describe makes one attempt to learn the present state of some topics, and remembers their leaders.
func (c *Client) describe(ctx context.Context, topics []string, autoCreate bool) (*clusterView, error) {
	// A nil list would ask for every topic.
	request := &metadata.Request{TopicNames: append([]string{}, topics...), AllowAutoTopicCreation: autoCreate}
	answer, source, err := callAny[*metadata.Response](ctx, c, request)
	if err != nil {
		return nil, err
	}
	if len(answer.Brokers) == 0 {
		c.demote(source) // it is starting or stopping, and its word on topics is worth nothing
		return nil, refused(source, int16(kafkago.BrokerNotAvailable), "", "")
	}
	brokers := make(map[int32]string, len(answer.Brokers))
	for _, broker := range answer.Brokers {
		brokers[broker.NodeID] = address(broker.Host, broker.Port)
	}
	view := &clusterView{id: answer.ClusterID, source: source, controller: source, brokers: brokers, topics: map[string]topicView{}}
	if controller, known := brokers[answer.ControllerID]; known {
		view.controller = controller
	}
	for _, topic := range answer.Topics {
		view.topics[topic.Name] = newTopicView(source, topic, brokers)
	}
	c.remember(view, slices.Collect(maps.Values(brokers)))
	return view, nil
}

func newTopicView(source string, topic metadata.ResponseTopic, brokers map[int32]string) topicView {
	if kafkago.Error(topic.ErrorCode) == kafkago.UnknownTopicOrPartition {
		return topicView{err: errTopicUnknown}
	}
	view := topicView{
		err:     refused(source, topic.ErrorCode, "", aclDescribe),
		leaders: make([]string, len(topic.Partitions)),
	}
	for _, partition := range topic.Partitions {
		if i := int(partition.PartitionIndex); i >= 0 && i < len(view.leaders) {
			view.leaders[i] = brokers[partition.LeaderID]
		}
	}
	return view
}

func (c *Client) remember(view *clusterView, brokers []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	contacts := []string{c.contacts[0]}
	for _, broker := range slices.Concat(brokers, c.bootstrap) {
		if !slices.Contains(contacts, broker) {
			contacts = append(contacts, broker)
		}
	}
	c.contacts = contacts
	for name, topic := range view.topics {
		for i, leader := range topic.leaders {
			c.leaders[TopicPartition{name, int32(i)}] = leader
		}
	}
}

// leader returns the address of a partition's leader, or the reason why it has none.
func (v *clusterView) leader(tp TopicPartition) (string, error) {
	topic := v.topics[tp.Topic]
	switch {
	case topic.err != nil:
		return "", topic.err
	case tp.Partition < 0 || int(tp.Partition) >= len(topic.leaders):
		return "", errTopicUnknown
	case topic.leaders[tp.Partition] == "":
		return "", refused(v.source, int16(kafkago.LeaderNotAvailable), "", "")
	}
	return topic.leaders[tp.Partition], nil
}

// route is where a partition's requests go, or else why they cannot.
type route struct {
	leader string
	err    error
}

// routes returns a route for each partition, in order. It makes one attempt to learn those that it does not know.
func (c *Client) routes(ctx context.Context, partitions []TopicPartition) []route {
	routes := make([]route, len(partitions))
	unknown := map[string]struct{}{}
	c.mu.Lock()
	for i, tp := range partitions {
		if routes[i].leader = c.leaders[tp]; routes[i].leader == "" {
			unknown[tp.Topic] = struct{}{}
		}
	}
	c.mu.Unlock()
	if len(unknown) == 0 {
		return routes
	}
	view, err := c.describe(ctx, slices.Collect(maps.Keys(unknown)), false)
	for i, tp := range partitions {
		switch {
		case routes[i].leader != "":
		case err != nil:
			routes[i].err = err
		default:
			routes[i].leader, routes[i].err = view.leader(tp)
		}
	}
	return routes
}

// forgetLeader makes the next request for a partition ask where it is.
func (c *Client) forgetLeader(tp TopicPartition) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.leaders, tp)
}

func address(host string, port int32) string { return net.JoinHostPort(host, strconv.Itoa(int(port))) }

// byTopic groups partition numbers under their topics, as requests list them.
func byTopic(partitions []TopicPartition) map[string][]int32 {
	topics := map[string][]int32{}
	for _, tp := range partitions {
		topics[tp.Topic] = append(topics[tp.Topic], tp.Partition)
	}
	return topics
}
