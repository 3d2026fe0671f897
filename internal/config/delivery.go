package config

import (
	"errors"
	"math"
	"strings"
	"time"
)

// Delivery holds what is done about failures.
type Delivery struct {
	// WarnOnStatements is statement.events.handling.mode=warn.
	WarnOnStatements bool
	// MaxRetries is errors.max.retries; -1 means no limit.
	MaxRetries int
	// MaxRetryWait is retriable.restart.connector.wait.ms: the longest pause between attempts.
	MaxRetryWait time.Duration
	// MaxRecordBytes is the producer's max.request.size.
	MaxRecordBytes int
}

var deliveryRows = table[connectorDraft]{
	honour("event.converting.failure.handling.mode", "fail", "what a value such as February 31 does; Debezium's default is warn",
		choice(func(c *connectorDraft) *FailureMode { return &c.Format.Types.Unconvertible }, FailureStops, FailureWarns, FailureSkips)),
	honour("statement.events.handling.mode", "fail", "what statement-format DML on a captured table does; warn drops it, as Debezium does",
		toggle(func(c *connectorDraft) *bool { return &c.WarnOnStatements }, "warn", "fail")),
	honour("errors.max.retries", "-1", "how often a lost connection is retried; -1 has no limit",
		into(func(c *connectorDraft) *int { return &c.MaxRetries }, between(-1, math.MaxInt32))),
	honour("retriable.restart.connector.wait.ms", "10000", "the longest pause between two attempts",
		into(func(c *connectorDraft) *time.Duration { return &c.MaxRetryWait }, milliseconds(1))),
	honour("exactly.once.support", "requested", "required refuses a worker without exactly.once.source.support=enabled",
		parser[connectorDraft]{[]string{"requested", "required"}, (*connectorDraft).checkExactlyOnce}),
	honour("offsets.storage.topic", "", "only the worker's offset.storage.topic",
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

func (c *connectorDraft) checkOffsetsTopic(value string) error {
	if strings.TrimSpace(value) != c.worker.Offsets.Name {
		return errors.New("binwire does not support a connector's own offsets topic yet; remove the property")
	}
	return nil
}
