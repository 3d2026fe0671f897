package transform

import (
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
)

// A predicate tells whether a transform applies to a record.
type predicate func(r *shape.Record) (bool, error)

// newPredicate returns nil for no options.
func newPredicate(options any) predicate {
	switch options := options.(type) {
	case *config.TopicNameMatches:
		return func(r *shape.Record) (bool, error) {
			_, matched, err := options.Pattern.Apply(r.Topic)
			return matched, err
		}
	case *config.HasHeaderKey:
		return func(r *shape.Record) (bool, error) {
			_, found := r.Header(options.Name)
			return found, nil
		}
	case *config.RecordIsTombstone:
		return func(r *shape.Record) (bool, error) { return r.Value.AlwaysNull(), nil }
	default:
		return nil
	}
}

// dropRecords is Connect's Filter, which leaves the choice to its predicate.
type dropRecords struct{}

func (dropRecords) Apply(r *shape.Record) error {
	r.Dropped = true
	return nil
}
