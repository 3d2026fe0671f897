package verify

import (
	"bytes"
	"encoding/json"

	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/schemas"
)

// jsonNotation reads JsonConverter's records, with their schemas or without, whichever it writes now.
type jsonNotation struct {
	heads
	// wrapped says that it writes schemas.
	wrapped bool
}

const (
	schemaLead, payloadLead = `{"schema":`, `,"payload":`
	typedLead               = schemaLead + `{"type":`
	untypedLead             = schemaLead + "null" + payloadLead
)

func (n *jsonNotation) open(d *document, _ []kafka.Header) (err error) {
	wrapped := hasPrefix(d.data, typedLead) || n.wrapped && hasPrefix(d.data, untypedLead)
	if d.head == nil || wrapped != (len(d.head.prefix) > 0) || !bytes.HasPrefix(d.data, d.head.prefix) {
		if d.head, err = n.headOf(d.data, wrapped); err != nil {
			return err
		}
	}
	return scanJSON(&d.root, d.data, skipSpace(d.data, len(d.head.prefix)), false)
}

func hasPrefix(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && string(data[:len(prefix)]) == prefix
}

func (n *jsonNotation) headOf(data []byte, wrapped bool) (*head, error) {
	if !wrapped {
		return n.intern(nil, func() (*head, error) { return new(head), nil })
	}
	var text value
	if scanJSON(&text, data, len(schemaLead), true) != nil || !hasPrefix(data[text.end:], payloadLead) {
		return nil, errAlien
	}
	prefix := data[:text.end+len(payloadLead)]
	return n.intern(prefix, func() (*head, error) {
		var described *connectSchema
		if json.Unmarshal(data[text.start:text.end], &described) != nil {
			return nil, errAlien
		}
		return &head{prefix: bytes.Clone(prefix), schema: n.schemaOf(described)}, nil
	})
}

// connectSchema is a schema as JsonConverter writes it.
type connectSchema struct {
	Type, Name, Field string
	Optional          bool
	Parameters        struct{ Scale string }
	Fields            []connectSchema
}

func (n *jsonNotation) schemaOf(described *connectSchema) *schema {
	if described == nil {
		return nil
	}
	s := &schema{optional: described.Optional}
	if described.Type != string(schemas.ConnectStruct) {
		s.signature = signatureOf(described.Type, described.Name, described.Parameters.Scale)
	}
	for i := range described.Fields {
		s.addField(n.name(described.Fields[i].Field), n.schemaOf(&described.Fields[i]))
	}
	return s
}

func (*jsonNotation) members(dst []value, data []byte, of *value, until string) ([]value, error) {
	i := skipSpace(data, of.bare+1)
	for more := byteAt(data, i) != '}'; more; {
		if byteAt(data, i) != '"' {
			return dst, errAlien
		}
		end := closingQuote(data, i+1)
		name := data[i+1 : end]
		if i = skipSpace(data, end+1); byteAt(data, i) != ':' {
			return dst, errAlien
		}
		dst = append(dst, value{name: name})
		member, last := &dst[len(dst)-1], until != "" && string(name) == until
		if err := scanJSON(member, data, skipSpace(data, i+1), !last); err != nil || last {
			return dst, err
		}
		if i = skipSpace(data, member.end); byteAt(data, i) == ',' {
			i = skipSpace(data, i+1)
		} else {
			more = false
		}
	}
	if byteAt(data, i) != '}' {
		return dst, errAlien
	}
	of.to, of.end = i+1, i+1
	return dst, nil
}

// scanJSON reads the value at an offset. It looks for the end of an object only if asked to.
func scanJSON(v *value, data []byte, at int, whole bool) error {
	v.start, v.bare, v.from = at, at, at
	switch first := byteAt(data, at); first {
	case '"':
		v.form, v.from, v.to = jsonText, at+1, closingQuote(data, at+1)
		v.end = v.to + 1
	case '{', '[':
		if v.form = structForm; first == '[' {
			v.form = listForm
		} else if !whole {
			return nil
		}
		v.to = closingBracket(data, at) + 1
		v.end = v.to
	default:
		end := at
		for end < len(data) && data[end] > ' ' && data[end] != ',' && data[end] != '}' && data[end] != ']' {
			end++
		}
		if v.form, v.to, v.end = jsonLiteral, end, end; end == at {
			return errAlien
		}
		if first == 'n' && string(data[at:end]) == "null" {
			v.form = nullForm
		}
	}
	if v.end > len(data) {
		return errAlien
	}
	return nil
}

// byteAt is 0 beyond the end.
func byteAt(data []byte, i int) byte {
	if i < len(data) {
		return data[i]
	}
	return 0
}

func skipSpace(data []byte, i int) int {
	for i < len(data) && data[i] <= ' ' && data[i] != 0 {
		i++
	}
	return i
}

// closingQuote and closingBracket give the length of data if there is none.
func closingQuote(data []byte, from int) int {
	for i := from; ; i++ {
		next := bytes.IndexByte(data[i:], '"')
		if next < 0 {
			return len(data)
		}
		i += next
		escapes := 0
		for data[i-1-escapes] == '\\' { // the opening quote ends that
			escapes++
		}
		if escapes%2 == 0 {
			return i
		}
	}
}

func closingBracket(data []byte, i int) int {
	for depth := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = closingQuote(data, i+1)
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(data)
}

func (*jsonNotation) write(dst []byte, p piece, _ *schema) []byte { return append(dst, p.bare...) }

func (n *jsonNotation) name(name string) string { return n.text(name) }

func (*jsonNotation) text(text string) string {
	quoted := schemas.AppendJSONText(nil, text)
	return string(quoted[1 : len(quoted)-1])
}
