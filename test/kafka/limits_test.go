package kafka_test

import (
	"errors"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/test/stack"
)

// A broker averages over ten seconds, so 23 seconds' worth of a quota costs a pause of 13.
func TestAQuotasPauseIsNotTakenForADeadBroker(t *testing.T) {
	t.Parallel()
	const rate = 1000
	s, id := connect(t, broker.Addr()), nameOf(t)
	tp := s.newTopic(1, nil)[0]
	quota := kadm.AlterClientQuotaEntry{
		Entity: kadm.ClientQuotaEntity{{Type: "client-id", Name: &id}},
		Ops:    []kadm.AlterClientQuotaOp{{Key: "producer_byte_rate", Value: rate}},
	}
	stack.Check(t, stack.Must(admin.AlterClientQuotas(s.ctx, []kadm.AlterClientQuotaEntry{quota}))(t)[0].Err)
	stack.Check(t, stack.Eventually(func() error {
		if len(stack.Must(admin.DescribeClientQuotas(s.ctx, false, nil))(t)) == 0 {
			return errors.New("the quota is not in force yet")
		}
		return nil
	}))
	limited := kafka.NewClient(kafka.Options{Cluster: config.Kafka{Brokers: []string{broker.Addr()}}, ClientID: id})
	defer limited.Close()
	producer := limited.NewProducer(stack.Must(s.NewProducerID(s.ctx))(t))
	defer producer.Close()

	started, large := time.Now(), noise(23*rate)
	stack.Check(t, producer.Send(kafka.BuildBatches(tp, []kafka.Record{{Value: []byte(large)}}, len(large))).Wait(s.ctx))
	stack.Check(t, s.write(producer, tp, "after"))
	if took := time.Since(started); took < 12*time.Second {
		t.Errorf("the next batch was stored after %v, so it did not wait on its connection", took)
	}
	checkValues(t, peerValues(t, stack.Uncommitted)[0], large, "after")
}

func TestABatchAboveTheBrokersLimitOnRequestsNamesIt(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	tp := s.newTopic(1, map[string]string{"max.message.bytes": "200000000"})[0]
	s.producer().Send(kafka.BuildBatches(tp, []kafka.Record{{Value: []byte(noise(100 << 20))}}, 0))
	s.awaitTrouble("socket.request.max.bytes", tp.Topic)
}
