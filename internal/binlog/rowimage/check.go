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
	return cmp.Or(s.checkType(c), s.checkCharset(c), s.checkSize(c), s.checkFlags(c), s.checkLabels(c))
}

func (s *storedColumn) checkType(c *schemas.Column) error {
	if declared := storedTypes[s.typ].declared; !slices.Contains(declared, c.Type) {
		return mismatch("the type", declared[0], c.Type)
	}
	return nil
}

func (s *storedColumn) checkCharset(c *schemas.Column) error {
	if charset := charsetOf(c); s.charset != "" && s.charset != charset {
		return mismatch("the character set", s.charset, charset)
	}
	return nil
}

func charsetOf(c *schemas.Column) string {
	return cmp.Or(c.Charset, binaryCharset)
}

func (s *storedColumn) checkSize(c *schemas.Column) error {
	switch s.typ {
	case typeChar, typeVarChar:
		if c.Type == schemas.Vector {
			return nil
		}
		return same("the length in bytes", s.length, cmp.Or(identifierSizes[c.Type], c.Length*schemas.MaxCharBytes(charsetOf(c))))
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
	if s.isInteger() && s.unsigned != nil && !s.afterYear {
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
	for i, stored := range s.labels {
		if label := labelText(stored, c.Charset); label != labelText([]byte(c.Labels[i]), binaryCharset) {
			return mismatch(fmt.Sprintf("label %d", i+1), fmt.Sprintf("%q", label), fmt.Sprintf("%q", c.Labels[i]))
		}
	}
	return nil
}

// labelText returns a label as UTF-8, which one in the binary character set is taken to be.
func labelText(stored []byte, charset string) string {
	if decode, _ := schemas.TextDecoder(charset); decode != nil {
		return string(decode(nil, stored))
	}
	return string(appendValidUTF8(nil, stored))
}

// addedPrefixes start the names of the columns that a server adds after a table's own: MariaDB's
// for a unique key on long values, and that of ApsaraDB RDS for a table with no key.
var addedPrefixes = []string{"DB_ROW_HASH_", "__#alibaba_rds_row_id#__"}

func (s *storedColumn) addedByServer() bool {
	return s.typ == typeLongLong && slices.ContainsFunc(addedPrefixes, func(start string) bool { return strings.HasPrefix(s.name, start) })
}

// checkCount lets the binlog have more columns than t only if their names show them to be the server's.
func checkCount(stored []storedColumn, t *schemas.Table) error {
	extra := stored[min(len(t.Columns), len(stored)):]
	if len(stored) >= len(t.Columns) && !slices.ContainsFunc(extra, func(s storedColumn) bool { return !s.addedByServer() }) {
		return nil
	}
	err := mismatch("the number of columns", len(stored), len(t.Columns))
	if len(extra) == 1 && extra[0].typ == typeLongLong && extra[0].name == "" && len(t.Key) == 0 {
		err = fmt.Errorf("%w; if the server adds a hidden row id to tables with no key, give this one a primary key or set binlog_row_metadata=FULL", err)
	}
	return fmt.Errorf("table %s: %w", t.ID, err)
}
