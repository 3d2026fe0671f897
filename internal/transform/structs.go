package transform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

// isEnvelope goes by the schema's name, as Debezium does.
func isEnvelope(value *shape.Shape) bool {
	return value != nil && !value.Schemaless && strings.HasSuffix(value.Schema.Name, ".Envelope")
}

// requireStruct fails unless s, which is the record's part, is a struct that is not a constant null.
func requireStruct(s *shape.Shape, part string) error {
	switch {
	case s.AlwaysNull():
		return fmt.Errorf("it needs a struct, and the record's %s is null; keep such records from it with a predicate", part)
	case s.Schema.Type != schemas.ConnectStruct:
		return fmt.Errorf("it needs a struct, and the record's %s is of type %s; move it ahead of the transform that made that", part, s.Schema.Type)
	}
	return nil
}

// requireField returns a field of a struct.
func requireField(s *shape.Shape, name string) (*shape.Shape, error) {
	if field := s.Field(name); field != nil {
		return field, nil
	}
	return nil, fmt.Errorf("the record has no field %q; correct the name, or keep this topic from the transform with a predicate", name)
}

// typedField is requireField for a field of one type.
func typedField(s *shape.Shape, name string, want schemas.ConnectType) (*shape.Shape, error) {
	field, err := requireField(s, name)
	if err == nil && field.Schema.Type != want {
		return nil, fmt.Errorf("the field %q is of type %s; name one of type %s", name, field.Schema.Type, want)
	}
	return field, err
}

func renamed(s *shape.Shape, name string) *shape.Shape {
	return s.WithSchema(func(schema *schemas.Schema) { schema.Name = name })
}

// basics keeps what Connect's SchemaUtil.copySchemaBasics does: a schema neither stays optional nor keeps its default.
func basics(s *shape.Shape) *shape.Shape {
	return s.WithSchema(func(schema *schemas.Schema) { schema.Optional, schema.Default = false, schemas.Value{} })
}

// extended returns a struct with more fields at its end.
func extended(s *shape.Shape, more ...shape.Field) (*shape.Shape, error) {
	return rebuilt(s, append(s.Fields(), more...))
}

// rebuilt is WithFields for names that may collide, which Connect refuses.
func rebuilt(s *shape.Shape, fields []shape.Field) (*shape.Shape, error) {
	seen := make(map[string]bool, len(fields))
	for _, f := range fields {
		if seen[f.Name] {
			return nil, fmt.Errorf("it would give the record two fields named %q; choose another name", f.Name)
		}
		seen[f.Name] = true
	}
	return s.WithFields(fields...), nil
}

// requireFields is requireStruct that also takes a map without a schema, which HoistField makes of a tombstone.
func requireFields(s *shape.Shape, on side) error {
	if !s.AlwaysNull() && s.Schemaless && s.Schema.Type == schemas.ConnectMap {
		return nil
	}
	return requireStruct(s, on.String())
}

// readFields returns the fields as Connect copies them to a new struct.
func readFields(s *shape.Shape, nulls config.NullHandling) []shape.Field {
	fields := s.Fields()
	for i := range fields {
		fields[i].Shape = fields[i].Shape.OrDefault(nulls)
	}
	return fields
}

// withEntries is rebuilt, except that a map without a schema takes the order of a Java HashMap.
func withEntries(s *shape.Shape, fields []shape.Field) (*shape.Shape, error) {
	if s.Schemaless {
		buckets := uint32(2)
		for int(buckets)*3 < len(fields)*4 {
			buckets *= 2
		}
		bucket := func(f shape.Field) uint32 {
			hash := stringHashCode([]byte(f.Name))
			return (hash ^ hash>>16) % buckets
		}
		slices.SortStableFunc(fields, func(a, b shape.Field) int { return cmp.Compare(bucket(a), bucket(b)) })
	}
	return rebuilt(s, fields)
}

// schemalessMap returns a map without a schema, and without entries.
func schemalessMap() *shape.Shape {
	text := shape.Optional(schemas.ConnectString)
	return &shape.Shape{
		Schema:     &schemas.Schema{Type: schemas.ConnectMap, Keys: shape.Required(schemas.ConnectString), Items: text},
		Schemaless: true, Composite: true,
	}
}

// editFields rewrites those of the named fields that a struct has. A map without a schema gets the others, as null.
func editFields(s *shape.Shape, names []string, nulls config.NullHandling, edit func(shape.Field) (*shape.Shape, error)) (_ *shape.Shape, err error) {
	fields := readFields(s, nulls)
	for i, f := range fields {
		if !slices.Contains(names, f.Name) {
			continue
		}
		if fields[i].Shape, err = edit(f); err != nil {
			return nil, inField(f.Name, err)
		}
	}
	for i, name := range names {
		if s.Schemaless && s.Field(name) == nil && !slices.Contains(names[:i], name) {
			fields = append(fields, shape.Named(name, shape.Null(schemas.ConnectString)))
		}
	}
	return withEntries(s, fields)
}

// fieldAt follows a path. Under a struct that is null, the field is null, and so is one that a map without a schema lacks.
func fieldAt(r *shape.Record, s *shape.Shape, path config.FieldPath, nulls config.NullHandling) (*shape.Shape, error) {
	schemaless := s.Schemaless
	for _, name := range path {
		if s = r.Settle(s); schemaless && s.Field(name) == nil {
			return nil, nil
		}
		field, err := requireField(s, name)
		if err != nil {
			return nil, err
		}
		if !s.AlwaysNull() {
			field = field.OrDefault(nulls)
		}
		s = field
	}
	return s, nil
}

// withField returns a struct with another shape for one of its fields.
func withField(s *shape.Shape, name string, value *shape.Shape) *shape.Shape {
	fields := s.Fields()
	fields[slices.IndexFunc(fields, func(f shape.Field) bool { return f.Name == name })].Shape = value
	return s.WithFields(fields...)
}
