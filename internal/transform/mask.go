package transform

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

// maskField puts a constant in the place of some fields, unless they are null.
type maskField struct {
	*config.MaskField
	on side
}

func (t maskField) Apply(r *shape.Record) (err error) {
	part := t.on.of(r)
	if err := requireFields(*part, t.on); err != nil {
		return err
	}
	*part, err = editFields(*part, t.Fields, t.Nulls, func(f shape.Field) (*shape.Shape, error) { return t.masked(r, f) })
	return err
}

func (t maskField) masked(r *shape.Record, f shape.Field) (*shape.Shape, error) {
	schema := f.Shape.Schema
	if f.Shape.Composite && schema.Type != schemas.ConnectStruct && t.Replacement == "" {
		return r.Settle(f.Shape).WithFields(), nil
	}
	mask, err := t.maskOf(schema)
	switch {
	case err != nil:
		return converted(r, f, schema, failing(err)), nil
	case schema.Optional:
		return converted(r, f, schema, func(*shape.Row, schemas.Value) (schemas.Value, error) { return mask, nil }), nil
	default:
		return &shape.Shape{Schema: schema, Constant: mask}, nil
	}
}

func (t maskField) maskOf(schema *schemas.Schema) (schemas.Value, error) {
	number, isNumber := parseJavaDecimal(cmp.Or(t.Replacement, "0"))
	switch {
	case schema.Type == schemas.ConnectString:
		return schemas.TextValue([]byte(t.Replacement)), nil
	case schema.Type == schemas.ConnectStruct, schema.Type == schemas.ConnectBytes && schema.Name != schemas.LogicalDecimal:
		return schemas.Value{}, fmt.Errorf("the type %s has no mask; remove the field with ReplaceField", schema.Type)
	case t.Replacement != "" && (isConnectTime(schema) || schema.Type != schemas.ConnectBytes && !isNumberType(schema.Type)):
		return schemas.Value{}, errors.New("only a text or a number takes a replacement; mask this field in a transform that has none")
	case !isNumber:
		return schemas.Value{}, errors.New("it is a number, and the replacement is not; mask it in a transform of its own")
	case schema.Type == schemas.ConnectArray:
		return schemas.Value{Kind: schemas.KindBytes}, nil
	case schema.Name == schemas.LogicalDecimal:
		mask, exact := number.atScale(decimalScale(schema))
		if !exact {
			return mask, fmt.Errorf("it has %d digits after the point, and the replacement has more", decimalScale(schema))
		}
		return mask, nil
	default:
		return number.as(schema.Type), nil
	}
}
