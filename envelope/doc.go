// Package envelope turns a change into the Kafka records that Debezium would publish
// for it: topic, key, value and headers. It does no I/O.
//
// For Go programs it also has [Event], a change in Go's own types, and [Parse] and [ParseValue], which
// read JSON records back. These, with [Row], [Field], [Decimal], [Op] and [Record], are its stable API.
//
// Encoding has three stages, of which only the last runs for each row:
//
//  1. Shapes describe a record: Connect schema trees whose leaves name constants, or slots of the
//     row, of its source or of the clock (shapes.go). The transforms rewrite them (output.go).
//  2. A notation compiles a shape into a program: a flat list of steps, with all
//     that is constant, the schema included, already rendered (compile.go).
//  3. An Encoder runs programs (run.go). A step takes a slot, lets the column's
//     schemas.Conversion make a Connect value of it, and writes that value (text.go).
//
// A Format is shared by goroutines, and holds the programs of each live table version.
// An Encoder belongs to one goroutine at a time, and does not allocate for a row.
package envelope
