// Package mysql connects to a MySQL or MariaDB server, and reads what a binlog reader has to know of it.
//
// go-mysql logs in and runs queries as text. Rows in the binary protocol, and the binlog, are read from the
// socket directly. A [Conn] never connects again: each error says whether a new connection may cure it
// ([IsLost]), and the caller starts over. Every wait for the server is bounded by its silence, not by its total time.
//
// A Conn is for one goroutine, but for Close.
package mysql
