package verify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/schemas"
)

// A label is the name, form and content of some values, and becomes text only for a difference. These bound its bytes.
const (
	longestKeyPart = 3072
	longestRowPart = 48
	longestRow     = 200
)

func appendLabel(dst []byte, name string, d *document, v *value, withheld bool, limit int) []byte {
	f, content := v.form, d.content(v)
	if withheld {
		f, content = withheldForm, nil
	}
	cut := len(content) > limit
	dst = appendSized(append(appendSized(dst, name), byte(f)), content[:min(len(content), limit)])
	if cut {
		dst = appendCut(dst)
	}
	return dst
}

func appendCut(dst []byte) []byte { return append(dst, 0, byte(cutForm), 0) }

// labelRow is for a row that its record's key does not identify.
func (d *digester) labelRow(s *subject, l *layout) {
	label := d.entry.label[:0]
	if s.matching == byColumns {
		for _, c := range l.identifying {
			label = appendLabel(label, c.leaf.Name, &d.value, &d.row[c.member], c.leaf.Withheld, longestKeyPart)
		}
	}
	for i := 0; s.matching == byCount && i < len(l.columns); i++ {
		if len(label) > longestRow {
			label = appendCut(label)
			break
		}
		c := &l.columns[i]
		label = appendLabel(label, c.leaf.Name, &d.value, &d.row[c.member], c.leaf.Withheld, longestRowPart)
	}
	d.entry.label = label
}

// show spells a label as in `id=7, code="a"`. All that is not printable is escaped.
func (s *subject) show(label []byte) string {
	var text strings.Builder
	for len(label) > 0 {
		var name, content []byte
		name, label = cutSized(label)
		f := form(label[0])
		if content, label = cutSized(label[1:]); f == cutForm {
			text.WriteString("...")
			continue
		}
		if text.Len() > 0 {
			text.WriteString(", ")
		}
		if len(name) > 0 {
			text.WriteString(printable(string(name)) + "=")
		}
		text.WriteString(showValue(f, content, s.leafNamed(string(name))))
	}
	return text.String()
}

func (s *subject) leafNamed(name string) *envelope.Leaf {
	if i := slices.IndexFunc(s.outline.Key, func(leaf envelope.Leaf) bool { return leaf.Name == name }); i >= 0 {
		return &s.outline.Key[i]
	}
	return s.fields[name]
}

// showValue spells dates, decimals and bytes much as SELECT would, given the leaf.
func showValue(f form, content []byte, leaf *envelope.Leaf) string {
	s := cmp.Or(leaf, &envelope.Leaf{Schema: new(schemas.Schema)}).Schema
	switch {
	case f == withheldForm:
		return "<masked>"
	case f == nullForm:
		return "NULL"
	case s.Name == schemas.LogicalDecimal:
		scale, _ := strconv.Atoi(s.Parameter("scale")) // written by schemas.ConnectColumn
		if number := numberOf(asNumber, f, content, s); number != nil {
			return number.FloatString(scale)
		}
	case schemas.TimeCountOf(s.Name).IsMoment():
		if nanos := numberOf(asMoment, f, content, s); nanos != nil && nanos.IsInt() {
			seconds, rest := new(big.Int).DivMod(nanos.Num(), big.NewInt(1e9), new(big.Int))
			return strings.TrimSuffix(time.Unix(seconds.Int64(), rest.Int64()).UTC().Format("2006-01-02 15:04:05.999999"), " 00:00:00")
		}
	}
	return showContent(unescaped(f, content, s.Type == schemas.ConnectBytes))
}

// unescaped gives a JSON string in the form that Avro has for it.
func unescaped(f form, content []byte, isBytes bool) (form, []byte) {
	if f != jsonText {
		return f, content
	}
	quoted, text, decoded := []byte(`"`+string(content)+`"`), string(content), []byte(nil)
	if isBytes && json.Unmarshal(quoted, &decoded) == nil {
		return avroBytes, decoded
	}
	_ = json.Unmarshal(quoted, &text) // one that is cut inside an escape stays as it is written
	return plainText, []byte(text)
}

func showContent(f form, content []byte) string {
	switch f {
	case plainText:
		return strconv.Quote(string(content))
	case avroBytes:
		return fmt.Sprintf("0x%x", content)
	default:
		return printable(literalOf(f, content))
	}
}

func printable(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}
