package config

import (
	"errors"
	"strings"
)

var signalRows = table[connectorDraft]{
	honour(signalTableKey, "", "the db.table whose inserted rows are [signals](snapshots.md#signals); it is captured whatever the filters say",
		into(func(c *connectorDraft) *[]string { return &c.Filter.signalTables }, tableNames)),
}

func tableNames(value string) (names []string, err error) {
	for name := range strings.SplitSeq(strings.NewReplacer("`", "", `"`, "").Replace(value), ",") {
		if name = strings.TrimSpace(name); !strings.Contains(name, ".") {
			return nil, errors.New("write the table as db.table")
		}
		names = append(names, name)
	}
	return names, nil
}
