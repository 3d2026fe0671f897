package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/binwire/binwire/internal/kafka"
)

// The protocol's type is Connect's and its name is not, so the coordinator keeps Java workers and
// ours from ever being in one group.
const (
	protocolType = "connect"
	protocolName = "binwire"
)

// claim is what a member tells the leader.
type claim struct {
	// OwnedIn is the generation in which the member owns the connectors, or 0.
	OwnedIn int32 `json:"owned_in"`
}

// placement is what the leader tells every member.
type placement struct {
	// Owner is the id of the worker that runs all connectors. It is empty outside the group.
	Owner      string `json:"owner"`
	generation int32
}

// place gives all connectors to the member that had them last, so that a newcomer disturbs none.
func place(members []kafka.GroupMember) map[string][]byte {
	ownedIn := func(member kafka.GroupMember) int32 {
		var c claim
		if json.Unmarshal(member.Metadata, &c) != nil {
			return 0
		}
		return c.OwnedIn
	}
	owner := slices.MinFunc(members, func(a, b kafka.GroupMember) int {
		return cmp.Or(cmp.Compare(ownedIn(b), ownedIn(a)), cmp.Compare(a.InstanceID, b.InstanceID))
	})
	assignments := map[string][]byte{}
	for _, member := range members {
		assignments[member.ID] = encode(placement{Owner: owner.InstanceID})
	}
	return assignments
}

func (w *Worker) groupOptions() kafka.GroupOptions {
	return kafka.GroupOptions{
		Group: w.settings.Group, InstanceID: w.id, ProtocolType: protocolType, Protocol: protocolName,
		SessionTimeout: w.settings.SessionTimeout, HeartbeatInterval: w.settings.HeartbeatInterval, RebalanceTimeout: w.settings.RebalanceTimeout,
		Metadata: func() []byte {
			if p, _ := w.placed(); p.Owner == w.id {
				return encode(claim{OwnedIn: p.generation})
			}
			return encode(claim{})
		},
		Assign: place,
		OnAssigned: func(generation int32, assignment []byte) {
			p := placement{generation: generation}
			if err := json.Unmarshal(assignment, &p); err != nil {
				w.log.Error("cannot read the group leader's assignment; run the same version on every worker", "error", err)
			}
			w.log.Info("joined the group", "generation", generation, "connectors_run_on", p.Owner)
			w.setPlacement(p)
		},
		OnLost: func() {
			w.log.Warn("the group went on without this worker; its connectors stop until it has joined again")
			w.setPlacement(placement{})
		},
	}
}

// setPlacement gives connectors up at once. Taking them on is left to follow, which first reads
// what the last owner wrote.
func (w *Worker) setPlacement(p placement) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.placement = p
	close(w.replaced)
	w.replaced = make(chan struct{})
	w.active = w.active && p.Owner == w.id
	w.reconcileLocked()
	w.wake()
}

// placed returns the placement, and a channel that is closed when there is a newer one.
func (w *Worker) placed() (placement, <-chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.placement, w.replaced
}

// confirm shows, by a fresh heartbeat, that this worker owns the connectors.
func (w *Worker) confirm(ctx context.Context) error {
	for {
		_, replaced := w.placed()
		generation, err := w.group.Confirm(ctx)
		if err != nil {
			return err
		}
		if p, _ := w.placed(); p.generation == generation {
			return w.ownerIn(p)
		}
		// The heartbeat and the placement are of different generations, so a newer placement is on its way.
		select {
		case <-replaced:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (w *Worker) ownerIn(p placement) error {
	switch p.Owner {
	case w.id:
		return nil
	case "":
		return fmt.Errorf("%w while it joins group %s again; repeat the call in a moment", ErrStandby, w.settings.Group)
	}
	return fmt.Errorf("%w, and %s runs the connectors of group %s; send changes there", ErrStandby, p.Owner, w.settings.Group)
}
