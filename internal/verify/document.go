package verify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/schemas"
)

// errAlien is for bytes that are not in the form in which the connector now writes.
var errAlien = errors.New("it is not in the form that the connector's converters and transforms give")

// form says how a value's content is written.
type form uint8

const (
	nullForm form = iota
	structForm
	// listForm is an array or a map.
	listForm
	// jsonLiteral is a number or a boolean, and jsonText is still escaped.
	jsonLiteral
	jsonText
	// plainText is UTF-8.
	plainText
	avroBytes
	avroBoolean
	avroLong
	avroFloat
	avroDouble
	// withheldForm stands in a label for a value that may not be shown, and cutForm for those that are left out.
	withheldForm
	cutForm
)

// value is a place in a document.
type value struct {
	name []byte
	form form
	// It takes the bytes from start to end. Those before bare say only that it is not null, and those from from up to to are its content.
	start, bare, from, to, end int
	// schema is set where the notation cannot be read without one.
	schema *schema
}

// schema is what a record says of a value's type. A nil schema says nothing.
type schema struct {
	// signature is the same for types that write every value that they share alike.
	signature string
	optional  bool
	names     [][]byte
	fields    []*schema

	// The rest is Avro's. size is that of a fixed, and nullBranch the place of null in the union of an optional.
	form       form
	size       int
	nullBranch int64
	items      *schema
	keyed      bool
}

// signatureOf takes a Connect type, its logical name and its scale.
func signatureOf(kind, name, scale string) string {
	switch {
	case strings.HasPrefix(kind, "int"):
		kind = "integer"
	case kind == string(schemas.ConnectString):
		name = ""
	}
	return kind + " " + name + " " + scale
}

// addField is for a struct, whose signature is made of its fields'.
func (s *schema) addField(name string, field *schema) {
	s.names, s.fields = append(s.names, []byte(name)), append(s.fields, field)
	s.signature += fmt.Sprintf("(%q %t %d %s)", name, field.optional, field.nullBranch, field.signature)
}

// field gives s itself for no name.
func (s *schema) field(name string) *schema {
	if s == nil || name == "" {
		return s
	}
	if i := slices.IndexFunc(s.names, func(other []byte) bool { return string(other) == name }); i >= 0 {
		return s.fields[i]
	}
	return nil
}

// head is what the keys or values of one schema have in common.
type head struct {
	number int
	prefix []byte
	// headers are those that name the schema.
	headers []kafka.Header
	schema  *schema
}

// heads is those that a notation has met. It has a lock.
type heads struct {
	mu     sync.Mutex
	byName map[string]*head
	list   []*head
}

func (h *heads) intern(name []byte, create func() (*head, error)) (*head, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if known := h.byName[string(name)]; known != nil {
		return known, nil
	}
	made, err := create()
	if err != nil {
		return nil, err
	}
	if h.byName == nil {
		h.byName = map[string]*head{}
	}
	made.number, h.byName[string(name)], h.list = len(h.list), made, append(h.list, made)
	return made, nil
}

func (h *heads) numbered(number int) *head {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.list[number]
}

// notation reads what one converter writes, in place. Any goroutine may use it.
type notation interface {
	// open sets a document's head and root. The head that it has is the most likely.
	open(d *document, headers []kafka.Header) error
	// members appends those of a struct, and sets its end. If it meets the one named until,
	// it stops there, and leaves the end of that one unset too, if it is a struct.
	members(dst []value, data []byte, of *value, until string) ([]value, error)
	// write appends a value under a schema, which may be nil.
	write(dst []byte, p piece, as *schema) []byte
	// name and text spell a field's name, and a string's content, as the notation does.
	name(string) string
	text(string) string
	numbered(int) *head
}

// schemaSource gives the text of an Avro schema.
type schemaSource func(ctx context.Context, id int64) (string, error)

func newNotation(ctx context.Context, converter *config.Converter, isKey bool, source schemaSource) notation {
	switch converter.Encoding {
	case config.JSONEncoding:
		return &jsonNotation{wrapped: converter.Schemas}
	case config.AvroEncoding:
		return newAvroNotation(converter.Avro, isKey, func(id int64) (string, error) { return source(ctx, id) })
	default:
		return new(opaqueNotation)
	}
}

// opaqueNotation takes a key as one text.
type opaqueNotation struct{ jsonNotation }

func (n *opaqueNotation) open(d *document, _ []kafka.Header) (err error) {
	d.root = value{form: plainText, to: len(d.data), end: len(d.data)}
	if d.head == nil {
		d.head, err = n.intern(nil, func() (*head, error) { return new(head), nil })
	}
	return err
}

// document is a record's key or value.
type document struct {
	notation notation
	data     []byte
	head     *head
	root     value
	// path is room for the members on the way to a field.
	path []value
}

// open borrows data.
func (d *document) open(data []byte, headers []kafka.Header) error {
	if d.data, d.root = data, (value{}); data == nil {
		return nil
	}
	err := d.notation.open(d, headers)
	if err != nil {
		d.head, d.root = nil, value{}
	}
	return err
}

func (d *document) null() bool { return d.root.form == nullForm }

func (d *document) content(v *value) []byte { return d.data[v.from:v.to] }

func (d *document) members(dst []value, of *value) ([]value, error) {
	if of.form != structForm {
		return dst, errAlien
	}
	return d.notation.members(dst, d.data, of, "")
}

// find follows a path of fields. An empty name stands for no step.
func (d *document) find(path ...string) (found value, err error) {
	found = d.root
	for _, name := range path {
		if name == "" {
			continue
		}
		if found.form != structForm {
			return found, errAlien
		}
		if d.path, err = d.notation.members(d.path[:0], d.data, &found, name); err != nil {
			return found, err
		}
		if len(d.path) == 0 || string(d.path[len(d.path)-1].name) != name {
			return found, errAlien
		}
		found = d.path[len(d.path)-1]
	}
	return found, nil
}

func named(members []value, name string) *value {
	for i := range members {
		if string(members[i].name) == name {
			return &members[i]
		}
	}
	return nil
}

func cloneHeaders(headers []kafka.Header) []kafka.Header {
	headers = slices.Clone(headers)
	for i := range headers {
		headers[i].Value = bytes.Clone(headers[i].Value)
	}
	return headers
}
