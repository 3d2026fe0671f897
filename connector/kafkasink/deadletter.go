package kafkasink

import (
	"context"
	"errors"
	"fmt"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/internal/shape"
)

// loggedBytes bounds a row in the log.
const loggedBytes = 16 << 10

// A flaw is a kind of reason why a change cannot be published, in Connect's words.
type flaw struct{ stage, exception string }

var (
	unconvertible   = flaw{"VALUE_CONVERTER", "org.apache.kafka.connect.errors.DataException"}
	tooLarge        = flaw{"KAFKA_PRODUCE", "org.apache.kafka.common.errors.RecordTooLargeException"}
	untransformable = flaw{"TRANSFORMATION", "org.apache.kafka.connect.errors.DataException"}
)

// flawOf is for an encoder's error.
func flawOf(err error) flaw {
	if errors.As(err, new(*shape.StageError)) {
		return untransformable
	}
	return unconvertible
}

// omit does what the settings say about a change that cannot be published. By default, that is to stop.
func (p *preparer) omit(ctx context.Context, change *envelope.Change, kind flaw, cause error) error {
	if change.Op == envelope.OpRepair { // which loses nothing, and so is no reason to stop
		p.result.findings.Omissions = append(p.result.findings.Omissions, connector.Omission{Table: change.Table.ID, Cause: cause})
		return nil
	}
	settings := &p.sink.settings.Delivery
	omitted := connector.Omission{Cause: cause, DeadLettered: settings.DeadLetters.Topic != ""}
	if omitted.DeadLettered {
		if err := p.addDeadLetter(ctx, change, kind, cause); err != nil {
			return err
		}
	} else if kind != unconvertible || settings.Unprocessable == config.FailureStops {
		return fmt.Errorf("%w; to set such rows aside and go on, set both errors.tolerance=all and errors.deadletterqueue.topic.name", cause)
	}
	if change.Table != nil {
		omitted.Table = change.Table.ID
	}
	if settings.LogRows {
		row, err := p.sink.format.DeadLetter(change, cause, loggedBytes)
		if err != nil {
			return err
		}
		omitted.Row = string(row)
	}
	p.result.findings.Omissions = append(p.result.findings.Omissions, omitted)
	return nil
}

// addDeadLetter gives the letter no key, so that all of them share a partition, and a compacted topic cannot drop one.
func (p *preparer) addDeadLetter(ctx context.Context, change *envelope.Change, kind flaw, cause error) (err error) {
	letters := []envelope.Record{{Topic: p.sink.settings.DeadLetters.Topic, Headers: p.letterHeaders(change, kind, cause), Role: envelope.RoleDeadLetter}}
	letter := &letters[0]
	if errors.As(cause, new(*envelope.TombstoneError)) { // so that a replay does not take the whole change for dead
		letter.Role = envelope.RoleTombstone
	}
	if err := p.stage(ctx, letters); err != nil {
		return err
	}
	room := p.last.roomy - kafka.RecordSize(nil, nil, letter.Headers) - p.ids.stem - batchMargin
	if letter.Value, err = p.sink.format.DeadLetter(change, cause, room); err != nil {
		return err
	}
	if err := p.add(letters); err != nil {
		return fmt.Errorf("%w; and even without its values, its dead letter %w", cause, err)
	}
	return nil
}

func (p *preparer) letterHeaders(change *envelope.Change, kind flaw, cause error) []kafka.Header {
	var headers []kafka.Header
	add := func(key, value string) {
		if value != "" {
			headers = append(headers, kafka.Header{Key: key, Value: []byte(value)})
		}
	}
	var table, topic string
	if change.Table != nil {
		table, topic = change.Table.ID.String(), p.sink.format.Topic(change.Table.ID)
	}
	if p.sink.settings.DeadLetters.ContextHeaders {
		add("__connect.errors.topic", topic)
		add("__connect.errors.connector.name", p.sink.settings.Name)
		add("__connect.errors.task.id", "0")
		add("__connect.errors.stage", kind.stage)
		add("__connect.errors.exception.class.name", kind.exception)
		add("__connect.errors.exception.message", cause.Error())
	}
	add("__binwire.error.cause", cause.Error())
	add("__binwire.error.table", table)
	add("__binwire.error.position", change.Source.Place())
	return headers
}
