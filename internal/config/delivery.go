package config

import (
	"errors"
	"math"
	"strings"
	"time"
)

// Delivery holds what is done about failures.
type Delivery struct {
	// StateTopic is empty unless the user has named it.
	StateTopic string
	// WarnOnStatements is statement.events.handling.mode=warn.
	WarnOnStatements bool
	// MaxRetries is errors.max.retries; -1 means no limit.
	MaxRetries int
	// MaxRetryWait is retriable.restart.connector.wait.ms: the longest pause between attempts.
	MaxRetryWait time.Duration
	// MaxRecordBytes is the producer's max.request.size.
	MaxRecordBytes int
	// Unprocessable is event.processing.failure.handling.mode: what a row that cannot be converted does, without dead letters.
	Unprocessable FailureMode
	DeadLetters   DeadLetters
	// LogFailures is errors.log.enable, and LogRows errors.log.include.messages.
	LogFailures, LogRows bool
}

// DeadLetters says where the changes go that cannot be published.
type DeadLetters struct {
	// Topic is empty unless errors.tolerance is all.
	Topic string
	// ReplicationFactor is read like a StorageTopic's.
	ReplicationFactor int
	// ContextHeaders asks for Connect's __connect.errors headers.
	ContextHeaders bool
}

const deadLetterKey = "errors.deadletterqueue.topic.name"

func intolerant(given map[string]string) bool {
	return !isSetTo(given, "errors.tolerance", "all")
}

func noDeadLetters(given map[string]string) bool {
	return intolerant(given) || !isSet(given, deadLetterKey)
}

var deliveryRows = table[connectorDraft]{
	honour("event.converting.failure.handling.mode", "fail", "whether a value such as February 31 stops the connector, or is published as null, its column's default or the epoch; Debezium's default is warn",
		failureMode(func(c *connectorDraft) *FailureMode { return &c.Format.Types.Unconvertible })),
	honour("statement.events.handling.mode", "fail", "whether statement-format DML on a captured table stops the connector, or is dropped, as in Debezium",
		toggle(func(c *connectorDraft) *bool { return &c.WarnOnStatements }, "warn", "fail")),
	honour("event.processing.failure.handling.mode", "fail", "warn and skip pass over a row that cannot be converted, and mark its table as diverged; with a dead-letter topic, the row goes there instead",
		failureMode(func(c *connectorDraft) *FailureMode { return &c.Unprocessable })),
	honour("errors.tolerance", "none", "all sends a row that cannot be converted, or is too large, to the dead-letter topic; with no such topic, the row still stops the connector",
		checkOneOf[connectorDraft]("none", "all")),
	honour(deadLetterKey, "", "the dead-letter topic",
		into(func(c *connectorDraft) *string { return &c.DeadLetters.Topic }, topicName)).mootIf(intolerant),
	honour("errors.deadletterqueue.topic.replication.factor", "", "its replicas, if it has to be created; unset, 3 or the number of brokers if that is fewer",
		into(func(c *connectorDraft) *int { return &c.DeadLetters.ReplicationFactor }, brokerCount)).mootIf(noDeadLetters),
	honour("errors.deadletterqueue.context.headers.enable", "false", "whether a dead letter has Connect's __connect.errors headers beside binwire's own",
		boolean(func(c *connectorDraft) *bool { return &c.DeadLetters.ContextHeaders })).mootIf(noDeadLetters),
	honour("errors.log.enable", "false", "whether every row that is passed over is logged, and not only each table's first",
		boolean(func(c *connectorDraft) *bool { return &c.LogFailures })),
	honour("errors.log.include.messages", "false", "whether those log lines hold the row, less its masked and excluded columns",
		boolean(func(c *connectorDraft) *bool { return &c.LogRows })),
	ignore[connectorDraft]("a row that cannot be converted fails the same way each time, and Kafka's passing failures are always retried", "errors.retry.*"),
	honour("errors.max.retries", "-1", "how often a failure that recurs at one place is retried; -1 is no limit",
		into(func(c *connectorDraft) *int { return &c.MaxRetries }, between(-1, math.MaxInt32))),
	honour("retriable.restart.connector.wait.ms", "10000", "the longest pause between two attempts",
		into(func(c *connectorDraft) *time.Duration { return &c.MaxRetryWait }, milliseconds(1))),
	honour("exactly.once.support", "requested", "with required, the connector is refused unless the worker has exactly.once.source.support=enabled",
		parser[connectorDraft]{[]string{"requested", "required"}, (*connectorDraft).checkExactlyOnce}),
	honour("offsets.storage.topic", "", "an offsets topic of the connector's own, which is read before the worker's; both are written",
		parser[connectorDraft]{set: (*connectorDraft).checkOffsetsTopic}),
}

func (c *connectorDraft) checkExactlyOnce(value string) error {
	var required bool
	if err := toggle(func(*connectorDraft) *bool { return &required }, "required", "requested").set(c, value); err != nil {
		return err
	}
	if required && !c.worker.ExactlyOnce {
		return errors.New("this worker does not use Kafka transactions; set exactly.once.source.support=enabled in its properties, or use requested")
	}
	return nil
}

func (c *connectorDraft) checkOffsetsTopic(value string) (err error) {
	if c.OffsetsTopic, err = topicName(strings.TrimSpace(value)); c.OffsetsTopic == c.worker.Offsets.Name {
		c.OffsetsTopic = ""
	}
	return err
}
