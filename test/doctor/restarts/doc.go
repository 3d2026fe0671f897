// Package restarts tests the doctor's findings that take a server of their own: each kind of database, a broker with
// ACLs, whose printed commands Kafka's own tools run, and a schema registry. It is built with the tag peers.
package restarts
