// Package schemas describes MySQL tables, the typed values of their rows, and
// the Kafka Connect and Avro schemas that Debezium gives them. It does no I/O.
//
// A row is a [Value] for each column of a [Table], as the database holds it. [Table.KeyField] and
// [Table.ValueField] give a column its Connect [Schema], and the [Conversion] that turns its slots into
// values of that schema: handling modes, converters and masks all act there. [AvroOf] gives a Schema's
// Avro form. The package also has what the readers and the writers of rows share: the server's
// character sets ([TextDecoder]), and the functions that append numbers and strings as Java prints them.
//
// A Table is one version of a definition and is never changed once built, so
// any goroutine may read it and its address identifies the version. Schemas and
// conversions may be shared too, but a [Converted] belongs to one goroutine.
//
// The JSON form of a [Definition], and of all that it holds, is stored in users' state
// topics: add fields freely, but never rename one or change what it means.
package schemas
