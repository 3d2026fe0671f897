package config

import (
	"maps"
	"strings"
	"testing"
)

func TestOnlyWhatAConnectorNoticesIsAChange(t *testing.T) {
	stored := map[string]string{
		"database.password": "a", "database.user": "cdc", "snapshot.mode": "initial", "value.converter.schemas.enable": "false",
		"transforms": "u", "transforms.u.type": "io.debezium.transforms.ExtractNewRecordState", "transforms.u.replace.null.with.default": "true",
		"transforms.u.add.fields.prefix": "true",
	}
	for edit, changed := range map[string]bool{
		"database.password=a ": true, "database.password=A": true, "database.user=CDC": true, "transforms.u.add.fields.prefix=TRUE": true, "new=": true,
		"database.user= cdc\t": false, "snapshot.mode=Initial ": false, "value.converter.schemas.enable=FALSE": false,
		"transforms.u.replace.null.with.default=True": false,
	} {
		key, value, _ := strings.Cut(edit, "=")
		edited := maps.Clone(stored)
		edited[key] = value
		if changes := Changes(stored, edited); len(changes) > 0 != changed {
			t.Errorf("%q gives %v", edit, changes)
		}
	}
}

// TestEveryChoiceIsTakenInAnyCase holds what Changes relies on.
func TestEveryChoiceIsTakenInAnyCase(t *testing.T) {
	problems := func(key, value string) int {
		_, err := ParseConnector(map[string]string{key: value}, nil)
		return strings.Count(err.Error(), "\n")
	}
	for _, option := range connectorTable.options("") {
		for _, value := range option.Values {
			if want := problems(option.Name, value); problems(option.Name, " "+strings.ToUpper(value)) != want || problems(option.Name, strings.ToLower(value)+" ") != want {
				t.Errorf("%s=%s depends on its spelling", option.Name, value)
			}
		}
	}
}
