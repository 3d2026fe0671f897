// Package snapshot reads the rows that tables hold, without writing to the server.
//
// A [Reader] opens one [Pass] at a time. A pass is a few consistent views, each of which holds
// every transaction before the position that it was opened from, and none after its High. Whoever
// follows the binlog between the two knows which rows the views may disagree about, and has them
// left out. A table whose rows cannot be told apart is locked while the views open instead, so that
// they equal High.
//
// Rows are read in ranges of a unique index, in parallel, and handed over in that index's order as
// the server sent them, for any goroutine to decode. A later pass goes on from any [Key].
//
// One goroutine calls a Reader and its passes, but for [Reader.Row] and [Pass.Close]. A pass has a goroutine
// for each view, and one that watches for waiting DDL; closing it waits for them all.
package snapshot
