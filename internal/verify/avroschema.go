package verify

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// avroPrimitives gives how each is read, and its Connect type.
var avroPrimitives = map[string]struct {
	form form
	size int
	kind schemas.ConnectType
}{
	"null": {}, "boolean": {avroBoolean, 1, schemas.ConnectBoolean}, "int": {avroLong, 0, schemas.ConnectInt32}, "long": {avroLong, 0, schemas.ConnectInt64},
	"float": {avroFloat, 4, schemas.ConnectFloat32}, "double": {avroDouble, 8, schemas.ConnectFloat64},
	"string": {plainText, 0, schemas.ConnectString}, "bytes": {avroBytes, 0, schemas.ConnectBytes},
}

// avroDefinitions holds the records that a schema has defined so far, by full name. One cannot refer to itself.
type avroDefinitions map[string]*schema

// parseAvroSchema reads what Connect's converters register, which is less than Avro allows.
func parseAvroSchema(text string, id int64) (s *schema, err error) {
	var described any
	if err = json.Unmarshal([]byte(text), &described); err == nil {
		s, err = avroDefinitions{}.schemaOf(described, "")
	}
	if err != nil {
		return nil, fmt.Errorf("the Avro schema with id %d is not one of Connect's: %w", id, err)
	}
	return s, nil
}

func (defined avroDefinitions) schemaOf(described any, namespace string) (*schema, error) {
	switch described := described.(type) {
	case string:
		if known := cmp.Or(defined[namespace+"."+described], defined[described]); known != nil {
			return known, nil
		}
		return defined.typeOf(map[string]any{"type": described}, namespace)
	case []any:
		null := slices.IndexFunc(described, func(branch any) bool { return branch == "null" })
		if len(described) != 2 || null < 0 {
			return nil, errors.New("it has a union other than of null and one type")
		}
		required, err := defined.schemaOf(described[1-null], namespace)
		if err != nil {
			return nil, err
		}
		optional := *required
		optional.optional, optional.nullBranch = true, int64(null)
		return &optional, nil
	case map[string]any:
		return defined.typeOf(described, namespace)
	}
	return nil, errors.New("it lacks a type")
}

func (defined avroDefinitions) typeOf(described map[string]any, namespace string) (*schema, error) {
	kind := textAt(described, "type")
	switch kind {
	case "record":
		return defined.recordOf(described, namespace)
	case "array", "map":
		items, err := defined.schemaOf(described[map[string]string{"array": "items", "map": "values"}[kind]], namespace)
		return &schema{form: listForm, items: items, keyed: kind == "map", signature: signatureOf(kind, textAt(described, "connect.name"), "")}, err
	}
	primitive, known := avroPrimitives[kind]
	if !known {
		return nil, fmt.Errorf("it has the type %.100q", kind)
	}
	var scale string
	if described["scale"] != nil {
		scale = fmt.Sprint(described["scale"])
	}
	return &schema{form: primitive.form, size: primitive.size, signature: signatureOf(string(primitive.kind), textAt(described, "connect.name"), scale)}, nil
}

func (defined avroDefinitions) recordOf(described map[string]any, namespace string) (*schema, error) {
	name := textAt(described, "name")
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		namespace, name = name[:dot], name[dot+1:]
	} else if own, has := described["namespace"].(string); has {
		namespace = own
	}
	s := &schema{form: structForm}
	fields, _ := described["fields"].([]any)
	for _, field := range fields {
		field, _ := field.(map[string]any)
		part, err := defined.schemaOf(field["type"], namespace)
		if err != nil {
			return nil, err
		}
		s.addField(textAt(field, "name"), part)
	}
	defined[namespace+"."+name] = s
	return s, nil
}

func textAt(object map[string]any, name string) string {
	text, _ := object[name].(string)
	return text
}
