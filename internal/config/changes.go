package config

import (
	"maps"
	"slices"
	"strings"
)

// Change is one property in which two configs differ. It holds no secret, so a changed one goes from the mask to the mask.
type Change struct {
	Key string `json:"key"`
	// From is nil for a property that is added, and To for one that is removed.
	From *string `json:"from"`
	To   *string `json:"to"`
}

// Changes lists what turns one connector's config into another, by key. It passes over what no connector would notice:
// the space round a value that is no secret, and the letter case of a choice.
func Changes(from, to map[string]string) []Change {
	keys := map[string]string{}
	maps.Copy(keys, from)
	maps.Copy(keys, to)
	changes, shownFrom, shownTo, choices := []Change{}, Masked(from), Masked(to), choiceKeys(to)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		before, after := from[key], to[key]
		if !isSecretKey(key) {
			before, after = strings.TrimSpace(before), strings.TrimSpace(after)
		}
		same := before == after || choices[key] && strings.EqualFold(before, after)
		if change := (Change{shownKey(key), valueOrNil(shownFrom, key), valueOrNil(shownTo, key)}); !same || change.From == nil || change.To == nil {
			changes = append(changes, change)
		}
	}
	return changes
}

// choiceKeys finds the properties that take one of a few values, in any case.
func choiceKeys(properties map[string]string) map[string]bool {
	choices := map[string]bool{}
	add := func(prefix string, options []Option) {
		for _, option := range options {
			if len(option.Values) > 0 {
				choices[prefix+option.Name] = true
			}
		}
	}
	add("", connectorTable.options(""))
	add("", StageOptions(properties))
	for _, plugin := range converterPlugins() {
		for _, prefix := range []string{"key.converter.", "value.converter.", "header.converter."} {
			add(prefix, plugin.Options)
		}
	}
	return choices
}

func valueOrNil(properties map[string]string, key string) *string {
	if value, given := properties[key]; given {
		return &value
	}
	return nil
}
