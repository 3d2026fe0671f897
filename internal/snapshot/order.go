package snapshot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/schemas"
)

// Order says how the server sorts a table's keys. A frontier holds only for as long as its Order
// does. Checkpoints store its JSON form: add fields, but never rename one or change what it means.
type Order struct {
	Columns []OrderColumn `json:"columns,omitempty"`
}

// OrderColumn is one column of an Order.
type OrderColumn struct {
	Name       string       `json:"name"`
	Type       schemas.Type `json:"type"`
	Unsigned   bool         `json:"unsigned,omitempty"`
	Length     int          `json:"length,omitempty"`
	Scale      int          `json:"scale,omitempty"`
	Charset    string       `json:"charset,omitempty"`
	Collation  string       `json:"collation,omitempty"`
	Descending bool         `json:"descending,omitempty"`
	// Labels is a digest of an ENUM's or SET's labels, which give its numbers their meaning.
	Labels string `json:"labels,omitempty"`
}

func newOrderColumn(c *schemas.Column, descending bool) OrderColumn {
	column := OrderColumn{Name: c.Name, Type: c.Type, Unsigned: c.Unsigned, Length: c.Length, Scale: c.Scale, Descending: descending}
	switch c.Type {
	case schemas.Char, schemas.VarChar, schemas.Text:
		column.Charset = c.Charset
	case schemas.Enum, schemas.Set:
		column.Labels = fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(c.Labels, "\x00"))))
	}
	return column
}

// Equal reports whether keys mean the same, and sort alike, under both orders.
func (o Order) Equal(other Order) bool { return slices.Equal(o.Columns, other.Columns) }

// One question to the server is about this many values at most, and of about this size.
const (
	questionValues = 1000
	questionBytes  = 512 << 10
)

// AtOrBelow says for each key whether it is at or before bound in the server's order. No key is at
// or before the empty bound. It may be called while a pass is open, and between passes.
func (r *Reader) AtOrBelow(ctx context.Context, order Order, keys []Key, bound Key) ([]bool, error) {
	answers := make([]bool, len(keys))
	if bound == "" {
		return answers, nil
	}
	width := len(order.Columns)
	parts := make([]part, 0, width*(len(keys)+1))
	for _, key := range append(slices.Clip(keys), bound) {
		var err error
		if parts, err = key.appendParts(parts, width); err != nil {
			return nil, err
		}
	}
	signs := make([]int, len(keys)) // 0 for as long as a key ties with the bound
	for at, column := range order.Columns {
		limit := parts[width*len(keys)+at]
		var tied []int
		var values []part
		for i, sign := range signs {
			if value := parts[width*i+at]; sign == 0 && value != limit {
				tied, values = append(tied, i), append(values, value)
			}
		}
		compared, err := r.compare(ctx, column, values, limit)
		if err != nil {
			return nil, err
		}
		for i, sign := range compared {
			if signs[tied[i]] = sign; column.Descending {
				signs[tied[i]] = -sign
			}
		}
	}
	for i, sign := range signs {
		answers[i] = sign <= 0
	}
	return answers, nil
}

// compare returns the sign of each value's comparison with limit.
func (r *Reader) compare(ctx context.Context, column OrderColumn, values []part, limit part) ([]int, error) {
	signs := make([]int, 0, len(values))
	if column.Collation == "" && !column.isPrinted() {
		for _, value := range values {
			signs = append(signs, column.compare(value, limit))
		}
		return signs, nil
	}
	for len(signs) < len(values) {
		question, count := column.question(values[len(signs):], limit)
		err := r.ask(ctx, func(conn *mysql.Conn) error {
			answer, err := queryRow(conn, question, count)
			for _, sign := range answer {
				signs = append(signs, signOfText[sign])
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("compare values of the key column %s: %w", column.Name, err)
		}
	}
	return signs, nil
}

var signOfText = map[string]int{"-1": -1, "0": 0, "1": 1}

// question compares as many of the first values with limit as fit into one query.
func (c OrderColumn) question(values []part, limit part) (sql string, count int) {
	operand := func(value part) string {
		if c.Collation == "" {
			return c.literal(value)
		}
		return c.literal(value) + " COLLATE " + schemas.QuoteName(c.Collation)
	}
	var fields []string
	bound := operand(limit)
	for size := 0; len(fields) < min(len(values), questionValues) && size < questionBytes; size += len(fields[len(fields)-1]) {
		form := "STRCMP(%[1]s,%[2]s) AS s"
		if c.isPrinted() {
			form = "(%[1]s>%[2]s)-(%[1]s<%[2]s) AS s"
		}
		fields = append(fields, fmt.Sprintf(form, operand(values[len(fields)]), bound))
	}
	return "SELECT " + strings.Join(fields, ","), len(fields)
}

// isPrinted reports whether a key holds the column as the server prints it, which is not how it sorts.
func (c OrderColumn) isPrinted() bool {
	return c.Type == schemas.UUID || c.Type == schemas.Inet4 || c.Type == schemas.Inet6
}

// compare orders two values of a type that needs no collation.
func (c OrderColumn) compare(a, b part) int {
	switch c.Type {
	case schemas.Float, schemas.Double:
		return cmp.Compare(c.float(a), c.float(b))
	case schemas.Decimal:
		return unscaled(a).Cmp(unscaled(b))
	case schemas.Binary, schemas.VarBinary, schemas.Blob:
		return strings.Compare(a.bytes, b.bytes)
	}
	if c.isSigned() {
		return cmp.Compare(int64(a.number), int64(b.number))
	}
	return cmp.Compare(a.number, b.number)
}

func (c OrderColumn) isSigned() bool {
	return !c.Unsigned && c.Type != schemas.Bit && c.Type != schemas.Set
}

func (c OrderColumn) float(p part) float64 {
	if c.Type == schemas.Float {
		return float64(math.Float32frombits(uint32(p.number)))
	}
	return math.Float64frombits(p.number)
}

// unscaled reads a DECIMAL of either size.
func unscaled(p part) *big.Int {
	if p.bytes == "" {
		return big.NewInt(int64(p.number))
	}
	n := new(big.Int).SetBytes([]byte(p.bytes))
	if int8(p.bytes[0]) < 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(p.bytes))))
	}
	return n
}
