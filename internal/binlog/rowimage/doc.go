// Package rowimage turns the table maps and row images of MySQL's and MariaDB's binlogs into typed values.
//
// A table map gives each column's storage type and size, which is enough to step over a value.
// What the value means (its sign, character set or label) comes from the tracked definition,
// so [NewDecoder] first checks that the two agree.
//
// A rows event holds a header and then images: one per inserted or deleted row, and two per
// updated row. An image is a bitmap of the null columns followed by the other columns' values.
// Generated and invisible columns are in it, as are MariaDB's hidden ones. Where the server has left
// columns out, compressed them, or logged edits in place of a JSON document, [Decoder.Images] and
// [Decoder.EditedImages] rewrite the images as whole ones, so [Decoder.Decode] knows only one form.
//
// A snapshot's rows come from a SELECT in the binary protocol. A [ResultDecoder] reads them into the very
// values that the binlog would give, which for JSON takes turning the server's text into the stream's.
//
// A body is an event without its 19-byte header and without its checksum. The package does no
// I/O, allocates nothing per row, and answers damaged bytes with an error. Table maps and
// decoders never change once built, so goroutines may share them.
package rowimage
