// Package faults holds binwire to docs/guarantees.md while its servers, its workers and the network between them fail.
// The suite is behind the build tag "faults": run make test-faults, or make soak.
//
// A rig has three brokers, a MySQL primary and its replica, and a toxiproxy on every link of a worker. A seed fixes the
// workload and the schedule, though not how the processes interleave. The schedule is some rounds. Each has a new
// database, and for each delivery mode two new workers and a connector. Bursts of overlapping faults strike both modes,
// first during the snapshot and then during the stream, and after each burst both have to catch up unaided. At the end
// of a round, test/ledger judges the topics by what MySQL committed.
//
// A fault waits until it has something to hit, or until it has been seen to have an effect, and fails the test
// otherwise. The faults of a burst run at once, each in a domain of its own, which is what keeps them from each
// other's servers.
package faults
