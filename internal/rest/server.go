// Package rest serves Kafka Connect's REST API for a worker, with Connect's status codes and bodies.
//
// Listeners serves it, behind authentication and the guards against web pages in the operator's browser.
// Replies hold no secret, unless the worker's properties ask for that.
//
// Each route is a function from a request to a reply or an error, and one that is the leader's or an owner's is
// forwarded there. The package keeps no state between calls, which run concurrently, each under a deadline.
package rest

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/console"
	"github.com/binwire/binwire/internal/doctor"
	"github.com/binwire/binwire/internal/flink"
	"github.com/binwire/binwire/internal/savepoint"
	"github.com/binwire/binwire/internal/takeover"
	"github.com/binwire/binwire/internal/worker"
)

const (
	// callTimeout bounds a call's wait for MySQL, for Kafka and for a connector to drain.
	callTimeout = 25 * time.Second
	// clientTimeout bounds a client's sending of a request, and its reading of the reply.
	clientTimeout  = 10 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
)

// Worker is what the API needs of a [worker.Worker].
type Worker interface {
	Verifier
	Observer
	Health() error
	ClusterID() string
	Connectors() ([]worker.Connector, error)
	Connector(name string) (worker.Connector, error)
	Create(ctx context.Context, definition config.Definition) error
	Put(ctx context.Context, definition config.Definition) (created bool, err error)
	Patch(ctx context.Context, name string, changes map[string]*string) error
	Validate(ctx context.Context, properties map[string]string) error
	Patient(properties map[string]string) doctor.Patient
	Compare(ctx context.Context, definition config.Definition) (worker.Difference, error)
	Current(ctx context.Context, name string) (worker.Connector, error)
	Delete(ctx context.Context, name string) error
	Pause(ctx context.Context, name string) error
	Stop(ctx context.Context, name string) error
	Resume(ctx context.Context, name string) error
	Restart(ctx context.Context, name string, options worker.RestartOptions) (worker.Connector, error)
	RestartTask(ctx context.Context, name string) error
	Signal(ctx context.Context, name string, signal connector.Signal) error
	Offsets(ctx context.Context, name string) ([]worker.Offset, error)
	AlterOffsets(ctx context.Context, name string, offsets []worker.Offset) error
	ResetOffsets(ctx context.Context, name string) error
	CheckHandBack(ctx context.Context, name string) error
	HandBack(ctx context.Context, name string) (connector.Handover, error)
	Savepoint(ctx context.Context, name, version string) (savepoint.Savepoint, error)
	Restore(ctx context.Context, name string, saved savepoint.Savepoint) error
	KeptConverters(ctx context.Context, name string, properties map[string]string, topics []string) (takeover.Converters, error)
	FlinkSQL(ctx context.Context, name string, options flink.Options) (string, error)
	Topics(name string) ([]string, error)
	ResetTopics(ctx context.Context, name string) error
	Loggers() map[string]worker.LogLevel
	SetLogLevel(name, level string) ([]string, error)
	SetClusterLogLevel(ctx context.Context, name, level string) error
}

// Options are what a server needs.
type Options struct {
	Worker   Worker
	Settings config.REST
	// Cluster, if set, lets calls be forwarded to other workers, and theirs pass without a password.
	Cluster Cluster
	// Version is binwire's own.
	Version string
	Log     *slog.Logger
}

// NewServer returns a server of the API and the console that answers anyone. [Listeners.Serve] puts the guards before it.
func NewServer(options Options) *http.Server {
	return &http.Server{
		Handler:        console.Beside((&api{options}).routes()),
		ReadTimeout:    clientTimeout,
		WriteTimeout:   callTimeout + 2*clientTimeout,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(options.Log.Handler(), slog.LevelWarn),
	}
}
