package kafka

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka/login"
)

// Errors that callers branch on, with errors.Is.
var (
	// ErrFenced means that a newer epoch has replaced this producer's, or another process this group member.
	ErrFenced = errors.New("fenced by a newer owner")
	// ErrSequence means that a partition does not hold the batch before the oldest unanswered one, or ends
	// before what is to be read.
	ErrSequence = errors.New("the broker has lost records that it acknowledged")
	// ErrDenied means that an ACL is missing. The error's text names it.
	ErrDenied = errors.New("not authorized")
	// ErrUnanswered means that a commit was sent and may or may not have happened.
	ErrUnanswered = errors.New("the commit was not answered")
	// ErrNoTopic means that a topic, or a partition of it, does not exist.
	ErrNoTopic = errors.New("no such topic or partition")
	// ErrTooLarge means that a partition refused a batch for its size. A SizeError tells which.
	ErrTooLarge = errors.New("the batch is too large")
	// ErrClosed means that the client, producer or group has been shut down.
	ErrClosed = errors.New("already closed")
)

var errReleased = errors.New("the batch has been released")

// PartitionError is a producer's failure that concerns one partition.
type PartitionError struct {
	TopicPartition
	Err error
}

func (e *PartitionError) Error() string { return fmt.Sprintf("%s: %v", e.TopicPartition, e.Err) }

// Unwrap returns the cause.
func (e *PartitionError) Unwrap() error { return e.Err }

// SizeError is the refusal of a batch for its size. The producer has waited for the answers to all else that it had sent.
type SizeError struct {
	Bytes int
	Err   error
}

func (e *SizeError) Error() string { return fmt.Sprintf("a batch of %d bytes: %v", e.Bytes, e.Err) }

// Unwrap returns the cause.
func (e *SizeError) Unwrap() error { return e.Err }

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
	kafkago.InvalidTimestamp:             {nil, "check this machine's clock against the broker's"},
	kafkago.InvalidTransactionTimeout:    {nil, "raise the broker's transaction.max.timeout.ms"},
	kafkago.InvalidSessionTimeout:        {nil, "keep session.timeout.ms between the broker's group.min.session.timeout.ms and group.max.session.timeout.ms"},
	kafkago.InconsistentGroupProtocol:    {nil, "the group has members of another kind, such as Java Connect workers or consumers: stop them, or choose another group.id"},

	kafkago.TransactionalIDAuthorizationFailed: {ErrDenied, "grant the Write and Describe ACLs on the transactional id"},
}

// linkError is a failure to reach a broker or to hear from it.
type linkError struct {
	broker    string
	bootstrap bool // the address came from the user, not from the cluster
	sent      bool // the broker may have received the request
	protocol  config.Protocol
	cause     error
}

func (e *linkError) Error() string {
	if errors.Is(e.cause, login.ErrUnavailable) {
		return fmt.Sprintf("cannot log in to Kafka broker %s: %v", e.broker, e.cause)
	}
	setting := "its advertised.listeners"
	if e.bootstrap {
		setting = "bootstrap.servers"
	}
	return fmt.Sprintf("cannot reach Kafka broker %s: %v; check that it is running and that %s names a listener for security.protocol=%s",
		e.broker, e.cause, setting, cmp.Or(e.protocol, config.Plaintext))
}

// boundedError is a failure that is worth retrying only until it has been the answer for some time.
type boundedError struct {
	error
	limit time.Duration
}

func (e *boundedError) Unwrap() error { return e.error }

// topicSpread is how long a new topic may take to become known to every broker.
const topicSpread = 10 * time.Second

var (
	// errTopicUnknown is retried for as long as the topic may just be new.
	errTopicUnknown error = &boundedError{ErrNoTopic, topicSpread}
	// errLogShort is retried because a new leader's high watermark trails the old one's for a moment.
	errLogShort error = &boundedError{fmt.Errorf("the log ends here: %w, or the topic was recreated", ErrSequence), silenceLimit}
	// errOpenTransaction is retried without end.
	errOpenTransaction error = &boundedError{errors.New("an open transaction holds up the read; it ends when its producer restarts or " +
		"its timeout passes, and kafka-transactions.sh finds and aborts one that hangs"), math.MaxInt64}
)

func isLinkError(err error) bool {
	_, ok := errors.AsType[*linkError](err)
	return ok
}

func retriable(err error) bool {
	if _, bounded := errors.AsType[*boundedError](err); bounded || isLinkError(err) {
		return true
	}
	code, ok := errors.AsType[kafkago.Error](err)
	return ok && (code.Temporary() || code == kafkago.ConcurrentTransactions ||
		code == kafkago.BrokerNotAvailable || code == kafkago.ReplicaNotAvailable)
}
