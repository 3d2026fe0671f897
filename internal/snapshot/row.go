package snapshot

import (
	"context"
	"errors"

	"github.com/binwire/binwire/internal/binlog/rowimage"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/schemas"
)

// ErrNoRow says that a table has no row with the given key.
var ErrNoRow = errors.New("the table no longer has the row")

// Row reads the wanted columns of a row as it is now. The row is that whose key columns have the
// values in the slots of like. Unlike the Reader's other methods, any goroutine may call it.
func (r *Reader) Row(ctx context.Context, definition *schemas.Table, wanted []bool, key []int, like []schemas.Value) (row []schemas.Value, err error) {
	t := &table{Target: Target{Table: definition, Wanted: wanted}}
	t.chooseFields(!r.server.MariaDB)
	conditions := make([]string, len(key))
	for i, column := range key {
		c := &definition.Columns[column]
		conditions[i] = t.column(c.Name) + "<=>" + slotLiteral(c, like[column])
	}
	err = r.ask(ctx, func(conn *mysql.Conn) (err error) {
		row, err = t.selectRow(conn, t.indexed()+where(conditions))
		return err
	})
	return row, err
}

// selectRow reads the first row that a query with this FROM clause has.
func (t *table) selectRow(conn *mysql.Conn, from string) (row []schemas.Value, err error) {
	err = withJSONTypes(false, func(jsonTypes bool) error {
		result, err := conn.Select("SELECT " + t.selectList(t.fields, jsonTypes) + " FROM " + from + " LIMIT 1")
		if err != nil {
			return err
		}
		row, err = t.firstRow(result, jsonTypes)
		return errors.Join(err, result.Close())
	})
	return row, err
}

func (t *table) firstRow(result *mysql.Rows, jsonTypes bool) ([]schemas.Value, error) {
	fields, err := withTypes(t.fields, result.Types)
	if err != nil {
		return nil, err
	}
	decoder, err := rowimage.NewResultDecoder(t.Table, fields)
	if err != nil {
		return nil, err
	}
	image, found, err := result.Append(nil)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, ErrNoRow
	}
	if !jsonTypes && decoder.NeedsJSONTypes(image) {
		return nil, errNeedsJSONTypes
	}
	row := make([]schemas.Value, len(t.Table.Columns))
	_, err = decoder.Decode(image, row, new([]byte))
	return row, err
}

// slotLiteral writes a value as it is published, where text and labels are UTF-8 whatever the column stores.
func slotLiteral(c *schemas.Column, slot schemas.Value) string {
	switch slot.Kind {
	case schemas.KindNull:
		return "NULL"
	case schemas.KindBytes:
		return textLiteral("binary", string(slot.Bytes))
	case schemas.KindText:
		return textLiteral("utf8mb4", string(slot.Bytes))
	default:
		column := OrderColumn{Type: c.Type, Unsigned: c.Unsigned, Length: c.Length, Scale: c.Scale}
		return column.literal(part{number: slot.Bits, bytes: string(slot.Bytes)})
	}
}
