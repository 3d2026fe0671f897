package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"runtime"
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

// measureLimit has to follow binwire's runs, whose last records it takes from the topics.
func measureLimit(h heat) (result, error) {
	log.Printf("%s, %s", h.workload, limit)
	batches, err := h.rebatch()
	if err != nil {
		return result{}, err
	}
	l := &limiter{heat: h, batches: batches, client: kafka.NewClient(kafka.Options{Cluster: config.Kafka{Brokers: []string{h.brokerAddr()}}, ClientID: limit})}
	defer l.client.Close()
	if _, err := h.run("warm-up", l.publish); err != nil {
		return result{}, err
	}
	return h.repeat(limit, l.publish)
}

// publish is one run. It returns the CPU time that this process has used for it.
func (l *limiter) publish() (time.Duration, error) {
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

	runtime.GC() // or what the last check left behind would be collected under the clock
	before, beforeErr := cpuTime(os.Getpid())
	err = l.relay(ctx, source, producer)
	after, afterErr := cpuTime(os.Getpid())
	return after - before, cmp.Or(err, beforeErr, afterErr)
}

// relay sends each batch as soon as its share of the bytes has arrived, and waits until the broker has them all.
func (l *limiter) relay(ctx context.Context, source *feed, producer *kafka.Producer) error {
	var receipts []*kafka.Receipt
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
	if err != nil {
		return err
	}
	if l.bytes = cmp.Or(l.bytes, received); received != l.bytes {
		return fmt.Errorf("MySQL sent %d bytes, and %d in the warm-up", received, l.bytes)
	}
	for _, receipt := range receipts {
		if err := receipt.Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}
