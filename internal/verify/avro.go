package verify

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/schemas"
)

// avroNotation reads Avro's binary encoding, under the schema whose id a record has. A decoder would make a map of each row.
type avroNotation struct {
	heads
	options *config.Avro
	source  func(id int64) (string, error)
	// headerPrefix begins the names of Apicurio's headers.
	headerPrefix string
}

func newAvroNotation(options *config.Avro, isKey bool, source func(int64) (string, error)) *avroNotation {
	n := &avroNotation{options: options, source: source, headerPrefix: "apicurio.value."}
	if isKey {
		n.headerPrefix = "apicurio.key."
	}
	return n
}

func (n *avroNotation) open(d *document, headers []kafka.Header) (err error) {
	id, prefix := n.idOf(d.data, headers)
	if id == nil {
		return errAlien
	}
	if d.head == nil || len(prefix) == 0 || !bytes.Equal(prefix, d.head.prefix) {
		name := prefix
		if len(name) == 0 {
			name = id
		}
		if d.head, err = n.intern(name, func() (*head, error) { return n.newHead(id, prefix, headers) }); err != nil {
			return err
		}
	}
	if s := d.head.schema; s.form == avroBytes && !s.optional && !n.options.Registry.Apicurio { // Confluent's leaves out the length
		d.root = value{form: avroBytes, start: len(prefix), bare: len(prefix), from: len(prefix), to: len(d.data), end: len(d.data)}
		return nil
	}
	return scanAvro(&d.root, d.data, len(prefix), d.head.schema, false)
}

// idOf gives nil for a record that names no schema.
func (n *avroNotation) idOf(data []byte, headers []kafka.Header) (id, prefix []byte) {
	for i := 0; n.options.IDInHeaders && i < len(headers); i++ {
		if h := headers[i]; strings.HasPrefix(h.Key, n.headerPrefix) && strings.HasSuffix(h.Key, "Id") && len(h.Value) == 8 {
			return h.Value, nil
		}
	}
	size := 8
	if n.options.ShortID {
		size = 4
	}
	if len(data) <= size || data[0] != 0 {
		return nil, nil
	}
	return data[1 : 1+size], data[:1+size]
}

func (n *avroNotation) newHead(id, prefix []byte, headers []kafka.Header) (*head, error) {
	var number int64
	for _, b := range id {
		number = number<<8 | int64(b)
	}
	text, err := n.source(number)
	if err != nil {
		return nil, err
	}
	h := &head{prefix: bytes.Clone(prefix)}
	h.headers = slices.DeleteFunc(cloneHeaders(headers), func(header kafka.Header) bool { return !strings.HasPrefix(header.Key, n.headerPrefix) })
	h.schema, err = parseAvroSchema(text, number)
	return h, err
}

func (*avroNotation) members(dst []value, data []byte, of *value, until string) ([]value, error) {
	at := of.bare
	for i, field := range of.schema.fields {
		name := of.schema.names[i]
		dst = append(dst, value{name: name})
		member, last := &dst[len(dst)-1], string(name) == until
		if err := scanAvro(member, data, at, field, !last); err != nil || last {
			return dst, err
		}
		at = member.end
	}
	of.to, of.end = at, at
	return dst, nil
}

// scanAvro reads the value at an offset. It looks for the end of a record only if asked to.
func scanAvro(v *value, data []byte, at int, s *schema, whole bool) (err error) {
	v.start, v.form, v.schema = at, s.form, s
	if s.optional {
		var branch int64
		if branch, at = avroLongAt(data, at); branch == s.nullBranch {
			v.form = nullForm
		}
	}
	v.bare, v.from, v.end = at, at, at
	switch {
	case v.form == nullForm:
	case s.size > 0:
		v.end += s.size
	case v.form == avroLong:
		_, v.end = avroLongAt(data, at)
	case v.form == structForm:
		for i := 0; whole && i < len(s.fields) && err == nil; i++ {
			v.end, err = skipAvro(data, v.end, s.fields[i])
		}
	case v.form == listForm:
		v.end, err = skipAvroList(data, at, s)
	default:
		v.from, v.end = avroBytesAt(data, at)
	}
	if v.to = v.end; v.end > len(data) {
		return errAlien
	}
	return err
}

func skipAvro(data []byte, at int, s *schema) (end int, err error) {
	var v value
	err = scanAvro(&v, data, at, s, true)
	return v.end, err
}

func skipAvroList(data []byte, at int, s *schema) (end int, err error) {
	for at <= len(data) && err == nil {
		var count int64
		switch count, at = avroLongAt(data, at); {
		case count == 0:
			return at, nil
		case count < 0: // the block's size follows
			_, at = avroBytesAt(data, at)
		case count > int64(len(data)):
			return at, errAlien
		}
		for ; count > 0 && err == nil; count-- {
			if s.keyed {
				_, at = avroBytesAt(data, at)
			}
			at, err = skipAvro(data, at, s.items)
		}
	}
	return at, errAlien
}

// avroLongAt and avroBytesAt give an end beyond the data for what is not all there.
func avroLongAt(data []byte, at int) (n int64, end int) {
	if at < len(data) {
		if n, size := binary.Varint(data[at:]); size > 0 {
			return n, at + size
		}
	}
	return 0, len(data) + 1
}

func avroBytesAt(data []byte, at int) (from, end int) {
	size, from := avroLongAt(data, at)
	if size < 0 || size > int64(len(data)) {
		return from, len(data) + 1
	}
	return from, from + int(size)
}

func (*avroNotation) write(dst []byte, p piece, as *schema) []byte {
	switch {
	case p.null:
		return binary.AppendVarint(dst, as.nullBranch)
	case as.optional:
		dst = binary.AppendVarint(dst, 1-as.nullBranch)
	}
	return append(dst, p.bare...)
}

func (n *avroNotation) name(name string) string { return schemas.AvroFieldName(name, n.options) }

func (*avroNotation) text(text string) string { return text }
