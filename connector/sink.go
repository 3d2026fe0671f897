package connector

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// Sink is where changes go, and where the connector's state is kept with them.
type Sink interface {
	// Open shuts out any earlier writer, and then loads the state. It is called
	// again, after the last Delivery is closed, to recover from a failure.
	Open(context.Context) (Delivery, *offsets.State, error)
	// Route names the place to which a table's changes go. Two captured tables may not share one, unless
	// a transform sends them there. It is empty if that depends on each row.
	Route(schemas.TableID) string
}

// Delivery is one unbroken run of writes. It is of no further use after any error.
//
// One goroutine calls Batch.Write and Commit, in the order of the binlog.
// Another calls what they return, in the same order.
type Delivery interface {
	// Expect names the tables of changes that are about to be read or prepared, so that their routes can be made ready
	// together. Calls to it overlap like those to Prepare, which reports whatever it could not do.
	Expect(context.Context, iter.Seq[schemas.TableID])
	// Prepare encodes changes. Calls to it overlap each other, and everything else.
	Prepare(context.Context, iter.Seq[*envelope.Change]) (Batch, error)
	// Commit stores a checkpoint that covers every earlier Write. A sink may put that off until a later Commit.
	Commit(context.Context, offsets.Update) (Pending, error)
	// Cadence says when to commit. It may be called at any time.
	Cadence() Cadence
	Close()
}

// Batch is changes that are ready to be written.
type Batch interface {
	// Size is the memory that the batch holds until its write is acknowledged.
	Size() int
	Findings() Findings
	Write(context.Context) (Pending, error)
}

// Findings are what a sink learned from the changes of one batch.
type Findings struct {
	Omissions []Omission
	// Stretch, if above 1, says how many times more such changes the sink would rather take at once.
	Stretch float64
}

// Omission is a change that the settings let a sink pass over.
type Omission struct {
	// Table is empty unless the change is a row.
	Table schemas.TableID
	Cause error
	// DeadLettered says that the change went to the dead-letter topic.
	DeadLettered bool
	// Row is its dead letter, if errors.log.include.messages asks for it.
	Row string
}

// Pending waits until a write or a commit is durable. Nil stands for one that already is.
type Pending func(context.Context) error

// Cadence is how often a sink wants checkpoints while changes flow.
type Cadence struct {
	Interval time.Duration
	// Atomic says that readers see changes only when they are committed. A
	// checkpoint then comes as soon as the stream is drained, and only a MySQL
	// transaction that takes very long is split by one.
	Atomic bool
	// Patient says that an atomic sink can hold back any amount for any time. A table that has to be read whole is then
	// never committed in part, so none of its rows is repeated.
	Patient bool
	// Replaying says that commits are put off, until the changes that the sink already holds have come again.
	Replaying bool
}

type retryError struct{ error }

func (e *retryError) Unwrap() error { return e.error }

// Retry marks a sink's error as one to recover from, by opening the sink again. Any other stops the connector.
func Retry(err error) error { return &retryError{err} }

// ErrReopen is wrapped by a sink that ends a sound delivery at a checkpoint, to be opened again at once.
var ErrReopen = Retry(errors.New("going on from the checkpoint"))

// IsRetry reports whether the connector recovers from the error without help.
func IsRetry(err error) bool {
	_, marked := errors.AsType[*retryError](err)
	return marked || mysql.IsLost(err)
}
