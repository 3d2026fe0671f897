package ddl

import (
	"cmp"
	"slices"

	"github.com/binwire/binwire/schemas"
)

// generatedKey is the column that sql_generate_invisible_primary_key adds.
const generatedKey = "my_row_id"

// hasGeneratedKey goes by the key's shape, as MySQL does, so one that was declared by hand counts too.
func hasGeneratedKey(table *schemas.Table) bool {
	primary := findIndex(table.Indexes, primaryIndex)
	if primary < 0 || table.Engine != "" || findColumn(table.Columns, generatedKey) != 0 {
		return false
	}
	first, key := &table.Columns[0], table.Indexes[primary].Columns
	return first.Type == schemas.BigInt && first.Unsigned && first.Declaration().Automatic && first.Declaration().Invisible &&
		len(key) == 1 && sameName(key[0], generatedKey)
}

// keepFirst moves an old column back in front of those that a statement has placed FIRST.
func keepFirst(slots []columnSlot, name string) []columnSlot {
	at := slices.IndexFunc(slots, func(slot columnSlot) bool { return sameName(slot.oldName, name) })
	if at <= 0 {
		return slots
	}
	return slices.Concat(slots[at:at+1], slots[:at], slots[at+1:])
}

func (a *alterTable) applyVisibility(table *schemas.Table, slots []columnSlot) {
	for i := range slots {
		name, was := cmp.Or(slots[i].oldName, slots[i].name()), table.Columns[i].Declaration().Invisible
		if is := containsName(a.madeInvisible, name) || was && !containsName(a.madeVisible, name); is != was {
			table.Columns[i].Redeclare(func(d *schemas.Declaration) { d.Invisible = is })
		}
	}
}
