package connector

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"log/slog"
	"slices"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/schemas"
)

// reselector is a Delivery that first replaces the nulls of inserted and updated rows with what the server has by now.
type reselector struct {
	Delivery
	settings *config.Connector
	log      *slog.Logger
	format   *envelope.Format
	rows     *snapshot.Reader
}

// reselecting applies post.processors to a delivery.
func (c *Connector) reselecting(delivery Delivery, source *source) Delivery {
	if len(c.settings.Capture.Reselections) == 0 {
		return delivery
	}
	log := c.options.Log
	return &reselector{
		Delivery: delivery, settings: c.settings, log: log,
		format: envelope.NewFormat(c.settings.Format, c.settings.Filter.Column, log),
		rows:   snapshot.NewReader(source.dial, source.server, snapshot.Options{Log: log}),
	}
}

// Close implements Delivery.
func (r *reselector) Close() {
	r.rows.Close()
	r.Delivery.Close()
}

// Prepare implements Delivery.
func (r *reselector) Prepare(ctx context.Context, changes iter.Seq[*envelope.Change]) (Batch, error) {
	var failure error
	plans := map[*schemas.Table][]reselection{}
	batch, err := r.Delivery.Prepare(ctx, func(yield func(*envelope.Change) bool) {
		for change := range changes {
			if change.Op == envelope.OpCreate || change.Op == envelope.OpUpdate {
				failure = r.complete(ctx, change, plans)
			}
			if failure != nil || !yield(change) {
				return
			}
		}
	})
	return batch, cmp.Or(failure, err)
}

func (r *reselector) complete(ctx context.Context, change *envelope.Change, plans map[*schemas.Table][]reselection) (err error) {
	planned, known := plans[change.Table]
	if !known {
		if planned, err = r.plan(change.Table); err != nil {
			return err
		}
		plans[change.Table] = planned
	}
	for _, plan := range planned {
		err := plan.fill(ctx, r.rows, change)
		switch {
		case err == nil:
		case IsRetry(err) || ctx.Err() != nil:
			return err
		case plan.stops:
			return fmt.Errorf("cannot read %s again: %w; set the post processor's reselect.error.handling.mode=warn to publish it as it was logged", r.format.Describe(change), err)
		default:
			r.log.Warn("cannot read a row again, so its nulls stay", "change", r.format.Describe(change), "cause", err)
		}
	}
	return nil
}

// reselection is one post processor's work on one table.
type reselection struct {
	key, columns []int
	stops        bool
}

// plan leaves the event's key alone, since that chooses the partition, and does nothing to a table without a key.
func (r *reselector) plan(table *schemas.Table) (plans []reselection, err error) {
	eventKey, err := table.MessageKey(r.settings.Format.Types)
	if err != nil {
		return nil, err
	}
	for _, processor := range r.settings.Capture.Reselections {
		plan, key := reselection{stops: processor.Stops}, table.Key
		if processor.ByEventKey {
			key = eventKey
		}
		for i := range table.Columns {
			column := &table.Columns[i]
			covered, err := processor.Covers(table.ID.String(), column.Name)
			switch {
			case err != nil:
				return nil, err
			case column.Hidden:
			case slices.Contains(key, column.Name):
				plan.key = append(plan.key, i)
			case covered && !slices.Contains(eventKey, column.Name) && r.settings.Filter.Column(table.ID.Database, table.ID.Name, column.Name):
				plan.columns = append(plan.columns, i)
			}
		}
		if len(plan.key) > 0 {
			plans = append(plans, plan)
		}
	}
	return plans, nil
}

func (p *reselection) fill(ctx context.Context, rows *snapshot.Reader, change *envelope.Change) error {
	isNull := func(column int) bool { return change.After[column].Kind == schemas.KindNull }
	if !slices.ContainsFunc(p.columns, isNull) {
		return nil
	}
	wanted := make([]bool, len(change.After))
	for _, column := range p.columns {
		wanted[column] = isNull(column)
	}
	row, err := rows.Row(ctx, change.Table, wanted, p.key, change.After)
	if err != nil {
		return err
	}
	for _, column := range p.columns {
		if wanted[column] {
			change.After[column] = row[column]
		}
	}
	return nil
}
