// Package config reads Kafka Connect's worker properties and Debezium's connector properties.
//
// One table for each feeds parsing, validation and docs/configuration.md. A property in a table is
// honoured, or accepted and reported as unused, or refused by name: none is passed over in silence.
// Parsing reports every problem at once, as [Problems]. It may read the files that properties name, but contacts no server.
//
// Any goroutine may parse, and may read the settings that result. All that changes in them afterwards is the
// failure that a [Filter] or a [Rewrite] remembers, so each run of a connector parses its own.
package config
