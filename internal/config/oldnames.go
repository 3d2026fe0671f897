package config

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
)

// An oldName is one that Debezium 1.x gave a property. A name that ends in a dot stands for all that begin with it.
type oldName struct {
	old, today string
	// convert, if set, gives today's value.
	convert func(value, prefix string) string
}

var oldNames = []oldName{
	{old: "database.server.name", today: "topic.prefix"},
	{old: "database.whitelist", today: "database.include.list"},
	{old: "database.blacklist", today: "database.exclude.list"},
	{old: "table.whitelist", today: "table.include.list"},
	{old: "table.blacklist", today: "table.exclude.list"},
	{old: "column.whitelist", today: "column.include.list"},
	{old: "column.blacklist", today: "column.exclude.list"},
	{old: "heartbeat.topics.prefix", today: "topic.heartbeat.prefix"},
	{old: "transaction.topic", today: "topic.transaction", convert: topicSuffix},
	{old: "sanitize.field.names", today: "field.name.adjustment.mode", convert: adjustmentMode},
	{old: "database.serverTimezone", today: "database.connectionTimeZone"},
	{old: "database.history.store.only.monitored.tables.ddl", today: history + ".store.only.captured.tables.ddl"},
	{old: "database.history", today: history},
	{old: "database.history.", today: history + "."},
}

// oldSnapshotModes are honoured in any config, since nothing else could be meant by them.
var oldSnapshotModes = map[string]string{"schema_only": "no_data", "schema_only_recovery": "recovery", "never": "no_data"}

func topicSuffix(topic, prefix string) string {
	return strings.TrimPrefix(strings.ReplaceAll(topic, "${database.server.name}", prefix), prefix+".")
}

func adjustmentMode(sanitize, _ string) string {
	if mode, known := map[string]string{"true": "avro", "false": "none"}[strings.ToLower(sanitize)]; known {
		return mode
	}
	return sanitize
}

func findOldName(key string) (oldName, bool) {
	for _, name := range oldNames {
		if rest, found := strings.CutPrefix(key, name.old); found && (rest == "" || strings.HasSuffix(name.old, ".")) {
			name.today += rest
			return name, true
		}
	}
	return oldName{}, false
}

// modernized is a connector's properties under today's names.
type modernized struct {
	given, properties map[string]string
	// today maps each old name that was given to today's, and taken maps today's name to the old one that stands for it.
	today, taken map[string]string
	// ignored lists the old names that have no effect, and ambiguous the filters among them that nothing replaces.
	ignored, ambiguous []string
}

// modernize reads a config that has no topic.prefix as Debezium 1.x did. Beside topic.prefix, Debezium
// ignores the old names, and so do we, or a config that works there would publish something else here.
func modernize(given map[string]string) *modernized {
	m := &modernized{given: given, properties: maps.Clone(given), today: map[string]string{}, taken: map[string]string{}}
	prefix := strings.TrimSpace(given["database.server.name"])
	early := prefix != "" && !isSet(given, "topic.prefix")
	for _, key := range slices.Sorted(maps.Keys(given)) {
		name, isOld := findOldName(key)
		if !isOld || !isSet(given, key) {
			continue
		}
		delete(m.properties, key)
		m.today[key] = name.today
		switch superseded := isSet(m.properties, name.today); {
		case early && !superseded:
			m.taken[name.today], m.properties[name.today] = key, given[key]
			if name.convert != nil {
				m.properties[name.today] = name.convert(strings.TrimSpace(given[key]), prefix)
			}
		case !superseded && strings.HasSuffix(name.today, ".list"):
			m.ambiguous = append(m.ambiguous, key)
		default:
			m.ignored = append(m.ignored, key)
		}
	}
	if early && !isSet(given, "schema.name.adjustment.mode") { // the default of 1.x, which is part of a key's bytes
		m.properties["schema.name.adjustment.mode"] = "avro"
	}
	if early && !isSet(given, "database.server.id") { // 1.x drew one at random; this one is far above those that people choose
		m.properties["database.server.id"] = fmt.Sprint(1<<31 | crc32.ChecksumIEEE([]byte(given["name"]+" "+prefix)))
	}
	mode := strings.ToLower(strings.TrimSpace(given["snapshot.mode"]))
	if today, isOld := oldSnapshotModes[mode]; isOld {
		m.properties["snapshot.mode"], m.today["snapshot.mode="+mode] = today, "snapshot.mode="+today
		if mode == "never" && !isSet(given, StartupModeKey) { // it streamed from the oldest binlog
			m.properties[StartupModeKey], m.today["snapshot.mode=never"] = string(StartAtEarliest), StartupModeKey+"="+string(StartAtEarliest)
		}
	}
	return m
}

// report puts the findings in the user's own names, and adds those about the old ones.
func (m *modernized) report(found *findings) {
	for i, problem := range found.problems {
		if old, taken := m.taken[problem.Key]; taken {
			found.problems[i].Key = old
		}
	}
	for i, key := range found.unused {
		if old, taken := m.taken[key]; taken {
			found.unused[i] = old
		}
	}
	found.unused = append(found.unused, m.ignored...)
	slices.Sort(found.unused)
	found.given = m.given
	for _, key := range m.ambiguous {
		found.refuse(key, "beside topic.prefix, Debezium ignores this old name and publishes everything; use "+m.today[key]+", or remove it")
	}
}
