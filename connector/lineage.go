package connector

import (
	"slices"

	"github.com/binwire/binwire/schemas/ddl"
)

// noteLineage keeps with a statement's versions what their definitions cannot show: the names that tables and columns had before.
// A table that has diverged stays so under its new name.
func (a *assembler) noteLineage(effect *ddl.Effect) {
	added := a.history.versionsOf(effect)
	for i := range added {
		version, id := &added[i], added[i].ID
		version.FormerColumns = effect.FormerColumns[id]
		for _, rename := range slices.Backward(effect.Renamed) {
			if rename.To == id && !rename.Swap && version.Table != nil {
				id, version.FormerName = rename.From, rename.From
			}
		}
		if why := a.diverged[id.String()]; why != "" && id != version.ID {
			a.diverge(version.ID, why)
		}
	}
}
