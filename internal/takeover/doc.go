// Package takeover reads and writes what Debezium and a Java worker leave behind: the schema history, in a topic
// or a file; an offset's unfinished incremental snapshot; and a standalone worker's file of offsets.
//
// A history is a witness, not an authority. [Replay] says what it records, and the connector checks that against
// the binlog and the server before a row depends on it. No error quotes a history's content, since a config that
// came over REST may name any file or topic as one.
//
// The package keeps no state. Each call opens its own clients and files, so any goroutine may make one.
package takeover
