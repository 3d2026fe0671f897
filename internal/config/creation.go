package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dlclark/regexp2/v2"
)

// TopicGroup says how the topics that it covers are created.
type TopicGroup struct {
	Name string
	// Partitions and ReplicationFactor are -1 for the broker's default.
	Partitions, ReplicationFactor int
	Configs                       map[string]string

	include, exclude []*regexp2.Regexp
}

// TopicGroups are tried in order, and the last is the default. Without any, topics are left to the broker.
type TopicGroups []TopicGroup

// For returns the group of a topic. There has to be one at least.
func (groups TopicGroups) For(topic string) (*TopicGroup, error) {
	var failure error
	matches := func(expression *regexp2.Regexp) bool {
		matched, err := expression.MatchString(topic)
		if err != nil {
			failure = fmt.Errorf("an expression under %s takes too long on the topic %s; simplify it", creationPrefix+"*", topic)
		}
		return matched || err != nil
	}
	last := len(groups) - 1
	for i := range last {
		if slices.ContainsFunc(groups[i].include, matches) && !slices.ContainsFunc(groups[i].exclude, matches) {
			return &groups[i], failure
		}
	}
	return &groups[last], failure
}

const (
	creationPrefix = "topic.creation."
	groupsKey      = creationPrefix + "groups"
	defaultGroup   = "default"
	stateTopicKey  = "state.storage.topic"
)

var workerCreationRows = table[Worker]{
	honour(creationPrefix+"enable", "true", "whether connectors' topic.creation.* properties count",
		toggle(func(w *Worker) *bool { return &w.IgnoresTopicGroups }, "false", "true")),
}

// creationRows only make the keys known: parseTopicGroups reads them, since which of them count depends on the list of groups.
var creationRows = table[connectorDraft]{
	honour(stateTopicKey, "", "the compacted topic for the connector's state, which no other may share; unset, [a name of its own](security.md#topics-that-are-made-beforehand)",
		into(func(c *connectorDraft) *string { return &c.StateTopic }, topicName)),
	honour(creationPrefix+"default.partitions", "", "the partitions of a topic that has to be created; -1 is the broker's default; unset, topics are left to the broker",
		check[connectorDraft](partitionCount)),
	honour(creationPrefix+"default.replication.factor", "", "its replicas; -1 is the broker's default", check[connectorDraft](brokerCount)),
	honour(groupsKey, "", "groups of topics with rules of their own, which are tried in order", anyText[connectorDraft]()),
	ignoreInConnector("it is a property of the worker", creationPrefix+"enable"),
	honourEach(creationPrefix+"*", "GROUP.include and GROUP.exclude are expressions for whole names; GROUP.partitions and GROUP.replication.factor win over the default group's; "+
		"any other GROUP.SETTING is a setting of the topic", readElsewhere[connectorDraft]),
}

func parseTopicGroups(c *Connector, worker *Worker, found *findings) {
	var names []string
	for _, name := range append(listItems(found.given[groupsKey]), defaultGroup) {
		names = append(slices.DeleteFunc(names, func(other string) bool { return other == defaultGroup }), name)
	}
	settings := sortIntoGroups(names, worker, found)
	if len(settings) == 0 {
		return
	}
	var fallback TopicGroup
	for _, key := range []string{"partitions", "replication.factor"} {
		if settings[defaultGroup][key] == "" {
			found.refuse(creationPrefix+"default."+key, "the other topic.creation properties require it; set it to a number, or to -1 for the broker's default")
		}
	}
	// The table has reported what is wrong with these two.
	fallback.Partitions, _ = partitionCount(settings[defaultGroup]["partitions"])
	fallback.ReplicationFactor, _ = brokerCount(settings[defaultGroup]["replication.factor"])
	delete(settings[defaultGroup], "partitions")
	delete(settings[defaultGroup], "replication.factor")
	for _, name := range names {
		group := fallback
		group.Name, group.Configs = name, map[string]string{}
		for key, value := range settings[name] {
			if err := group.set(key, value); err != nil {
				found.refuse(creationPrefix+name+"."+key, err.Error())
			}
		}
		c.TopicGroups = append(c.TopicGroups, group)
	}
}

// sortIntoGroups gives each key to the group with the longest name that starts it, and reports the others as unused.
func sortIntoGroups(names []string, worker *Worker, found *findings) map[string]map[string]string {
	settings := map[string]map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(found.given)) {
		rest, ours := strings.CutPrefix(key, creationPrefix)
		if !ours || rest == "enable" || !isSet(found.given, key) {
			continue
		}
		group := ""
		for _, name := range names {
			if strings.HasPrefix(rest, name+".") && len(name) > len(group) {
				group = name
			}
		}
		switch {
		case worker.IgnoresTopicGroups, group == "" && key != groupsKey, rest == "default.include", rest == "default.exclude":
			found.unused = append(found.unused, key)
		case group != "":
			if settings[group] == nil {
				settings[group] = map[string]string{}
			}
			settings[group][rest[len(group)+1:]] = strings.TrimSpace(found.given[key])
		}
	}
	slices.Sort(found.unused)
	return settings
}

func (g *TopicGroup) set(key, value string) (err error) {
	switch key {
	case "partitions":
		g.Partitions, err = partitionCount(value)
	case "replication.factor":
		g.ReplicationFactor, err = brokerCount(value)
	case "include":
		g.include, err = topicPatterns(value)
	case "exclude":
		g.exclude, err = topicPatterns(value)
	default:
		g.Configs[key] = value
	}
	return err
}

// topicPatterns reads Connect's list of expressions, which, unlike Debezium's, tell the case of letters.
func topicPatterns(list string) (patterns []*regexp2.Regexp, err error) {
	for _, text := range splitPatterns(list) {
		compiled, err := compilePattern(text, 0)
		if err != nil {
			return nil, fmt.Errorf("%w; write Java regular expressions with commas between them", err)
		}
		patterns = append(patterns, compiled)
	}
	return patterns, nil
}
