package main

import "github.com/binwire/binwire/test/stack"

const (
	ours    = "binwire"
	limit   = "limit"
	tuned   = "debezium-tuned"
	untuned = "debezium-default"
	// These are results of the contender limit.
	mysqlLimit, brokerLimit = "limit-mysql", "limit-broker"
)

// contender is a worker and the settings of its connector. The limit has neither: see limiter. Nor has one that reads without Kafka.
type contender struct {
	name     string
	start    func(*stack.Kafka, stack.WorkerConfig) (*stack.Worker, error)
	jvm      []string
	settings stack.Config
	read     reader
}

var contenders = []contender{
	{name: ours, start: stack.StartWorker},
	{name: limit},
	{name: "tail", read: tailIn("json")},
	{name: "tail-simple", read: tailIn("simple")},
	{name: "library", read: eachEvent},
	{
		name:  tuned,
		start: stack.StartConnect,
		jvm:   []string{"-Xms2g", "-Xmx2g", "-XX:+UseParallelGC"},
		settings: stack.Config{
			"max.batch.size":                     "16384",
			"max.queue.size":                     "65536",
			"poll.interval.ms":                   "5",
			"statistics.metrics.enabled":         "false",
			"producer.override.batch.size":       "900000",
			"producer.override.linger.ms":        "20",
			"producer.override.compression.type": "lz4",
			"producer.override.buffer.memory":    "134217728",
		},
	},
	{
		name:  untuned,
		start: stack.StartConnect,
		// What Kafka's connect-distributed.sh sets.
		jvm: []string{"-Xms256m", "-Xmx2g", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20", "-XX:InitiatingHeapOccupancyPercent=35"},
	},
}

func (c contender) String() string { return c.name }
