package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"time"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/test/stack"
)

// limiter finds the machine's limit: the rate of a program that only receives a stretch's
// bytes from MySQL, and sends the broker batches that were made in advance.
type limiter struct {
	heat
	client  *kafka.Client
	batches []dueBatch
	// bytes is how much MySQL sends. The warm-up finds that out, so it holds no batch back.
	bytes int
}

// measureLimits has to follow binwire's runs, whose last records it takes from the topics.
// It gives the machine's limit, and then those of MySQL and of the broker, each alone.
func measureLimits(h heat) ([]result, error) {
	log.Printf("%s, %s", h.workload, limit)
	batches, err := h.rebatch()
	if err != nil {
		return nil, err
	}
	l := &limiter{heat: h, batches: batches, client: kafka.NewClient(kafka.Options{Cluster: config.Kafka{Brokers: []string{h.brokerAddr()}}, ClientID: limit})}
	defer l.client.Close()
	if _, err := h.run("warm-up", l.publisher(l.relay)); err != nil {
		return nil, err
	}
	machine, machineErr := h.repeat(limit, l.publisher(l.relay))
	server, serverErr := h.median(mysqlLimit, l.receive)
	broker, brokerErr := h.repeat(brokerLimit, l.publisher(l.replay))
	return []result{machine, server, broker}, cmp.Or(machineErr, serverErr, brokerErr)
}

// receive is one run without the broker.
func (l *limiter) receive() (sample, error) {
	source, err := l.openFeed(context.Background())
	if err != nil {
		return sample{}, err
	}
	defer source.conn.Close()
	var clock stopwatch
	cpu, err := ownCPU(func() error { return source.drain(func(int) { clock.add(0) }) })
	return sample{rows: l.stretch.rows, elapsed: clock.elapsed(), cpu: cpu}, err
}

// A sender gives the producer every batch.
type sender func(*feed, *kafka.Producer) ([]*kafka.Receipt, error)

func (l *limiter) publisher(send sender) publisher {
	return func() (time.Duration, error) { return l.publish(send) }
}

// publish is one run. It returns the CPU time that this process has used for it.
func (l *limiter) publish(send sender) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(context.Background(), stack.Patience)
	defer cancel()
	source, err := l.openFeed(ctx)
	if err != nil {
		return 0, err
	}
	defer source.conn.Close()
	identity, err := l.client.NewProducerID(ctx)
	if err != nil {
		return 0, err
	}
	// Asking has the client learn the leaders, ahead of the clock.
	if _, err := l.client.PartitionCounts(ctx, l.topics.names); err != nil {
		return 0, err
	}
	producer := l.client.NewProducer(identity)
	defer producer.Close()

	return ownCPU(func() error {
		receipts, err := send(source, producer)
		for _, receipt := range receipts {
			err = cmp.Or(err, receipt.Wait(ctx))
		}
		return err
	})
}

// replay sends all batches at once, and asks MySQL for nothing.
func (l *limiter) replay(_ *feed, producer *kafka.Producer) (receipts []*kafka.Receipt, _ error) {
	for _, batch := range l.batches {
		receipts = append(receipts, producer.Send([]*kafka.Batch{batch.Batch}))
	}
	return receipts, nil
}

// relay sends each batch as soon as its share of the bytes has arrived.
func (l *limiter) relay(source *feed, producer *kafka.Producer) (receipts []*kafka.Receipt, _ error) {
	waiting, received := l.batches, 0
	err := source.drain(func(bytes int) {
		received += bytes
		var due []*kafka.Batch
		for ; len(waiting) > 0 && waiting[0].row*l.bytes <= received*l.stretch.rows; waiting = waiting[1:] {
			due = append(due, waiting[0].Batch)
		}
		if len(due) > 0 {
			receipts = append(receipts, producer.Send(due))
		}
	})
	if l.bytes = cmp.Or(l.bytes, received); err == nil && received != l.bytes {
		err = fmt.Errorf("MySQL sent %d bytes, and %d in the warm-up", received, l.bytes)
	}
	return receipts, err
}
