package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/test/stack"
)

const (
	// latencyWorkload has no load beforehand. Its rows are timed from their commit to a consumer.
	latencyWorkload = "latency"
	// latencyTime is how long each rate is timed, and latencyWarmUp how long the highest runs first.
	latencyTime, latencyWarmUp = 15 * time.Second, 20 * time.Second
	writers                    = 4
	median, tail               = 0.5, 0.99
)

// transactionRates are per second, highest first.
var transactionRates = []int{5000, 200}

// forLatency goes over tuned Debezium's settings.
var forLatency = stack.Config{"poll.interval.ms": "1", "producer.override.linger.ms": "0"}

// latencies are those of one contender at one rate, in order.
type latencies struct {
	// rate is what the writers achieved.
	rate  float64
	times []time.Duration
}

func (l latencies) milliseconds(quantile float64) float64 {
	return l.times[int(quantile*float64(len(l.times)-1))].Seconds() * 1000
}

func (b *bench) measureLatencies(out io.Writer) error {
	if !b.wants(latencyWorkload) {
		return nil
	}
	var text strings.Builder
	text.WriteString("\ncontender\ttransactions/s\tcommit to consumer, ms: median\t99th\n")
	all := map[string][]latencies{}
	for _, c := range b.contenders {
		if c.name != ours && c.name != tuned {
			continue
		}
		measured, err := b.measureLatency(c)
		if err != nil {
			return fmt.Errorf("%s, %s: %w", latencyWorkload, c, err)
		}
		for _, l := range measured {
			fmt.Fprintf(&text, "%s\t%.0f\t%.2f\t%.2f\n", c, l.rate, l.milliseconds(median), l.milliseconds(tail))
		}
		all[c.name] = measured
	}
	for i := range min(len(all[ours]), len(all[tuned])) {
		ratio := func(quantile float64) float64 {
			return all[ours][i].milliseconds(quantile) / all[tuned][i].milliseconds(quantile)
		}
		verdict := "held"
		if max(ratio(median), ratio(tail)) > goalLatency {
			verdict = fmt.Sprint("MISSED: over ", goalLatency)
		}
		fmt.Fprintf(&text, "ratio\t%d\t%.2f\t%.2f\t%s\n", transactionRates[i], ratio(median), ratio(tail), verdict)
	}
	return writeColumns(out, text.String())
}

func (b *bench) measureLatency(c contender) (measured []latencies, err error) {
	if _, err := b.fill(&load{}); err != nil {
		return nil, err
	}
	worker, err := c.start(b.broker, stack.WorkerConfig{JVM: c.jvm})
	if err != nil {
		return nil, err
	}
	defer worker.Close()
	log.Printf("%s, %s (process %d)", latencyWorkload, c, worker.PID())
	w := workload{name: latencyWorkload + "-" + c.name, load: &load{}}
	topics, err := b.createTopics(1, w.topics())
	if err != nil {
		return nil, err
	}
	config := b.db.Connector(w.name, database).With(b.broker.History(w.name + "-history")).With(w.format()).With(stack.Config{"database.ssl.mode": b.sslMode})
	if c.name == tuned {
		config = config.With(c.settings).With(forLatency)
	}
	if err := worker.Create(w.name, config.With(stack.Config{"snapshot.mode": "initial"})); err != nil {
		return nil, err
	}
	consumer, err := b.broker.Client(kgo.ConsumeTopics(topics.names...))
	if err != nil {
		return nil, err
	}
	defer consumer.Close()

	t := trickle{db: b.db, consumer: consumer}
	if _, err := t.run(transactionRates[0], b.scaled(latencyWarmUp)); err != nil {
		return nil, err
	}
	for _, rate := range transactionRates {
		l, err := t.run(rate, b.scaled(latencyTime))
		if err != nil {
			return nil, err
		}
		measured = append(measured, l)
	}
	return measured, topics.remove()
}

// trickle writes single rows at a steady rate, and reads them from their topic.
type trickle struct {
	db       *stack.MySQL
	consumer *kgo.Client
	written  int
}

func (t *trickle) run(rate int, length time.Duration) (l latencies, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), length+stack.Patience)
	defer cancel()
	// The consumer's own collections would make up much of either contender's 99th percentile.
	runtime.GC()
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	rows, began := int(float64(rate)*length.Seconds()), time.Now()
	var writing errgroup.Group
	for writer := range writers {
		writing.Go(func() error {
			return t.write(writer, rows, func(row int) time.Time { return began.Add(time.Duration(row) * time.Second / time.Duration(rate)) })
		})
	}
	for len(l.times) < rows && err == nil {
		fetches := t.consumer.PollFetches(ctx)
		now := time.Now()
		for r := range fetches.RecordsAll() { // the first ts_us is the source's: the server's time of the commit
			l.times = append(l.times, now.Sub(time.UnixMicro(int64(numberAfter(r.Value, `"ts_us":`)))))
		}
		err = fetches.Err()
	}
	l.rate = float64(rows) / time.Since(began).Seconds()
	err = cmp.Or(writing.Wait(), err)
	t.written += rows
	slices.Sort(l.times)
	return l, err
}

// write inserts one writer's share of the rows, each when it is due.
func (t *trickle) write(writer, rows int, due func(row int) time.Time) error {
	session, err := t.db.Session()
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }() // all has been answered by then
	insert, err := session.Prepare("INSERT INTO " + database + ".orders VALUES (?, 4711, 'new', 19.99, 2, 'someone@example.com', 'Berlin', " +
		"'leave it at the door', 1.25, '2026-01-01', '2026-01-01 12:00:00', NULL)")
	for row := writer; row < rows && err == nil; row += writers {
		time.Sleep(time.Until(due(row)))
		_, err = insert.Execute(t.written + row + 1)
	}
	return err
}
