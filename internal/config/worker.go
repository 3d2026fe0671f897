package config

import (
	"math"
	"slices"
	"strconv"
	"time"
)

// ParseWorker parses and validates the properties of a distributed worker. The error is [Problems].
func ParseWorker(properties map[string]string) (*Worker, error) {
	w := &Worker{Configs: StorageTopic{Partitions: 1}}
	found := workerTable.parse(properties, w)
	if w.HeartbeatInterval >= w.SessionTimeout && w.SessionTimeout > 0 {
		found.refuse("heartbeat.interval.ms", "it has to be below session.timeout.ms; use a third of that")
	}
	refuseSharedTopics(w, found)
	if err := found.err(); err != nil {
		return nil, err
	}
	w.Unused = found.unused
	return w, nil
}

func refuseSharedTopics(w *Worker, found *findings) {
	const cause = "configs, offsets and statuses each need a topic of their own; choose another name"
	if name := w.Offsets.Name; name != "" && name == w.Configs.Name {
		found.refuse("offset.storage.topic", cause)
	}
	if name := w.Statuses.Name; name != "" && (name == w.Configs.Name || name == w.Offsets.Name) {
		found.refuse("status.storage.topic", cause)
	}
}

var workerTable = slices.Concat(
	clusterRows,
	storageRows("config", "connector configs", "", func(w *Worker) *StorageTopic { return &w.Configs }),
	storageRows("offset", "offsets", "25", func(w *Worker) *StorageTopic { return &w.Offsets }),
	storageRows("status", "statuses", "5", func(w *Worker) *StorageTopic { return &w.Statuses }),
	converterRows("key.converter", false, func(w *Worker) *Converter { return &w.Key }),
	converterRows("value.converter", false, func(w *Worker) *Converter { return &w.Value }),
	producerRows("producer.", strconv.Itoa(defaultMaxRecordBytes), "the largest record, in bytes",
		func(w *Worker) *int { return &w.MaxRecordBytes }),
	restRows, refusedWorkerRows, clientRows[Worker](""), unusedWorkerRows,
)

var clusterRows = table[Worker]{
	require("bootstrap.servers", "Kafka's brokers, as host:port", into(func(w *Worker) *[]string { return &w.Brokers }, brokerList)),
	require("group.id", "the name of the workers' Kafka group", text(func(w *Worker) *string { return &w.Group })),
	honour("exactly.once.source.support", "disabled", "enabled commits events and their position in one Kafka transaction",
		toggle(func(w *Worker) *bool { return &w.ExactlyOnce }, "enabled", "preparing", "disabled")),
	honour("session.timeout.ms", "10000", "how long a silent worker stays in the group",
		into(func(w *Worker) *time.Duration { return &w.SessionTimeout }, milliseconds(1))),
	honour("heartbeat.interval.ms", "3000", "the pause between two heartbeats to the group",
		into(func(w *Worker) *time.Duration { return &w.HeartbeatInterval }, milliseconds(1))),
	honour("rebalance.timeout.ms", "60000", "how long the group waits for a worker to join again",
		into(func(w *Worker) *time.Duration { return &w.RebalanceTimeout }, milliseconds(1))),
}

var restRows = table[Worker]{
	honour("rest.auth", "", "none allows a listener beyond loopback, open to anyone who reaches it",
		toggle(func(w *Worker) *bool { return &w.REST.Open }, "none").later("listen on loopback, or use none", "basic")),
	honour("listeners", "http://127.0.0.1:8083", "the REST API's address; an empty host is 127.0.0.1, and port 0 takes a free port",
		parser[Worker]{set: setListener}),
	honour("rest.advertised.host.name", "", "the host in the worker's id, which has to be unique in the group; unset, the listener's, "+
		"or the machine's name for a listener on all interfaces", into(func(w *Worker) *string { return &w.REST.AdvertisedHost }, hostName)),
	honour("rest.advertised.port", "", "the port in the worker's id; unset, the listener's",
		into(func(w *Worker) *int { return &w.REST.AdvertisedPort }, between(1, math.MaxUint16))),
}

var refusedWorkerRows = table[Worker]{
	refuse[Worker]("HTTPS", "rest.advertised.listener").unless("http"),
	refuse[Worker]("HTTPS", "ssl.client.auth").unless("none"),
	refuse[Worker]("HTTPS", "listeners.https.*"),
	refuse[Worker]("an admin listener", "admin.listeners"),
	refuse[Worker]("cross-origin requests and extra HTTP headers", "access.control.allow.*", "response.http.headers.config"),
	refuse[Worker]("REST extensions, such as basic authentication,", "rest.extension.classes"),
	refuse[Worker]("showing secrets", "rest.mask.secrets").unless("true"),
	refuse[Worker]("secure connections to Kafka", "security.protocol").unless("PLAINTEXT"),
	refuse[Worker]("secure connections to Kafka", "ssl.*", "sasl.*"),
	refuse[Worker]("config providers", "config.providers", "config.providers.*"),
	refuse[Worker]("limits on client overrides", "connector.client.config.override.policy").unless("All"),
	headerConverterRow[Worker](),
	refuse[Worker]("other cleanup policies", "*.storage.cleanup.policy").unless("compact"),
	refuse[Worker]("topic settings for the three storage topics", "config.storage.*", "offset.storage.*", "status.storage.*").
		advise("remove the property, and create the topic beforehand"),
}

var unusedWorkerRows = table[Worker]{
	ignore[Worker]("positions are stored as soon as Kafka has acknowledged the events",
		"offset.flush.interval.ms", "offset.flush.timeout.ms", "task.shutdown.graceful.timeout.ms"),
	ignore[Worker]("one worker runs all connectors, and the others stand by",
		"scheduled.rebalance.max.delay.ms", "connect.protocol", "worker.*", "inter.worker.*"),
	ignore[Worker]("they only tune a feature that binwire lacks",
		"topic.creation.enable", "topic.tracking.*", "connector.client.config.override.allowlist"),
	ignore[Worker]("a distributed Connect worker ignores them too",
		"offset.storage.file.filename", "config.storage.partitions", "rest.port", "rest.host.name", "internal.*"),
	ignore[Worker]("JsonConverter has no other option that changes a record", "key.converter.*", "value.converter.*", "header.converter.*"),
	ignore[Worker]("they concern the JVM or its plugins", "plugin.path", "plugin.discovery", "metric.reporters", "metrics.*", "*.plugin.version"),
}

// storageRows covers one of the three topics. Without a default for them, its partitions are fixed.
func storageRows(kind, content, partitions string, topic func(*Worker) *StorageTopic) table[Worker] {
	rows := table[Worker]{
		require(kind+".storage.topic", "the compacted topic for "+content+", which is created if it is missing",
			into(func(w *Worker) *string { return &topic(w).Name }, topicName)),
		honour(kind+".storage.replication.factor", "", "unset, 3 or the number of brokers if that is fewer; -1 is the broker's default",
			into(func(w *Worker) *int { return &topic(w).ReplicationFactor }, brokerCount)),
	}
	if partitions != "" {
		rows = append(rows, honour(kind+".storage.partitions", partitions, "-1 is the broker's default",
			into(func(w *Worker) *int { return &topic(w).Partitions }, brokerCount)))
	}
	return rows
}
