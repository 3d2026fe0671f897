package connector

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// inbox is nil while a checkpoint would be put off, or would split a transaction.
func (s *sequencer) inbox() <-chan pendingSignal {
	if s.assembler.midTransaction() || s.pipe.delivery.Cadence().Replaying {
		return nil
	}
	return s.connector.signals
}

// answer fails only for what ends the session.
func (n *snapshots) answer(pending pendingSignal) error {
	if pending.ctx.Err() != nil {
		return nil
	}
	if pending.hold != nil {
		return n.standStill(pending)
	}
	refusal, err := n.obey(pending.Signal)
	if err == nil && refusal == nil {
		err = n.seq.settle()
	}
	pending.answer <- cmp.Or(err, refusal)
	return err
}

// obey reports a bad signal, and passes over it.
func (n *snapshots) obey(signal Signal) (refusal, err error) {
	if err := n.seq.flush(); err != nil { // the rows before it are judged by the frontiers of their time
		return nil, err
	}
	if cause := n.act(signal); cause != nil {
		return n.seq.connector.refuseSignal(signal.ID, cause), nil
	}
	n.seq.hurry()
	n.report()
	return nil, n.followJobs()
}

// signalData is what any type of signal may hold.
type signalData struct {
	// id is the signal's own.
	id         string
	Tables     []string `json:"data-collections"`
	Type       string   `json:"type"`
	Conditions []struct {
		Table  string `json:"data-collection"`
		Filter string `json:"filter"`
	} `json:"additional-conditions"`
	// Condition is the older form, which holds for every table.
	Condition    string `json:"additional-condition"`
	SurrogateKey string `json:"surrogate-key"`
	Message      string `json:"message"`
}

func (n *snapshots) act(signal Signal) error {
	action, data := actionOf(signal.Type), signalData{id: signal.ID}
	switch {
	case action == nil:
		return fmt.Errorf("its type %.100q is none of execute-snapshot, stop-snapshot, pause-snapshot, resume-snapshot and log", signal.Type)
	case len(signal.ID) > maxSignalID:
		return fmt.Errorf("its id has over %d bytes; choose a shorter one", maxSignalID)
	case len(signal.Data) > MaxSignalBytes:
		return errHuge
	}
	if text := bytes.TrimSpace(signal.Data); len(text) > 0 {
		if err := json.Unmarshal(text, &data); err != nil {
			return misshapen(err)
		}
	}
	return action(n, &data)
}

func misshapen(err error) error {
	const example = `write it as {"data-collections":["db.table"],"additional-conditions":[{"data-collection":"db.table","filter":"id>5"}]}`
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("its %s cannot be a JSON %s; %s", cmp.Or(wrong.Field, "data"), wrong.Value, example)
	}
	return fmt.Errorf("its data is not JSON: %w; %s", err, example)
}

// actionOf is nil for a type that Debezium does not have. An action that fails has changed nothing.
func actionOf(signalType string) func(*snapshots, *signalData) error {
	switch strings.TrimSpace(signalType) {
	case "execute-snapshot":
		return (*snapshots).execute
	case "stop-snapshot":
		return (*snapshots).stopTables
	case "pause-snapshot":
		return (*snapshots).pause
	case "resume-snapshot":
		return (*snapshots).resume
	case "log":
		return (*snapshots).logMessage
	case "snapshot-window-open", "snapshot-window-close": // Debezium's own watermarks
		return func(*snapshots, *signalData) error { return nil }
	case "set-binlog-position":
		return func(*snapshots, *signalData) error {
			return errors.New("a signal cannot move the position; stop the connector and PATCH its offsets")
		}
	}
	return nil
}

func (n *snapshots) logMessage(data *signalData) error {
	n.seq.connector.options.Log.Info("a signal says", "id", data.id, "message", fmt.Sprintf("%.4096s", data.Message))
	return nil
}

// signalRows acts on the rows that are inserted into the signal table, whose columns are id, type and data.
// Their effect goes into the same checkpoint as their position, so a replay obeys each once.
func (n *snapshots) signalRows(s *segment) error {
	c := n.seq.connector
	if !c.settings.Signals.FromTable {
		return nil
	}
	row, rest := make([]schemas.Value, len(s.table.Columns)), s.images
	for i := range s.rows {
		var scratch []byte
		var err error
		rest, err = s.decoder.Decode(rest, row, &scratch)
		texts := visibleTexts(s.table, row)
		if err != nil || len(texts) < 3 {
			c.ReportSignal(fmt.Errorf("a row of %s is no signal; give the table three columns, for id, type and data", s.table.ID))
			return nil // the workers stop at a row that cannot be decoded
		}
		if i < s.skip {
			continue
		}
		if _, err := n.obey(Signal{ID: texts[0], Type: texts[1], Data: json.RawMessage(texts[2])}); err != nil {
			return err
		}
	}
	return nil
}

// generatedKey is the primary key that MySQL may add, as the first column, to a table that has none.
const generatedKey = "my_row_id"

func visibleTexts(table *schemas.Table, row []schemas.Value) (texts []string) {
	for i, v := range row {
		switch column := &table.Columns[i]; {
		case column.Hidden || column.Name == generatedKey:
		case v.Kind == schemas.KindInt || v.Kind == schemas.KindUint:
			texts = append(texts, fmt.Sprint(v.Bits))
		case v.Kind == schemas.KindText || v.Kind == schemas.KindBytes:
			texts = append(texts, string(v.Bytes))
		default:
			texts = append(texts, "")
		}
	}
	return texts
}
