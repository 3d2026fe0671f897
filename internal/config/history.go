package config

import (
	"errors"
	"maps"
	"os"
	"strings"
)

const (
	history = "schema.history.internal"

	// HistoryTopicKey names Debezium's schema history topic.
	HistoryTopicKey   = history + ".kafka.topic"
	historyBrokersKey = history + ".kafka.bootstrap.servers"
	historyFileKey    = history + ".file.filename"
)

// History says where Debezium keeps the connector's schema history: in a topic, in a file, or nowhere.
type History struct {
	Topic, File    string
	Reader, Writer Kafka
	// Problem is why the history cannot be reached. Only a takeover and a hand-back need it, so it refuses no config.
	Problem error
}

// IsSet reports whether the properties speak of a history at all.
func (h *History) IsSet() bool { return h.Topic != "" || h.File != "" || h.Problem != nil }

// OpenFile opens the history's file for reading, unless it is a pipe or a device.
func (h *History) OpenFile() (*os.File, error) { return openRegular(h.File) }

var historyRows = table[connectorDraft]{
	honour(history, "", "the class of Debezium's schema history, which is read at a [takeover](migrating.md) and written by a hand-back; "+
		"those for Kafka and for a file are understood", anyText[connectorDraft]()),
	honour(HistoryTopicKey, "", "its topic", text(func(c *connectorDraft) *string { return &c.History.Topic })),
	honour(historyBrokersKey, "", "its brokers; unset, the worker's", anyText[connectorDraft]()),
	historyClientRow("consumer", "reads"),
	historyClientRow("producer", "writes"),
	honour(historyFileKey, "", "its file, on the worker's machine", text(func(c *connectorDraft) *string { return &c.History.File })),
	ignoreInConnector("table definitions live in the connector's state topic, and DDL that cannot be parsed matters only for a captured table",
		history+".*"),
}

func historyClientRow(client, verb string) property[connectorDraft] {
	return honourEach(history+"."+client+".*", "the `security.protocol`, `ssl.*` and `sasl.*` of the client that "+verb+" it",
		readElsewhere[connectorDraft])
}

// completeHistory keeps the one place that the history's class names.
func completeHistory(h *History, worker *Worker, given map[string]string) {
	switch simpleName(strings.TrimSpace(given[history])) {
	case "FileSchemaHistory", "FileDatabaseHistory":
		h.Topic = ""
	case "", "KafkaSchemaHistory", "KafkaDatabaseHistory":
		if h.File = ""; h.Topic == "" {
			return
		}
		var problems [3]error
		if _, err := topicName(h.Topic); err != nil {
			problems[0] = errors.New(HistoryTopicKey + ": " + err.Error())
		}
		h.Reader, problems[1] = historyClient(history+".consumer.", worker.Clients.Producer, given)
		h.Writer, problems[2] = historyClient(history+".producer.", worker.Clients.Producer, given)
		h.Problem = errors.Join(problems[:]...)
	default:
		*h = History{Problem: errors.New(history + " names a store other than Kafka or a file")}
	}
}

// historyClient inherits the worker's settings only for the worker's own brokers.
func historyClient(prefix string, worker Kafka, given map[string]string) (Kafka, error) {
	given = maps.Clone(given)
	if brokersKey := prefix + "bootstrap.servers"; !isSet(given, brokersKey) {
		given[brokersKey] = given[historyBrokersKey]
	}
	var own Kafka
	found := clientRows(prefix, itself[Kafka]).parse(given, &own)
	if own.Brokers != nil && !own.SameCluster(worker) {
		worker = Kafka{}
	}
	client := kafkaAt(prefix, worker, found)
	return client, found.err()
}
