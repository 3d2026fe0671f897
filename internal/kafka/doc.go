// Package kafka is binwire's Kafka client: record batches, an idempotent or transactional producer, a log reader,
// topic administration and static group membership. It needs brokers of version 2.4 or later.
//
// kafka-go supplies the protocol's messages, error codes and compression codecs. Connections, batches, sequences
// and the log parser are this package's own, because kafka-go's Writer is not idempotent and its Reader returns
// aborted records and transaction markers.
//
// # Failures
//
// Every call retries what can be retried until its context ends, and tells [Options.OnTrouble] meanwhile. So an
// error that it returns is either the context's or final. A broker that makes no progress for ten seconds is taken
// for dead, and its connection is replaced. A pause that it imposes for a quota does not count.
//
// # Concurrency
//
// [Client], [Producer], [Receipt] and [Group] are safe for concurrent use. A [BatchBuilder] belongs to one goroutine
// at a time, and a [Batch] belongs to the producer from [Producer.Send] until its receipt is settled.
package kafka
