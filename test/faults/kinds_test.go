//go:build faults

package faults

import "github.com/binwire/binwire/test/stack"

// domain is what a fault handles. A burst has one fault of each at most.
type domain int

const (
	workers domain = iota
	brokers
	servers
	kafkaLinks
	mysqlLinks
	everything
)

// kind is a way to fail.
type kind struct {
	name     string
	domain   domain
	perRound int
	// inflict returns once the fault has struck each of the round's connectors, and its cause is gone.
	inflict func(*round, fault) error
	// reads, if set, is the server that the connectors have to be reading.
	reads func(*rig) *stack.MySQL
}

var kinds = []*kind{
	{"kill-worker", workers, 4, onEach(killWorker), nil},
	{"freeze-worker", workers, 1, onEach(freezeWorker), nil},
	{"stop-worker", workers, 1, onEach(stopWorker), nil},
	{"cut-off-worker", workers, 1, onEach(cutOffWorker), nil},
	{"write-late", everything, 1, onEach(writeLate), nil},

	{"kill-broker", brokers, 1, killBroker, nil},
	{"freeze-broker", brokers, 1, freezeBroker, nil},
	{"move-leaders", brokers, 2, moveLeaders, nil},
	{"add-partitions", brokers, 1, onEach(addPartitions), nil},

	{"kill-primary", servers, 1, killSource, (*rig).primary},
	{"freeze-primary", servers, 1, freezeSource, (*rig).primary},
	{"kill-replica", servers, 1, killSource, (*rig).replica},
	{"freeze-replica", servers, 1, freezeSource, (*rig).replica},
	{"fail-over", servers, 1, failOver, (*rig).primary},
	{"purge-read-binlogs", servers, 1, purgeRead, nil},
	{"purge-unread-binlogs", everything, 1, purgeUnread, nil},

	{"cut-kafka", kafkaLinks, 2, onEach(cutKafka), nil},
	{"delay-kafka", kafkaLinks, 2, onEach(delayKafka), nil},
	{"half-open-kafka", kafkaLinks, 1, onEach(halfOpenKafka), nil},
	{"lose-batch-ack", kafkaLinks, 2, onEach(loseBatchAck), nil},
	{"lose-commit-ack", kafkaLinks, 2, onEach(loseCommitAck), nil},

	{"cut-mysql", mysqlLinks, 3, onEach(cutMySQL), nil},
	{"delay-mysql", mysqlLinks, 2, onEach(delayMySQL), nil},
	{"half-open-mysql", mysqlLinks, 2, onEach(halfOpenMySQL), nil},
}

// onEach makes one fault of what is done to each connector apart.
func onEach(inflict func(*round, *capture, fault) error) func(*round, fault) error {
	return func(r *round, f fault) error {
		return r.each(func(c *capture) error { return inflict(r, c, f) })
	}
}

func kindNamed(name string) *kind {
	for _, k := range kinds {
		if k.name == name {
			return k
		}
	}
	return nil
}
