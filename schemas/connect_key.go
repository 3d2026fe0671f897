package schemas

import (
	"slices"

	"github.com/binwire/binwire/internal/config"
)

// MessageKey lists the columns of the key of the table's events: those that message.key.columns
// picks, or else the table's own. It matches regular expressions, so keep it off the path of a row.
func (t *Table) MessageKey(types config.Types) ([]string, error) {
	var visible []string
	own := slices.Clone(t.Key)
	for i := range t.Columns {
		if column := &t.Columns[i]; column.Hidden {
			own = slices.DeleteFunc(own, func(name string) bool { return name == column.Name })
		} else {
			visible = append(visible, column.Name)
		}
	}
	if chosen, err := types.Rules.Key(t.ID.String(), visible); chosen != nil || err != nil {
		return chosen, err
	}
	return own, nil
}
