package schemas

import (
	"bytes"
	"crypto"
	_ "crypto/md5" // Each of these imports links digests that a mask can name.
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha3"
	_ "crypto/sha512"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"math"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/binwire/binwire/internal/config"
)

// concealment holds the settings of the rules toAsterisks, toHash and toPrefix.
type concealment struct {
	mask *config.ColumnMask
	// length is the most that toHash or toPrefix keeps.
	length int
	// first is what toPrefix applies before it cuts, unless it is nil.
	first *Conversion
}

// mask returns the conversion that hides a column, and hides the default in its schema too.
func mask(column *Column, schema *Schema, m *config.ColumnMask) (*Conversion, error) {
	if !slices.Contains(textTypes, column.Type) && column.Type != Inet4 && column.Type != Inet6 {
		return nil, fmt.Errorf("%s picks it, but only text can be masked, and a %s would be published whole; narrow that property",
			m.Property, column.typeName())
	}
	c := &Conversion{rule: toHash, concealment: &concealment{mask: m, length: math.MaxInt}, schema: schema}
	if length := column.Declaration().Length; length != nil && *length > 0 {
		c.length = *length
	}
	if m.Digest == 0 {
		c.rule, c.forNull = toAsterisks, new(TextValue(bytes.Repeat([]byte("*"), m.Asterisks)))
	}
	schema.addParameter("masked", "true")
	schema.Default = c.convertDefault(schema.Default)
	return c, nil
}

// truncate marks the schema of any column that may be longer, as Debezium does, but cuts only strings and binary strings.
func truncate(column *Column, schema *Schema, whole *Conversion, length int) *Conversion {
	if declared := column.Declaration().Length; declared != nil && *declared <= length {
		return whole
	}
	schema.addParameter("truncateLength", strconv.Itoa(length))
	if schema.Type != ConnectString && (schema.Type != ConnectBytes || schema.Name != "") {
		return whole
	}
	c := &Conversion{rule: toPrefix, concealment: &concealment{length: length, first: whole}, schema: schema}
	c.forNull = new(whole.Null())
	c.cut(c.forNull)
	return c
}

func (c *Conversion) prefix(slot *Value, out *Converted) error {
	if c.first == nil {
		out.Value = *slot
	} else if err := c.first.Apply(slot, out); err != nil {
		return err
	}
	c.cut(&out.Value)
	return nil
}

// cut counts text in UTF-16 units, and drops a character that it would have to halve.
func (c *Conversion) cut(v *Value) {
	if len(v.Bytes) <= c.length {
		return
	}
	if v.Kind != KindText {
		v.Bytes = v.Bytes[:c.length]
		return
	}
	for end, units := 0, 0; end < len(v.Bytes); {
		r, size := utf8.DecodeRune(v.Bytes[end:])
		if units += utf16.RuneLen(r); units > c.length {
			v.Bytes = v.Bytes[:end]
		}
		end += size
	}
}

// digests holds a state for each algorithm that has been used.
type digests [crypto.SHA512_256 + 1]hash.Hash

func (c *Conversion) hash(text []byte, out *Converted) {
	if out.digests == nil {
		out.digests = new(digests)
	}
	digest := &out.digests[c.mask.Digest]
	if *digest == nil {
		*digest = c.mask.Digest.New()
	}
	if c.mask.Serialized {
		out.setBytes(KindBytes, appendSerialized(out.buffer, text))
		text = out.Bytes
	}
	h := *digest
	h.Reset()
	h.Write(c.mask.Salt)
	h.Write(text)
	sum := h.Sum(out.buffer)
	out.setBytes(KindText, hex.AppendEncode(sum, sum))
	out.Bytes = out.Bytes[len(sum):][:min(2*len(sum), c.length)]
}

// appendSerialized appends what Java's ObjectOutputStream writes for a string: a header,
// the length, and UTF-8 in which NUL takes two bytes and each surrogate three.
func appendSerialized(dst, text []byte) []byte {
	size := len(text)
	for _, b := range text {
		if b == 0 {
			size++
		} else if b >= 0xf0 {
			size += 2
		}
	}
	const streamHeader, shortString, longString = "\xac\xed\x00\x05", 0x74, 0x7c
	if dst = append(dst, streamHeader...); size <= math.MaxUint16 {
		dst = binary.BigEndian.AppendUint16(append(dst, shortString), uint16(size))
	} else {
		dst = binary.BigEndian.AppendUint64(append(dst, longString), uint64(size))
	}
	for len(text) > 0 {
		r, n := utf8.DecodeRune(text)
		switch {
		case r == 0:
			dst = append(dst, 0xc0, 0x80)
		case r > 0xffff:
			high, low := utf16.EncodeRune(r)
			dst = appendSurrogate(appendSurrogate(dst, high), low)
		default:
			dst = append(dst, text[:n]...)
		}
		text = text[n:]
	}
	return dst
}

func appendSurrogate(dst []byte, unit rune) []byte {
	return append(dst, 0xe0|byte(unit>>12), 0x80|byte(unit>>6&0x3f), 0x80|byte(unit&0x3f))
}

// Concealed reports whether any of the table's columns is masked or truncated. It matches regular expressions, so keep it off the path of a row.
func (t *Table) Concealed(format *config.Format) bool {
	return slices.ContainsFunc(t.Columns, func(c Column) bool { return format.Conceals(t.ID.Database, t.ID.Name, c.Name) })
}

// Conceals reports whether a conversion masks or truncates. c may be nil.
func (c *Conversion) Conceals() bool { return c != nil && c.concealment != nil }
