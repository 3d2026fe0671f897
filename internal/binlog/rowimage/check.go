package rowimage

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// ErrMismatch is wrapped by every error which says that the binlog contradicts a table's definition.
var ErrMismatch = errors.New("if the table was changed outside the binlog, read its definition again with snapshot.mode=recovery")

func mismatch(subject string, inBinlog, tracked any) error {
	return fmt.Errorf("%s is %v in the binlog but %v in the tracked definition; %w", subject, inBinlog, tracked, ErrMismatch)
}

// check returns the first difference between a stored column and its definition.
func (s *storedColumn) check(c *schemas.Column) error {
	if s.name != "" && !strings.EqualFold(s.name, c.Name) {
		return mismatch("the name", s.name, c.Name)
	}
	if declared := storedTypes[s.typ].declared; !slices.Contains(declared, c.Type) {
		return mismatch("the type", declared[0], c.Type)
	}
	return cmp.Or(s.checkCharset(c), s.checkSize(c), s.checkFlags(c), s.checkLabels(c))
}

func (s *storedColumn) checkCharset(c *schemas.Column) error {
	if charset := charsetOf(c); s.charset != "" && s.charset != charset {
		return mismatch("the character set", s.charset, charset)
	}
	return nil
}

func charsetOf(c *schemas.Column) string {
	if c.Type == schemas.Binary || c.Type == schemas.VarBinary || c.Type == schemas.Blob || c.Type == schemas.Vector {
		return "binary"
	}
	return c.Charset
}

func (s *storedColumn) checkSize(c *schemas.Column) error {
	switch s.typ {
	case typeChar, typeVarChar:
		return same("the length in bytes", s.length, c.Length*schemas.MaxCharBytes(charsetOf(c)))
	case typeBit:
		return same("the number of bits", s.length, c.Length)
	case typeDecimal:
		return cmp.Or(same("the precision", s.length, c.Length), same("the scale", s.scale, c.Scale))
	case typeTime, typeDateTime, typeTimestamp, typeOldTime, typeOldDateTime, typeOldTimestamp:
		return same("the number of fractional digits", s.scale, c.Scale)
	case typeEnum:
		return same("the size in bytes", int(s.size), min(1+len(c.Labels)/256, 2))
	case typeSet:
		size := bitmapSize(len(c.Labels))
		if size > 4 {
			size = max(size, 8)
		}
		return same("the size in bytes", int(s.size), size)
	default:
		return nil
	}
}

func same[T comparable](subject string, inBinlog, tracked T) error {
	if inBinlog != tracked {
		return mismatch(subject, inBinlog, tracked)
	}
	return nil
}

// checkFlags lets a definition allow nulls that the table does not: no value is the worse for it,
// and the server makes some columns NOT NULL unasked.
func (s *storedColumn) checkFlags(c *schemas.Column) error {
	if s.nullable && !c.Nullable {
		return mismatch("it", "nullable", "NOT NULL")
	}
	if s.isInteger() && s.unsigned != nil {
		return same("UNSIGNED", *s.unsigned, c.Unsigned)
	}
	return nil
}

func (s *storedColumn) checkLabels(c *schemas.Column) error {
	if s.labels == nil {
		return nil
	}
	if err := same("the number of labels", len(s.labels), len(c.Labels)); err != nil {
		return err
	}
	decode, supported := schemas.TextDecoder(c.Charset)
	if !supported {
		return nil
	}
	for i, label := range s.labels {
		if decode != nil {
			label = decode(nil, label)
		}
		if string(label) != c.Labels[i] {
			return mismatch(fmt.Sprintf("label %d", i+1), fmt.Sprintf("%q", label), fmt.Sprintf("%q", c.Labels[i]))
		}
	}
	return nil
}
