package doctor

import (
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/doctor"
	"github.com/binwire/binwire/test/doctor/clinic"
	"github.com/binwire/binwire/test/stack"
)

func topicsWith(t *testing.T, word string) []string {
	admin := stack.Must(broker.Admin())(t)
	defer admin.Close()
	return slices.DeleteFunc(stack.Must(admin.ListTopicsWithInternal(t.Context()))(t).Names(), func(name string) bool { return !strings.Contains(name, word) })
}

// It runs alone, before any worker has made the brokers' own topics.
func TestKafkaIsLeftAsItWas(t *testing.T) {
	c := shop(t, "untouched").WithWorker(broker, "untouched")
	c.Worker["exactly.once.source.support"] = "enabled"
	c.Connector["signal.enabled.channels"] = "kafka"
	before := topicsWith(t, "")
	if c.Healthy("kafka", "kafka-acls", "kafka-topics"); !slices.Equal(topicsWith(t, ""), before) {
		t.Errorf("the topics were %q, and are %q", before, topicsWith(t, ""))
	}
}

func TestKafka(t *testing.T) {
	t.Parallel()
	c := shop(t, "brokers").WithWorker(broker, "brokers")
	closed := "127.0.0.1:" + clinic.ClosedPort(t)
	c.Worker["bootstrap.servers"] = closed
	if report := c.Examine(); clinic.State(report, "kafka-acls") != doctor.Skipped || report.Faults != 1 {
		t.Errorf("%+v", report)
	}
	c.Correct(doctor.KafkaUnreachable, doctor.Fault, broker.Addr())
	c.Worker["bootstrap.servers"] = closed + "," + broker.Addr()
	c.Correct(doctor.KafkaUnreachable, doctor.Warning, broker.Addr(), closed)

	c.Worker["offset.storage.replication.factor"] = "3"
	c.Connector = c.Connector.With(stack.Config{"topic.creation.default.partitions": "1", "topic.creation.default.replication.factor": "2"})
	c.Cure(doctor.KafkaReplication, doctor.Fault, "brokers-offsets", "__binwire-state-", "brokers.brokers.orders")
	c.Connector["topic.creation.default.retention.ms"] = "soon"
	c.Follow(doctor.KafkaCreation, doctor.Fault, "Correct topic.creation.default.*", func() { c.Connector["topic.creation.default.retention.ms"] = "1000" })
	c.Connector["producer.override.max.request.size"] = "5000000"
	c.Cure(doctor.KafkaSize, doctor.Warning, "1048588")
	c.Healthy("kafka", "kafka-acls", "kafka-topics")
}
