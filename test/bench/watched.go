package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/test/stack"
)

const (
	// Pairs of runs go on until the cost is known to within resolution.
	fewestPairs, mostPairs, resolution = 8, 40, 0.025
	// tailInterval is twice as eager as a scrape.
	tailInterval = 500 * time.Millisecond
)

// measureWatched times pairs of runs in one worker, with and without a live tail and a scrape each second.
// Which of a pair goes first takes turns, so that no drift favours either.
func (b *bench) measureWatched(out io.Writer, w workload, s stretch) error {
	topics, err := b.createTopics(1, w.topics())
	if err != nil {
		return err
	}
	worker, err := stack.StartWorker(b.broker, stack.WorkerConfig{})
	if err != nil {
		return err
	}
	defer worker.Close()
	log.Printf("%s, %s (process %d)", w, ours, worker.PID())
	h := heat{bench: b, workload: w, stretch: s, topics: topics, worker: worker, config: w.format()}
	if err := h.warmUp(); err != nil {
		return err
	}
	var times, cpus ratios
	for len(times) < fewestPairs || len(times) < int(mostPairs*min(b.scale, 1)) && times.margin() > resolution {
		alone, watched, err := h.runPair(len(times) % 2)
		if err != nil {
			return err
		}
		times, cpus = append(times, watched.elapsed.Seconds()/alone.elapsed.Seconds()), append(cpus, watched.cpu.Seconds()/alone.cpu.Seconds())
	}
	_, err = fmt.Fprintf(out, "\nAn open live tail and a scrape each second cost %s of bulk's time, and %s of the worker's CPU (%d pairs of runs, 95%% confidence).\n",
		times, cpus, len(times))
	return cmp.Or(err, topics.remove())
}

func (h heat) runPair(first int) (alone, watched sample, err error) {
	for turn := first; turn < first+2 && err == nil; turn++ {
		if turn%2 == 0 {
			alone, err = h.run("alone", h.runConnector)
		} else {
			watched, err = h.run("watched", h.runWatched)
		}
	}
	return alone, watched, err
}

// runWatched is runConnector, with the tail open before the first row.
func (h heat) runWatched() (time.Duration, error) {
	h.connectors++
	name := fmt.Sprintf("run%03d", h.connectors)
	ctx, stop := context.WithCancel(context.Background())
	var watcher errgroup.Group
	watcher.Go(func() error { return h.watch(ctx, name) })
	var cpu time.Duration
	err := h.startConnector(name)
	if err == nil {
		cpu, err = h.awaitRecords(name)
	}
	// The stop stores the last checkpoint, with which the last samples are shown.
	err = cmp.Or(err, h.worker.StopConnector(name))
	stop()
	return cpu, cmp.Or(err, watcher.Wait(), h.worker.Delete(name))
}

// watch does as a browser and Prometheus do until ctx ends, and fails if it has been shown nothing.
func (h heat) watch(ctx context.Context, name string) error {
	var page connector.TailPage
	poll := func() error {
		return h.worker.Call(http.MethodGet, "/connectors/"+name+"/tail?cursor="+page.Cursor, nil, &page)
	}
	for err := poll(); err != nil; err = poll() { // the connector is about to be made
		if time.Sleep(healthPollInterval); ctx.Err() != nil {
			return err
		}
	}
	shown := 0
	for round, last := 0, false; !last; round++ {
		if round%int(time.Second/tailInterval) == 0 {
			if _, err := h.worker.Scrape(); err != nil {
				return err
			}
		}
		select {
		case <-time.After(tailInterval):
		case <-ctx.Done():
			last = true
		}
		if err := poll(); err != nil {
			return err
		}
		shown += len(page.Changes)
	}
	if shown == 0 {
		return errors.New("the live tail has shown no change")
	}
	return nil
}

// ratios are those of a watched run to the one beside it.
type ratios []float64

// mean is the geometric one.
func (r ratios) mean() float64 {
	var sum float64
	for _, ratio := range r {
		sum += math.Log(ratio)
	}
	return math.Exp(sum / float64(len(r)))
}

// margin is half the width of the mean's 95% interval.
func (r ratios) margin() float64 {
	mean, n := r.mean(), float64(len(r))
	var squares float64
	for _, ratio := range r {
		squares += math.Pow(math.Log(ratio/mean), 2)
	}
	studentT := 1.96 + 2.9/(n-1) // near enough from 8 pairs on
	return studentT * math.Sqrt(squares/(n-1)/n)
}

func (r ratios) String() string {
	return fmt.Sprintf("%+.1f%% ± %.1f", 100*(r.mean()-1), 100*r.margin())
}
