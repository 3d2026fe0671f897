package config

import (
	"maps"
	"slices"
)

// Change is one property in which two configs differ. It holds no secret, so a changed one goes from the mask to the mask.
type Change struct {
	Key string `json:"key"`
	// From is nil for a property that is added, and To for one that is removed.
	From *string `json:"from"`
	To   *string `json:"to"`
}

// Changes lists what turns one config into another, by key.
func Changes(from, to map[string]string) []Change {
	keys := map[string]string{}
	maps.Copy(keys, from)
	maps.Copy(keys, to)
	changes, shownFrom, shownTo := []Change{}, Masked(from), Masked(to)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		change := Change{shownKey(key), valueOrNil(shownFrom, key), valueOrNil(shownTo, key)}
		if change.From == nil || change.To == nil || from[key] != to[key] {
			changes = append(changes, change)
		}
	}
	return changes
}

func valueOrNil(properties map[string]string, key string) *string {
	if value, given := properties[key]; given {
		return &value
	}
	return nil
}
