package worker

import (
	"context"
	"errors"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
)

// Validate finds what Put would refuse properties for, and stores nothing. Any worker can tell.
func (w *Worker) Validate(ctx context.Context, properties map[string]string) error {
	definition := config.Definition{Name: properties["name"], Properties: properties}
	_, settings, err := w.define(definition, w.lookup(definition.Name))
	if err != nil || w.check == nil {
		return err
	}
	return w.check(ctx, settings)
}

// Difference is what storing a definition would do.
type Difference struct {
	Exists  bool
	Changes []config.Change
	// Problems are what it would be refused for.
	Problems config.Problems
}

// Compare rehearses Put, and stores nothing. Only the worker can tell whether a secret changes, since no reply shows one.
func (w *Worker) Compare(ctx context.Context, definition config.Definition) (Difference, error) {
	var (
		difference Difference
		before     map[string]string
	)
	if err := w.change(ctx, definition.Name, func(current *stored) ([]kafka.Record, error) {
		if difference.Exists = current != nil; difference.Exists {
			before = current.properties
		}
		return nil, nil
	}); err != nil {
		return difference, err
	}
	after, err := config.Unmasked(definition.Properties, before)
	if difference.Changes = config.Changes(before, after); err == nil && len(difference.Changes) > 0 {
		err = w.Validate(ctx, after)
	}
	if problems, refused := errors.AsType[config.Problems](err); refused {
		difference.Problems, err = problems, nil
	}
	return difference, err
}
