package kafka

import (
	"cmp"
	"errors"
	"fmt"
	"math"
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
	// ErrReplicas means that a topic is to have more replicas than there are brokers.
	ErrReplicas = errors.New("too few brokers")
	// ErrClosed means that the client, producer or group has been shut down.
	ErrClosed = errors.New("already closed")
)

var (
	errReleased = errors.New("the batch has been released")
	// errThrottled is retried without end.
	errThrottled = errors.New("a quota holds up the read; raise consumer_byte_rate for this user or client id")
)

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

func (e linkError) because(cause error, sent bool) error {
	e.cause, e.sent = cause, sent
	return &e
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
	if _, bounded := errors.AsType[*boundedError](err); bounded || isLinkError(err) || errors.Is(err, errThrottled) {
		return true
	}
	code, ok := errors.AsType[kafkago.Error](err)
	return ok && (code.Temporary() || code == kafkago.ConcurrentTransactions ||
		code == kafkago.BrokerNotAvailable || code == kafkago.ReplicaNotAvailable)
}
