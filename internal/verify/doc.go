// Package verify compares what replaying a connector's topics gives with its tables, and has the connector publish the difference.
// docs/verify.md gives the protocol.
//
// Both sides are records. The table's come from a [connector.Survey], through the connector's own masks, transforms and
// converters; the topic's are read up to where the connector stood at the survey's last position. Each record is scanned into
// an entry: a digest of what identifies its row, and one of each column. Entries are sorted into the buckets of a ledger,
// which spills to a file that only this process can decrypt, and each bucket is then replayed in memory.
//
// A repair is a second comparison, of the keys that differed, whose entries also hold their rows.
//
// A Verification is safe for concurrent use. All else belongs to its goroutine, except what says that it has a lock.
package verify
