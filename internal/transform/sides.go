package transform

import "github.com/binwire/binwire/internal/shape"

// A side is the part of a record that a transform works on.
type side bool

const onValue, onKey side = false, true

func (s side) of(r *shape.Record) **shape.Shape {
	if s == onKey {
		return &r.Key
	}
	return &r.Value
}

func (s side) String() string {
	if s == onKey {
		return "key"
	}
	return "value"
}
