package connector

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// Signal is an order to a running connector, in Debezium's form.
type Signal struct {
	ID   string          `json:"id"`
	Type string          `json:"type"`
	Data json.RawMessage `json:"data"`
}

var (
	// ErrBadSignal is in the error for a signal that was refused, and would be again.
	ErrBadSignal = errors.New("the signal is refused")
	errResting   = fmt.Errorf("%w: the connector has read its tables, and its snapshot.mode does not stream", ErrBadSignal)
)

// pendingSignal is on its way to the sequencer.
type pendingSignal struct {
	Signal
	ctx    context.Context
	answer chan error
}

// Signal has the running connector act on a signal, and returns once its effect is stored. It may be called at any time.
func (c *Connector) Signal(ctx context.Context, signal Signal) error {
	pending := pendingSignal{signal, ctx, make(chan error, 1)}
	select {
	case c.signals <- pending:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	select {
	case err := <-pending.answer:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// answer fails only for what ends the session.
func (n *snapshots) answer(pending pendingSignal) error {
	if pending.ctx.Err() != nil {
		return nil
	}
	refusal, err := n.obey(pending.Signal)
	if err == nil && refusal == nil {
		err = cmp.Or(n.seq.checkpoint(), n.seq.pipe.wait())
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
		n.seq.connector.reportSignal(signal.ID, cause)
		return fmt.Errorf("%w: %w", ErrBadSignal, cause), nil
	}
	n.seq.hurry()
	n.report()
	return nil, nil
}

// signalData is what any type of signal may hold.
type signalData struct {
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
	var data signalData
	if text := bytes.TrimSpace(signal.Data); len(text) > 0 {
		if err := json.Unmarshal(text, &data); err != nil {
			return fmt.Errorf(`its data is not a JSON object such as {"data-collections":["db.table"]}: %w`, err)
		}
	}
	switch signal.Type {
	case "execute-snapshot":
		return n.execute(signal.ID, &data)
	case "stop-snapshot":
		return n.stopTables(&data)
	case "pause-snapshot":
		n.endPass()
		n.agenda.Paused = !n.agenda.Empty()
	case "resume-snapshot":
		n.agenda.Paused = false
	case "log":
		n.seq.connector.options.Log.Info("a signal says", "id", signal.ID, "message", data.Message)
	case "snapshot-window-open", "snapshot-window-close": // Debezium's own watermarks
	case "set-binlog-position":
		return errors.New("a signal cannot move the position; stop the connector and PATCH its offsets")
	default:
		return fmt.Errorf("its type %.100q is none of execute-snapshot, stop-snapshot, pause-snapshot, resume-snapshot and log", signal.Type)
	}
	return nil
}

// isSelect tells the filter of a blocking snapshot, which Debezium takes for a whole query, from a condition.
var isSelect = regexp.MustCompile(`(?i)^\s*\(?\s*(SELECT|WITH)\s`)

func (n *snapshots) execute(id string, data *signalData) error {
	kind := offsets.RequestKind(strings.ToUpper(cmp.Or(data.Type, string(offsets.Incremental))))
	if kind != offsets.Incremental && kind != offsets.Blocking {
		return fmt.Errorf("its data's type %.100q is neither incremental nor blocking", data.Type)
	}
	if len(data.Tables) == 0 {
		return errors.New(`it names no table; list them in its data, as in {"data-collections":["db.table"]}`)
	}
	if n.agenda.Signalled(id) { // a channel may deliver a signal twice
		return nil
	}
	captured := n.seq.assembler.capturedTables()
	var jobs []offsets.Job
	var unmatched []string
	for _, expression := range data.Tables {
		tables, err := named(captured, expression)
		if err != nil {
			return err
		}
		if len(tables) == 0 {
			unmatched = append(unmatched, expression)
		}
		for _, table := range tables {
			if !slices.ContainsFunc(jobs, func(job offsets.Job) bool { return job.Table == table }) {
				job, err := n.jobFor(table, data)
				if err != nil {
					return err
				}
				jobs = append(jobs, job)
			}
		}
	}
	if unmatched != nil {
		err := fmt.Errorf("no captured table matches %.200q; write db.table, and see that the filters let it pass", unmatched)
		if len(jobs) == 0 {
			return err
		}
		n.seq.connector.reportSignal(id, err)
	}
	n.agenda.Add(kind, id, jobs)
	return nil
}

func (n *snapshots) jobFor(id schemas.TableID, data *signalData) (offsets.Job, error) {
	job := offsets.Job{Table: id, Where: strings.TrimSpace(data.Condition)}
	for _, condition := range slices.Backward(data.Conditions) {
		tables, err := named([]schemas.TableID{id}, condition.Table)
		if err != nil {
			return job, err
		}
		if len(tables) > 0 {
			job.Where = strings.TrimRight(condition.Filter, "; \t\r\n")
		}
	}
	if name := strings.Trim(data.SurrogateKey, " `\""); name != "" {
		columns := n.seq.assembler.history.catalog.Table(id).Columns
		i := slices.IndexFunc(columns, func(c schemas.Column) bool { return strings.EqualFold(c.Name, name) })
		if i < 0 {
			return job, fmt.Errorf("%s has no column %.100q to be its surrogate-key", id, name)
		}
		job.Key = []string{columns[i].Name}
	}
	return job, nil
}

var unquoter = strings.NewReplacer(`"`, "", "`", "")

// named returns the tables that a signal's expression matches, or that it spells out, perhaps in quotes.
func named(tables []schemas.TableID, expression string) ([]schemas.TableID, error) {
	expression = strings.TrimSpace(expression)
	if i := slices.IndexFunc(tables, func(id schemas.TableID) bool { return id.String() == unquoter.Replace(expression) }); i >= 0 {
		return tables[i : i+1], nil
	}
	names, err := config.NewNames("data-collections", expression)
	var found []schemas.TableID
	for i := 0; err == nil && i < len(tables); i++ {
		var matched bool
		if matched, err = names.Matches(tables[i].String()); matched {
			found = append(found, tables[i])
		}
	}
	return found, err
}

// stopTables ends what signals have asked for. A first snapshot, whose rows nothing else would publish, ends only if its table is named.
func (n *snapshots) stopTables(data *signalData) error {
	jobs := n.agenda.Jobs()
	var pending, chosen []schemas.TableID
	for _, job := range jobs {
		pending = append(pending, job.Table)
	}
	for _, expression := range data.Tables {
		tables, err := named(pending, expression)
		if err != nil {
			return err
		}
		chosen = append(chosen, tables...)
	}
	n.endPass()
	for _, job := range jobs {
		request, _ := n.agenda.Request(job)
		if slices.Contains(chosen, job.Table) || len(data.Tables) == 0 && request.Kind != offsets.Initial {
			n.stop(job)
		}
	}
	return nil
}

// signalRows acts on the rows that are inserted into the signal table, whose columns are id, type and data.
func (n *snapshots) signalRows(s *segment) error {
	const columns = 3
	row, rest := make([]schemas.Value, len(s.table.Columns)), s.images
	for i := range s.rows {
		var scratch []byte
		var err error
		if rest, err = s.decoder.Decode(rest, row, &scratch); err != nil || len(row) < columns {
			n.seq.connector.reportSignal("", fmt.Errorf("a row of %s is not the three texts id, type and data", s.table.ID))
			return nil
		}
		if i < s.skip {
			continue
		}
		if _, err := n.obey(Signal{ID: textOf(row[0]), Type: textOf(row[1]), Data: json.RawMessage(textOf(row[2]))}); err != nil {
			return err
		}
	}
	return nil
}

func textOf(v schemas.Value) string {
	switch v.Kind {
	case schemas.KindText, schemas.KindBytes:
		return string(v.Bytes)
	case schemas.KindInt, schemas.KindUint:
		return fmt.Sprint(v.Bits)
	}
	return ""
}

// reportSignal logs a bad signal, and keeps the latest in the status.
func (c *Connector) reportSignal(id string, cause error) {
	c.options.Log.Warn("a signal is skipped", "id", id, "cause", cause)
	c.report(func(s *Status) { s.BadSignal = fmt.Errorf("signal %.100q: %w", id, cause) })
}
