package kafka

import (
	"fmt"
	"strings"

	kafkago "github.com/segmentio/kafka-go"
)

// The operations that an ACL can allow on a topic.
const (
	aclCreate          = "Create"
	aclDescribe        = "Describe"
	aclDescribeConfigs = "DescribeConfigs"
	aclRead            = "Read"
	aclWrite           = "Write"
)

// refusal is an error code in a broker's answer.
type refusal struct {
	broker   string
	code     kafkago.Error
	message  string // the broker's own words, if any
	topicACL string // what the request needs on its topic, if it has one
}

// refused returns a broker's error code as an error, and nil for success.
func refused(broker string, code int16, message, topicACL string) error {
	if code == 0 {
		return nil
	}
	return &refusal{broker: broker, code: kafkago.Error(code), message: message, topicACL: topicACL}
}

func (r *refusal) Error() string {
	text := fmt.Sprintf("Kafka broker %s answered with error %d", r.broker, int(r.code))
	if title := r.code.Title(); title != "" {
		text += " (" + title + ")"
	}
	if r.message != "" {
		text += ": " + strings.TrimSuffix(r.message, ".")
	}
	if advice := meanings[r.code].advice; advice != "" {
		text += "; " + advice
	}
	if r.code == kafkago.TopicAuthorizationFailed {
		text += "; grant the " + r.topicACL + " ACL on the topic"
		if r.topicACL == aclCreate {
			text += ", or create the topic beforehand"
		}
	}
	return text
}

func (r *refusal) Unwrap() error { return r.code }

func (r *refusal) Is(target error) bool { return target == meanings[r.code].sentinel }

const (
	fencedAdvice   = "another producer has taken over, or a transaction outlasted its timeout"
	sequenceAdvice = "the partition has lost records that it acknowledged: " +
		"check unclean.leader.election.enable and whether the topic was recreated"
	replicasAdvice = "bring the topic's replicas back, or lower its min.insync.replicas"
)

// meanings holds, for the codes that have either, the sentinel and the way on.
var meanings = map[kafkago.Error]struct {
	sentinel error
	advice   string
}{
	kafkago.InvalidProducerEpoch:         {ErrFenced, fencedAdvice},
	kafkago.ProducerFenced:               {ErrFenced, fencedAdvice},
	kafkago.InvalidTransactionState:      {ErrFenced, "the broker has ended the transaction"},
	kafkago.InvalidProducerIDMapping:     {ErrFenced, "the transactional id has expired or has a new producer"},
	kafkago.FencedInstanceID:             {ErrFenced, "another process has joined under this instance id: stop it, or give each worker its own advertised address"},
	kafkago.OutOfOrderSequenceNumber:     {ErrSequence, sequenceAdvice},
	kafkago.UnknownProducerId:            {ErrSequence, sequenceAdvice},
	kafkago.UnknownTopicOrPartition:      {ErrNoTopic, ""},
	kafkago.TopicAuthorizationFailed:     {ErrDenied, ""},
	kafkago.GroupAuthorizationFailed:     {ErrDenied, "grant the Read ACL on the group"},
	kafkago.ClusterAuthorizationFailed:   {ErrDenied, "grant the IdempotentWrite ACL on the cluster"},
	kafkago.SASLAuthenticationFailed:     {nil, "check the credentials in sasl.jaas.config"},
	kafkago.UnsupportedSASLMechanism:     {nil, "set sasl.mechanism to one that it offers"},
	kafkago.IllegalSASLState:             {nil, "check that the listener's protocol is the one in security.protocol"},
	kafkago.InvalidTopic:                 {nil, "a topic's name has 1 to 249 letters, digits, dots, underscores and hyphens"},
	kafkago.MessageSizeTooLarge:          {ErrTooLarge, "raise the topic's max.message.bytes"},
	kafkago.RecordListTooLarge:           {ErrTooLarge, "raise the topic's segment.bytes"},
	kafkago.NotEnoughReplicas:            {nil, replicasAdvice},
	kafkago.NotEnoughReplicasAfterAppend: {nil, replicasAdvice},
	kafkago.LeaderNotAvailable:           {nil, "check that the brokers which hold the topic are running"},
	kafkago.InvalidReplicationFactor:     {ErrReplicas, "lower the replication factor or add brokers"},
	kafkago.InvalidRecord:                {nil, "if the record has no key, take compact out of the topic's cleanup.policy"},
	kafkago.InvalidTimestamp:             {nil, "check this machine's clock against the broker's"},
	kafkago.InvalidTransactionTimeout:    {nil, "raise the broker's transaction.max.timeout.ms"},
	kafkago.InvalidSessionTimeout:        {nil, "keep session.timeout.ms between the broker's group.min.session.timeout.ms and group.max.session.timeout.ms"},
	kafkago.InconsistentGroupProtocol:    {nil, "the group has members of another kind, such as Java Connect workers or consumers: stop them, or choose another group.id"},

	kafkago.TransactionalIDAuthorizationFailed: {ErrDenied, "grant the Write and Describe ACLs on the transactional id"},
}
