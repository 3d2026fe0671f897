// Package config reads Kafka Connect's worker properties and Debezium's connector properties.
//
// One table for each feeds parsing, validation and docs/configuration.md. A property in a table is
// honoured, or accepted and reported as unused, or refused by name: none is passed over in silence.
// Parsing does no I/O and reports every problem at once, as [Problems].
package config
