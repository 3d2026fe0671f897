// Package connector turns one MySQL server's binlog and tables into ordered changes, and delivers them to a [Sink]
// with checkpoints from which it can go on. [Capture] does that inside a Go program, with no Kafka. docs/library.md
// lists the names that are stable; the others serve the worker.
//
// # Model
//
// A run of a [Connector] is a series of sessions. Each opens the sink, which shuts out any earlier writer, and goes on
// from what that has stored. Every failure that can be recovered from ends the session, and no position, definition or
// row is carried over in memory, so a start and a recovery take the same path. A session has these parts:
//
//   - source asks the server, and finds the place to start from and the definitions that hold there.
//   - assembler turns events into segments: the rows, still undecoded, of transactions that are known to stand. It keeps
//     the position and the history of definitions, and does no I/O of its own.
//   - snapshots reads tables in passes, between which the stream goes on, and obeys signals. Its gate judges the
//     stream's rows by how far each table has been read.
//   - sequencer drives those two, cuts their segments into units, and decides when a checkpoint is taken.
//   - pipeline has workers decode units and the sink encode them, and writes the results first in, first out. A
//     checkpoint is an item in the same queue, so it covers exactly what was written before it.
//
// # Concurrency
//
// The goroutine that calls [Connector.Run] is the sequencer, and owns the assembler and the snapshots. A unit belongs
// to one worker until it is prepared; one goroutine writes, and one more waits for acknowledgements, as [Delivery]
// describes. Other goroutines read the [Status] and the [Monitor], which have locks, or send a [Signal]. The one
// exception is a [Standstill], during which the sequencer waits and lends its state to an [Inspector].
package connector
