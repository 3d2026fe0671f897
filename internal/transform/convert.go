package transform

import (
	"fmt"

	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

// A converter gives the new value for one that is not null.
type converter func(row *shape.Row, value schemas.Value) (schemas.Value, error)

// converted returns a leaf that is null when f is, and otherwise holds what convert makes of it.
func converted(r *shape.Record, f shape.Field, schema *schemas.Schema, convert converter) *shape.Shape {
	if f.Shape.AlwaysNull() {
		return &shape.Shape{Schema: schema, Schemaless: f.Shape.Schemaless}
	}
	result := r.Compute(schema, func(row *shape.Row) (schemas.Value, error) {
		value := row.Value(f.Shape)
		if value.Kind == schemas.KindNull {
			return value, nil
		}
		value, err := convert(row, value)
		if err != nil {
			return value, inField(f.Name, err)
		}
		return value, nil
	})
	result.Schemaless = f.Shape.Schemaless
	return result
}

// failing is the converter for a field of the wrong type. As in Connect, a null there still passes.
func failing(err error) converter {
	return func(*shape.Row, schemas.Value) (schemas.Value, error) { return schemas.Value{}, err }
}

func inField(name string, err error) error {
	if name == "" {
		return err
	}
	return fmt.Errorf("field %q: %w", name, err)
}
