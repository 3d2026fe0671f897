package config

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
)

// Signals says where a connector looks for signals, beside the REST API.
type Signals struct {
	// FromTable, FromKafka and FromFile are the channels that are enabled.
	FromTable, FromKafka, FromFile bool
	PollInterval                   time.Duration
	File                           string
	// FileIsAllowed says that the worker's own properties cover File, so that a status may tell of it.
	FileIsAllowed bool
	Kafka         SignalTopic
}

// SignalTopic is the topic of the kafka channel.
type SignalTopic struct {
	Name, Group string
	Cluster     Kafka
	// FromLatest passes over the signals that precede a group's first read.
	FromLatest bool
}

const (
	signalClientPrefix      = "signal.consumer."
	signalChannelsKey       = "signal.enabled.channels"
	signalTopicKey          = "signal.kafka.topic"
	notificationChannelsKey = "notification.enabled.channels"
	notificationTopicKey    = "notification.sink.topic.name"
)

var signalRows = slices.Concat(signalClientRows(), channelRows)

func signalClientRows() table[connectorDraft] {
	rows := kafkaRows[connectorDraft](signalClientPrefix)
	for i, row := range rows {
		rows[i] = row.mootIf(lacksSignalTopic)
	}
	return rows
}

var channelRows = table[connectorDraft]{
	honour(signalChannelsKey, "source", "where [signals](signals.md) are taken from, beside the REST API: any of source, kafka and file; jmx has no effect",
		channels(func(c *connectorDraft, on func(string) bool) {
			c.Signals.FromTable, c.Signals.FromKafka, c.Signals.FromFile = on("source"), on("kafka"), on("file")
		}, "source", "kafka", "file", "jmx")),
	honour(signalTableKey, "", "the db.table whose inserted rows are signals; it is captured whatever the filters say",
		into(func(c *connectorDraft) *[]string { return &c.Filter.signalTables }, tableNames)),
	honour("signal.poll.interval.ms", "5000", "the pause between looks at the signal topic and file",
		into(func(c *connectorDraft) *time.Duration { return &c.Signals.PollInterval }, milliseconds(1))).
		mootIf(lacksChannel(signalChannelsKey, "kafka", "file")),
	honour("signal.file", "file-signals.txt", "the file of signals, on the worker's machine",
		text(func(c *connectorDraft) *string { return &c.Signals.File })).mootIf(lacksChannel(signalChannelsKey, "file")),

	signalTopicRow(signalTopicKey, "", "the topic of signals; unset, topic.prefix and then -signal",
		into(func(c *connectorDraft) *string { return &c.Signals.Kafka.Name }, topicName)),
	signalTopicRow("signal.kafka.bootstrap.servers", "", "its brokers; unset, the worker's; signal.consumer.bootstrap.servers wins over it", check[connectorDraft](brokerList)),
	signalTopicRow("signal.kafka.groupId", "kafka-signal", "the consumer group that says how far it has been read", signalGroup),
	signalTopicRow("signal.consumer.group.id", "", "wins over signal.kafka.groupId", signalGroup),
	signalTopicRow("signal.consumer.auto.offset.reset", "earliest", "where a group that has no offset begins",
		toggle(func(c *connectorDraft) *bool { return &c.Signals.Kafka.FromLatest }, "latest", "earliest")),
	ignoreInConnector("the reader of signals tunes itself, reads only what is committed, and stores its offset after each signal",
		"signal.kafka.poll.timeout.ms", "signal.consumer.*"),

	honour(notificationChannelsKey, "", "where [notifications](signals.md#notifications) go: any of sink and log; jmx has no effect",
		channels(func(c *connectorDraft, on func(string) bool) { c.LogsNotifications = on("log") }, "sink", "log", "jmx")),
	honour(notificationTopicKey, "", "the topic of the sink channel, which requires it",
		into(func(c *connectorDraft) *string { return &c.Format.NotificationTopic }, topicName)).mootIf(lacksNotificationTopic),
}

var (
	signalGroup = into(func(c *connectorDraft) *string { return &c.Signals.Kafka.Group }, connectorName)

	lacksSignalTopic       = lacksChannel(signalChannelsKey, "kafka")
	lacksNotificationTopic = lacksChannel(notificationChannelsKey, "sink")
)

func signalTopicRow(key, fallback, about string, p parser[connectorDraft]) property[connectorDraft] {
	return honour(key, fallback, about, p).mootIf(lacksSignalTopic)
}

func channelNames(list string) []string {
	return listItems(strings.ToLower(list))
}

// channels accepts a list of the known channels.
func channels(set func(c *connectorDraft, on func(channel string) bool), known ...string) parser[connectorDraft] {
	return parser[connectorDraft]{set: func(c *connectorDraft, value string) error {
		names := channelNames(value)
		if slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(known, name) }) {
			return errors.New("binwire cannot run other channels than " + strings.Join(known, ", ") + "; list any of those, with commas between them")
		}
		set(c, func(channel string) bool { return slices.Contains(names, channel) })
		return nil
	}}
}

// lacksChannel tells whether a property lists none of some channels.
func lacksChannel(key string, wanted ...string) func(given map[string]string) bool {
	return func(given map[string]string) bool {
		return !slices.ContainsFunc(channelNames(given[key]), func(name string) bool { return slices.Contains(wanted, name) })
	}
}

// completeChannels settles what depends on several properties.
func completeChannels(c *Connector, worker *Worker, found *findings) {
	topic := &c.Signals.Kafka
	if topic.Name == "" {
		topic.Name = c.Format.TopicPrefix + "-signal"
	}
	if c.Signals.FromKafka {
		topic.Cluster = signalCluster(worker, found)
	}
	c.Signals.FileIsAllowed = c.Signals.FromFile && worker.ConnectorPaths.Hold(c.Signals.File)
	if !lacksNotificationTopic(found.given) && !isSet(found.given, notificationTopicKey) {
		found.refuse(notificationTopicKey, "the sink channel requires it; set it to the topic for notifications")
	}
}

// signalCluster counts signal.kafka.bootstrap.servers among the consumer's keys.
func signalCluster(worker *Worker, found *findings) Kafka {
	const brokersKey = signalClientPrefix + "bootstrap.servers"
	merged := &findings{given: maps.Clone(found.given), problems: found.problems}
	if !isSet(found.given, brokersKey) {
		merged.given[brokersKey] = found.given["signal.kafka.bootstrap.servers"]
	}
	cluster := kafkaAt(signalClientPrefix, worker.Kafka, merged)
	found.problems = merged.problems
	return cluster
}

func tableNames(value string) (names []string, err error) {
	for name := range strings.SplitSeq(unquoter.Replace(value), ",") {
		if name = strings.TrimSpace(name); !strings.Contains(name, ".") {
			return nil, errors.New("write the table as db.table")
		}
		names = append(names, name)
	}
	return names, nil
}
