// Package transform holds Kafka Connect's and Debezium's transforms and predicates.
//
// Each is written against [shape.Record], so it serves every converter, and runs once for each kind of record that a
// table version gives, not for each row. Its options are parsed and checked in package config.
//
// A [Chain] does not change once it is made, so any goroutine may apply it to a record of its own.
package transform

import (
	"log/slog"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
)

// A Transform rewrites the shape of a record. Many goroutines use it at once.
type Transform interface {
	// Apply is given a key and a value of which AlwaysNull tells whether they are null.
	// Its error says what is wrong with the record and the way on, and shows no value.
	Apply(r *shape.Record) error
}

// Chain is a connector's transforms, in order.
type Chain []link

type link struct {
	stage     string
	transform Transform
	predicate predicate
	negate    bool
}

// NewChain returns the chain of settings that package config has accepted.
func NewChain(settings []config.Transform, log *slog.Logger) Chain {
	chain := make(Chain, len(settings))
	for i, t := range settings {
		chain[i] = link{
			stage: "transform " + t.Name, transform: newTransform(t, log.With("transform", t.Name)),
			predicate: newPredicate(t.Predicate), negate: t.Negate,
		}
	}
	return chain
}

// Apply runs the chain, as far as the transform that drops the record.
func (c Chain) Apply(r *shape.Record) error {
	for i := 0; i < len(c) && !r.Dropped && r.Err() == nil; i++ {
		r.Stage = c[i].stage
		if err := c[i].apply(r); err != nil {
			return &shape.StageError{Stage: r.Stage, Cause: err}
		}
	}
	return r.Err()
}

func (l *link) appliesTo(r *shape.Record) (bool, error) {
	if l.predicate == nil {
		return true, nil
	}
	holds, err := l.predicate(r)
	return err == nil && holds != l.negate, err
}

func (l *link) apply(r *shape.Record) error {
	if applies, err := l.appliesTo(r); !applies {
		return err
	}
	if err := l.transform.Apply(r); err != nil || r.Dropped {
		return err
	}
	r.Key, r.Value = r.Settle(r.Key), r.Settle(r.Value)
	return nil
}
