// Package ddl follows table definitions through the statements of a binlog.
//
// [Parse] reads a logged statement, in MySQL's dialect or MariaDB's, without knowing any table, and
// [Catalog.Apply] works out what it did. [ReadServer] builds the first catalog from SHOW CREATE
// TABLE. The parser reads columns, keys, character sets and names, and skips the rest. The server
// has already accepted each statement, so nothing is validated; but nothing is guessed either.
// What cannot be followed makes its tables unknown, which matters only if their rows are wanted.
//
// A catalog also keeps the names that views, triggers and routines use, so that [Catalog.Writes]
// can tell which tables a statement-format write reaches.
//
// The package does no I/O of its own. A Catalog belongs to one goroutine, and the tables that
// it hands out never change.
package ddl
