// Package worker runs connectors as a distributed Kafka Connect worker does. Configs, statuses and
// offsets live in Connect's three compacted topics, in Connect's record formats.
//
// The config topic is the truth. A change is written there, read back, and only then acted on, so
// one that lands after its caller gave up takes effect like any other. The workers' Kafka group
// gives each connector an owner, and makes one worker the leader, which takes the changes.
//
// Every worker follows the topics, so reads come from memory and never wait for Kafka or for another
// worker, except those of offsets. A call that is the leader's or an owner's fails with [Elsewhere] on
// the others. Changes take turns, and each has a deadline. A Worker is safe for concurrent use.
package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
)

// farewellTimeout bounds the last write of statuses, which is not worth holding up an exit.
const farewellTimeout = 2 * time.Second

// Options are what a worker needs.
type Options struct {
	Settings *config.Worker
	// Advertised is where the others reach this worker's REST API. Its host:port is the worker's id, and its static id in the group.
	Advertised *url.URL
	// Definitions are created or updated when the worker has joined. A standalone worker removes all other connectors.
	Definitions []config.Definition
	// JavaOffsets are the keys and values in the offsets file of a standalone worker.
	JavaOffsets map[string][]byte
	// Check, if set, may refuse the settings that a call is about to store.
	Check func(context.Context, *config.Connector) error
	Log   *slog.Logger
}

// Worker is one member of a Connect group.
type Worker struct {
	settings *config.Worker
	id, url  string
	check    func(context.Context, *config.Connector) error
	loggers  *loggers
	log      *slog.Logger
	client   *kafka.Client
	group    *kafka.Group

	// The topics are set before started is.
	configs, offsets, statuses *topic
	// ownOffsets holds, by name, each *topic that a connector's offsets.storage.topic has opened.
	ownOffsets sync.Map
	// turn is held from reading the config topic until acting on what was read. It comes before mu.
	turn *semaphore.Weighted
	// news asks follow for a round.
	news  chan struct{}
	usage usage

	verifications verifications
	// recalling is held while a monitor reads a connector's state.
	recalling *semaphore.Weighted

	// These belong to follow.
	pending    pending
	detailsDue bool

	mu                sync.Mutex
	started, stopping bool
	// filesDue says that stored does not show the connector files yet.
	filesDue  bool
	clusterID string
	// trouble is what the Kafka client is retrying, and fault what follow last failed on.
	trouble, fault error
	seating        seating
	stored         map[string]*stored
	// key signs the calls between workers. It is nil until the config topic has one.
	key []byte
	// tasks holds each connector's latest task, until that has been cancelled and has drained.
	tasks map[string]*task
	// monitors has one for each connector that this worker answers for, from its first use.
	monitors map[string]*monitor
	// reported holds the status topic's values, but for those of usage.
	reported map[string][]byte
	// changed is closed and replaced when seating, stored or reported may have changed.
	changed chan struct{}
}

// New returns a worker that does nothing until it is run.
func New(options Options) *Worker {
	w := &Worker{
		settings: options.Settings, id: options.Advertised.Host, url: options.Advertised.String(), check: options.Check,
		loggers: newLoggers(options.Log.Handler()),
		pending: pending{definitions: options.Definitions, only: options.Settings.Standalone != nil, offsets: options.JavaOffsets},
		turn:    semaphore.NewWeighted(1), news: make(chan struct{}, 1), changed: make(chan struct{}),
		usage: usage{recorded: map[use]bool{}}, tasks: map[string]*task{}, reported: map[string][]byte{},
		monitors: map[string]*monitor{}, recalling: semaphore.NewWeighted(1),
	}
	w.filesDue = !w.pending.isEmpty()
	w.log = w.loggers.named(workerLogger)
	w.client = kafka.NewClient(kafka.Options{Cluster: w.settings.Kafka, ClientID: "connect-" + w.id, OnTrouble: w.setTrouble})
	w.group = w.client.NewGroup(w.groupOptions())
	return w
}

// Run waits for Kafka, joins the group and runs connectors. When ctx ends it drains them, leaves
// the group and returns nil. It may be called once.
func (w *Worker) Run(ctx context.Context) error {
	defer w.client.Close()
	err := w.open(ctx)
	if err == nil {
		err = w.catchUp(ctx)
	}
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}
	// The membership outlasts the drain, so that no other worker starts a connector meanwhile.
	membership, leave := context.WithCancel(context.WithoutCancel(ctx))
	parts, working := errgroup.WithContext(ctx)
	parts.Go(func() error { return w.group.Run(membership) })
	for _, followed := range []*topic{w.configs, w.statuses} {
		parts.Go(func() error {
			followed.watch(working, w.wake)
			return nil
		})
	}
	parts.Go(func() error {
		defer leave()
		defer w.drain(membership)
		return w.follow(working)
	})
	return parts.Wait()
}

// catchUp reads what was stored before this worker's time. The log levels among that were for others.
func (w *Worker) catchUp(ctx context.Context) error {
	w.statuses.observe = w.observeStatus
	var reading errgroup.Group
	reading.Go(func() error { return w.inTurn(ctx, w.refresh) })
	reading.Go(func() error { return w.readStatuses(ctx) })
	err := reading.Wait()
	w.configs.observe = w.observeConfig
	return err
}

func (w *Worker) open(ctx context.Context) error {
	clusterID, err := w.client.ClusterID(ctx)
	if err != nil {
		return err
	}
	w.mu.Lock()
	w.clusterID = clusterID
	w.mu.Unlock()

	var configsErr, offsetsErr, statusesErr error
	var opening sync.WaitGroup
	opening.Go(func() { w.configs, configsErr = openTopic(ctx, w.client, "config.storage.topic", w.settings.Configs) })
	opening.Go(func() { w.offsets, offsetsErr = openTopic(ctx, w.client, "offset.storage.topic", w.settings.Offsets) })
	opening.Go(func() {
		w.statuses, statusesErr = openTopic(ctx, w.client, "status.storage.topic", w.settings.Statuses)
	})
	opening.Wait()
	if configsErr == nil && w.configs.shape.Partitions != 1 {
		configsErr = fmt.Errorf("config.storage.topic: topic %s has %d partitions, so its records have no order; name a topic with one partition",
			w.configs.name, w.configs.shape.Partitions)
	}
	return errors.Join(configsErr, offsetsErr, statusesErr)
}

// drain stops every task, and tells the status topic.
func (w *Worker) drain(ctx context.Context) {
	w.mu.Lock()
	w.stopping = true
	w.reconcileLocked()
	w.announceLocked()
	draining := slices.Collect(maps.Values(w.tasks))
	w.mu.Unlock()

	w.log.Info("shutting down", "connectors_to_drain", len(draining))
	for _, t := range draining {
		<-t.done
	}
	ctx, cancel := context.WithTimeout(ctx, farewellTimeout)
	defer cancel()
	if err := w.report(ctx); err != nil {
		w.log.Warn("the status topic still shows this worker's connectors as running", "error", err)
	}
}

// ClusterID is the Kafka cluster's id, or empty before a broker has answered.
func (w *Worker) ClusterID() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.clusterID
}

// clientFor gives one call a client of a connector's brokers, which may not be the worker's. The caller closes it.
func (w *Worker) clientFor(settings *config.Connector) *kafka.Client {
	return kafka.NewClient(kafka.Options{Cluster: settings.Clients.Producer, Admin: settings.Clients.Admin, ClientID: "connect-" + w.id})
}
