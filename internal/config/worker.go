package config

import (
	"slices"
	"strings"
	"time"
)

// ParseWorker parses and validates the properties of a distributed worker. The error is [Problems].
func ParseWorker(properties map[string]string) (*Worker, error) {
	return parseWorker(workerTable, properties, &Worker{Configs: StorageTopic{Partitions: 1}})
}

func parseWorker(rows table[Worker], properties map[string]string, w *Worker) (*Worker, error) {
	resolved, err := w.startProviders(properties)
	if err != nil {
		return nil, err
	}
	found := rows.parse(resolved.properties, w)
	converters{&w.Key, &w.Value, &w.Header}.parse(JSONConverter, found)
	w.REST.complete(found)
	if w.HeartbeatInterval >= w.SessionTimeout && w.SessionTimeout > 0 {
		found.refuse("heartbeat.interval.ms", "it has to be below session.timeout.ms; use a third of that")
	}
	refuseSharedTopics(w, found)
	completeWorkerClients(w, found)
	resolved.report(found)
	refuseMisspeltKeys(rows, found)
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
	workerConverterRows, restRows, providerRows, connectorFileRows, storageSettingRows, workerClientRows, unusedWorkerRows,
)

var clusterRows = table[Worker]{
	require("bootstrap.servers", "Kafka's brokers, as host:port", into(func(w *Worker) *[]string { return &w.Kafka.Brokers }, brokerList)),
	require("group.id", "the name of the workers' Kafka group", text(func(w *Worker) *string { return &w.Group })),
	honour("exactly.once.source.support", "disabled", "enabled commits events and their position in one Kafka transaction",
		toggle(func(w *Worker) *bool { return &w.ExactlyOnce }, "enabled", "preparing", "disabled")),
	honour("session.timeout.ms", "10000", "how long a silent worker stays in the group",
		into(func(w *Worker) *time.Duration { return &w.SessionTimeout }, milliseconds(1))),
	honour("heartbeat.interval.ms", "3000", "the longest pause between two heartbeats; binwire sends at least two a second, since they tell it of a rebalance",
		into(func(w *Worker) *time.Duration { return &w.HeartbeatInterval }, milliseconds(1))),
	honour("rebalance.timeout.ms", "60000", "how long the group waits for a worker to join again",
		into(func(w *Worker) *time.Duration { return &w.RebalanceTimeout }, milliseconds(1))),
	honour("log.format", "text", "json writes each line of the log as a JSON object, and text as key=value pairs",
		toggle(func(w *Worker) *bool { return &w.JSONLog }, "json", "text")),
	honour("topic.tracking.enable", "true", "whether the topics that each connector writes are recorded",
		boolean(func(w *Worker) *bool { return &w.TrackTopics })),
	honour("topic.tracking.allow.reset", "true", "whether a call may empty that record",
		boolean(func(w *Worker) *bool { return &w.ResetTopics })),
}

var unusedWorkerRows = table[Worker]{
	ignore[Worker]("positions are stored as soon as Kafka has acknowledged the events",
		"offset.flush.interval.ms", "offset.flush.timeout.ms", "task.shutdown.graceful.timeout.ms"),
	ignore[Worker]("binwire has one group protocol, which moves the connectors of a lost worker at once",
		"scheduled.rebalance.max.delay.ms", "connect.protocol", "worker.*", "inter.worker.*"),
	ignore[Worker]("only `binwire standalone` reads them: see docs/cluster.md", offsetsFileKey, standaloneIDKey),
	ignore[Worker]("a distributed Connect worker ignores them too",
		"config.storage.partitions", "rest.port", "rest.host.name", "internal.*"),
	ignore[Worker]("they concern the JVM or its plugins", "plugin.path", "plugin.discovery", "metric.reporters", "metrics.*", "*.plugin.version"),
}

// CheckClass refuses the properties of a connector whose class is not binwire's. The error is [Problems].
func CheckClass(properties map[string]string) error {
	const key = "connector.class"
	found, class := findings{given: properties}, strings.TrimSpace(properties[key])
	if _, err := isMariaDBClass(class); err != nil && class != "" && !strings.Contains(class, "${") {
		found.refuse(key, err.Error())
	}
	return found.err()
}
