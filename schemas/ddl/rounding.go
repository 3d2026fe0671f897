package ddl

import "github.com/binwire/binwire/schemas"

// roundsValues reports whether ALTER TABLE gave a column a type that holds less of each value.
// The server then rounds the values, even in strict mode, and logs no row.
func roundsValues(old, table *schemas.Table, slots []columnSlot) bool {
	for i, slot := range slots {
		if slot.clause == nil || slot.oldName == "" {
			continue
		}
		was, wasKind := fineness(&old.Columns[findColumn(old.Columns, slot.oldName)])
		if now, kind := fineness(&table.Columns[i]); kind == wasKind && now < was {
			return true
		}
	}
	return false
}

// fineness ranks the types of one kind, such as numbers, by their digits after the point.
func fineness(c *schemas.Column) (rank int, kind schemas.Type) {
	const floatDigits, doubleDigits = 7, 16
	switch c.Type {
	case schemas.TinyInt, schemas.SmallInt, schemas.MediumInt, schemas.Int, schemas.BigInt, schemas.Decimal:
		return c.Scale, schemas.Decimal
	case schemas.Float:
		return valueOr(c.Declaration().Scale, floatDigits), schemas.Decimal
	case schemas.Double:
		return valueOr(c.Declaration().Scale, doubleDigits), schemas.Decimal
	case schemas.Date:
		return -1, schemas.DateTime
	case schemas.DateTime, schemas.Timestamp:
		return c.Scale, schemas.DateTime
	default:
		return c.Scale, c.Type
	}
}
