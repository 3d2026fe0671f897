package worker

import (
	"cmp"
	"errors"
)

// usualReplicas is the replication factor when none is set and there are enough brokers.
const usualReplicas = 3

// withReplicas calls act, which may create a topic, with the replication factor that is set. If
// none is, it asks for fewer and fewer replicas until the cluster has enough brokers.
func withReplicas(set int, act func(replicas int) error) error {
	for replicas := cmp.Or(set, usualReplicas); ; replicas-- {
		if err := act(replicas); set != 0 || replicas == 1 || !tooFewBrokers(err) {
			return err
		}
	}
}

// tooFewBrokers reports whether err holds the protocol's error code of that meaning.
func tooFewBrokers(err error) bool {
	var code interface{ Title() string }
	return errors.As(err, &code) && code.Title() == "Invalid Replication Factor"
}
