// Package outages holds the tests of metrics that stall or kill their servers, or need many tables.
// They are slow, so they have the build tag peers.
package outages
