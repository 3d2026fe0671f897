package schemas

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/binwire/binwire/internal/config"
)

// Avro is the Avro form of a Connect schema.
type Avro struct {
	// Text is what Confluent's converter would register. A registry tells schemas apart by every property, and a
	// schema's id is part of a key's bytes, so any other text could move keys to other partitions.
	Text string
	// Record is the full name of the schema if it is a record, and is else empty.
	Record string
}

// AvroOf fails for a name that Avro forbids, or gives to two different records.
func AvroOf(s *Schema, options *config.Avro) (Avro, error) {
	w := avroWriter{options: options, records: map[string]*Schema{}}
	w.schema(s, "")
	avro := Avro{Text: string(w.text)}
	if s.Type == ConnectStruct && !s.Optional {
		avro.Record = w.fullName(s)
	}
	return avro, w.err
}

// AvroNullBranch is the place of null in the union of an optional schema: a field's default has to be of the first type.
func AvroNullBranch(s *Schema) int {
	if s.Default.Kind != KindNull {
		return 1
	}
	return 0
}

type avroWriter struct {
	options *config.Avro
	text    []byte
	// records are those that are defined by now, and unnamed lists the ones that were given a number.
	records map[string]*Schema
	unnamed []*Schema
	err     error
}

var avroTypes = map[ConnectType]string{
	ConnectInt8: "int", ConnectInt16: "int", ConnectInt32: "int", ConnectInt64: "long", ConnectFloat32: "float", ConnectFloat64: "double",
	ConnectBoolean: "boolean", ConnectString: "string", ConnectBytes: "bytes", ConnectArray: "array", ConnectMap: "map", ConnectStruct: "record",
}

var avroLogicalTypes = map[string]string{
	LogicalDecimal: "decimal", LogicalDate: "date", LogicalTime: "time-millis", LogicalTimestamp: "timestamp-millis",
}

func (w *avroWriter) write(text string) { w.text = append(w.text, text...) }
func (w *avroWriter) quote(text string) { w.text = AppendDocumentString(w.text, []byte(text)) }
func (w *avroWriter) key(name string)   { w.write(`,"` + name + `":`) }
func (w *avroWriter) fail(err error)    { w.err = cmp.Or(w.err, err) }

func (w *avroWriter) property(name, value string) {
	if value != "" {
		w.key(name)
		w.quote(value)
	}
}

// schema takes the namespace of the record around s.
func (w *avroWriter) schema(s *Schema, namespace string) {
	switch {
	case !s.Optional:
		w.required(s, namespace)
	case AvroNullBranch(s) == 0:
		w.write(`["null",`)
		w.required(s, namespace)
		w.write(`]`)
	default:
		w.write(`[`)
		w.required(s, namespace)
		w.write(`,"null"]`)
	}
}

func (w *avroWriter) required(s *Schema, namespace string) {
	if s.Type == ConnectStruct && w.refer(s, namespace) {
		return
	}
	start := len(w.text)
	w.write(`{"type":`)
	w.quote(avroTypes[s.Type])
	bare := len(w.text)
	w.structure(s, namespace)
	if w.options.MetaData {
		w.metaData(s)
	}
	w.property("logicalType", avroLogicalTypes[s.Name])
	if len(w.text) == bare {
		w.text = w.text[:start]
		w.quote(avroTypes[s.Type])
		return
	}
	w.write(`}`)
}

func (w *avroWriter) structure(s *Schema, namespace string) {
	switch {
	case s.Type == ConnectStruct:
		w.record(s, namespace)
	case s.Type == ConnectArray:
		w.key("items")
		w.schema(s.Items, namespace)
	case s.Type == ConnectMap:
		if s.Keys.Type != ConnectString || s.Keys.Optional {
			w.fail(fmt.Errorf("a map has keys of type %s, or optional ones, and Avro's are strings; use another converter", s.Keys.Type))
		}
		w.key("values")
		w.schema(s.Items, namespace)
	case s.Name == LogicalDecimal:
		w.write(`,"scale":` + s.Parameter("scale") + `,"precision":` + cmp.Or(s.Parameter("connect.decimal.precision"), "64"))
	}
}

// refer writes the name of a record that is defined already.
func (w *avroWriter) refer(s *Schema, namespace string) bool {
	full := w.fullName(s)
	defined := w.records[full]
	if defined == nil {
		return false
	}
	if !reflect.DeepEqual(defined.Fields, s.Fields) {
		w.fail(fmt.Errorf("two structs with different fields are named %s, which Avro forbids; rename one with a transform", full))
	}
	if space, name := splitAvroName(full); space == namespace {
		full = name
	}
	w.quote(full)
	return true
}

func (w *avroWriter) record(s *Schema, around string) {
	full := w.fullName(s)
	w.records[full] = s
	if slices.ContainsFunc(strings.Split(full, "."), isForbiddenInAvro) {
		w.fail(forbiddenName("schema", full))
	}
	namespace, name := splitAvroName(full)
	w.property("name", name)
	if namespace != around {
		w.key("namespace")
		w.quote(namespace)
	}
	w.write(`,"fields":[`)
	owners := make(map[string]string, len(s.Fields))
	for i, f := range s.Fields {
		if i > 0 {
			w.write(`,`)
		}
		name := AvroFieldName(f.Name, w.options)
		if owner, taken := owners[name]; taken {
			w.fail(fmt.Errorf("the fields %q and %q would both be named %s; set field.name.adjustment.mode=avro_unicode", owner, f.Name, name))
		}
		owners[name] = f.Name
		w.field(name, f.Schema, namespace)
	}
	w.write(`]`)
}

func (w *avroWriter) field(name string, s *Schema, namespace string) {
	if isForbiddenInAvro(name) {
		w.fail(forbiddenName("field", name))
	}
	repeated := s.Type == ConnectStruct && s.Name != "" && w.records[w.fullName(s)] != nil
	w.write(`{"name":`)
	w.quote(name)
	w.key("type")
	w.schema(s, namespace)
	if w.options.FieldDocs {
		w.property("doc", s.Doc)
	}
	if s.Default.Kind != KindNull {
		w.key("default")
		w.defaultOf(s)
	} else if s.Optional {
		w.write(`,"default":null`)
	}
	if repeated && w.options.MetaData && !w.options.Registry.Apicurio { // a name has no room for them
		w.parameters(s)
	}
	w.write(`}`)
}

func (w *avroWriter) metaData(s *Schema) {
	w.property("connect.doc", s.Doc)
	if s.Version != 0 {
		w.key("connect.version")
		w.write(strconv.Itoa(s.Version))
	}
	w.parameters(s)
	if s.Default.Kind != KindNull {
		w.key("connect.default")
		w.defaultOf(s)
	}
	w.property("connect.name", s.Name)
	if s.Type == ConnectInt8 || s.Type == ConnectInt16 {
		w.property("connect.type", string(s.Type))
	}
}

func (w *avroWriter) parameters(s *Schema) {
	if len(s.Parameters) == 0 {
		return
	}
	w.key("connect.parameters")
	separator := `{`
	for _, p := range s.Parameters {
		w.write(separator)
		w.quote(p.Name)
		w.write(`:`)
		w.quote(p.Value)
		separator = `,`
	}
	w.write(`}`)
}

func (w *avroWriter) defaultOf(s *Schema) {
	switch v := &s.Default; {
	case s.Name == LogicalDecimal:
		w.quote(latin1Text(AppendUnscaled(nil, v)))
	case s.Type == ConnectBytes:
		w.quote(latin1Text(v.Bytes))
	case s.Type == ConnectString:
		w.quote(string(v.Bytes))
	case s.Type == ConnectBoolean:
		w.write(strconv.FormatBool(v.Bits != 0))
	case s.Type == ConnectFloat32:
		w.text = AppendJavaFloat(w.text, float64(math.Float32frombits(uint32(v.Bits))), 32)
	case s.Type == ConnectFloat64:
		w.text = AppendJavaFloat(w.text, math.Float64frombits(v.Bits), 64)
	default:
		w.text = AppendInt(w.text, int64(v.Bits))
	}
}

func latin1Text(data []byte) string {
	runes := make([]rune, len(data))
	for i, b := range data {
		runes[i] = rune(b)
	}
	return string(runes)
}
