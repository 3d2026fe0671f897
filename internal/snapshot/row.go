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
	query := "SELECT " + t.selectList(t.fields, true) + " FROM " + definition.ID.Quoted() + where(conditions) + " LIMIT 1"
	err = r.ask(ctx, func(conn *mysql.Conn) (err error) {
		row, err = t.selectRow(conn, query)
		return err
	})
	return row, err
}

func (t *table) selectRow(conn *mysql.Conn, query string) ([]schemas.Value, error) {
	result, err := conn.Select(query)
	if err != nil {
		return nil, err
	}
	row, err := t.firstRow(result)
	return row, errors.Join(err, result.Close())
}

func (t *table) firstRow(result *mysql.Rows) ([]schemas.Value, error) {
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
