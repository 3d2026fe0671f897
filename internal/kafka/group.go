package kafka

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	kafkago "github.com/segmentio/kafka-go"
)

// GroupOptions describe a static member of a group. The callbacks run one at a time on Run's goroutine, which sends
// no heartbeats meanwhile. OnLost may be nil.
type GroupOptions struct {
	Group string
	// InstanceID stays the same across restarts, so that a new process takes its predecessor's place at once.
	InstanceID             string
	ProtocolType, Protocol string

	SessionTimeout, HeartbeatInterval, RebalanceTimeout time.Duration

	// Metadata returns what the leader is to know about this member.
	Metadata func() []byte
	// Assign is called on the leader, and returns each member's assignment by member id.
	Assign func(members []GroupMember) map[string][]byte
	// OnAssigned is called after each join. A member that replaces its predecessor in a stable group gets that one's
	// generation and assignment, without a rebalance, even if it is the leader.
	OnAssigned func(generation int32, assignment []byte)
	// OnLost is called when the coordinator says that the group has moved on without this member, so that its
	// assignment may be another's by now.
	OnLost func()
}

// GroupMember is a member as the leader sees it.
type GroupMember struct {
	ID, InstanceID string
	Metadata       []byte
}

// Group is one membership of a group.
type Group struct {
	client  *Client
	options GroupOptions
	doubt   chan struct{} // asks Run for a heartbeat now
	// outgrown is the generation that Rebalance has asked to end, or 0.
	outgrown atomic.Int32

	// These belong to Run's goroutine. seatedAs is the member id under which the last assignment came.
	memberID, seatedAs string
	assigned           bool

	mu      sync.Mutex
	seat    *seat         // nil while joining
	ended   error         // why Run returned
	changed chan struct{} // closed and replaced when seat or ended changes
}

// seat is a place in one generation of a group.
type seat struct {
	memberID   string
	generation int32
}

// NewGroup returns a membership that begins with Run.
func (c *Client) NewGroup(options GroupOptions) *Group {
	return &Group{client: c, options: options, doubt: make(chan struct{}, 1), changed: make(chan struct{})}
}

// Run joins the group and stays in it. When ctx ends it leaves the group and returns nil; it returns an error only
// if it cannot be a member. It may be called once.
func (g *Group) Run(ctx context.Context) error {
	err := g.participate(ctx)
	if ctx.Err() != nil {
		g.publish(nil, g.named(ErrClosed))
		g.leave(context.WithoutCancel(ctx))
		return nil
	}
	g.publish(nil, g.named(err))
	return g.named(err)
}

// Confirm proves that this process is a member now, by a heartbeat sent after the call, and returns the generation.
// It waits through a rebalance or an outage, and fails once Run has returned.
func (g *Group) Confirm(ctx context.Context) (generation int32, err error) {
	for {
		g.mu.Lock()
		current, ended, changed := g.seat, g.ended, g.changed
		g.mu.Unlock()
		if ended != nil {
			return 0, ended
		}
		if current != nil {
			err := g.heartbeat(ctx, *current)
			if err == nil {
				return current.generation, nil
			}
			// Run decides what a refusal means: once it has rejoined, this seat is fenced by our own new one.
			if !mustRejoin(err) && !displaced(err) {
				return 0, g.named(err)
			}
			g.rouse()
		}
		select {
		case <-changed:
		case <-time.After(g.options.HeartbeatInterval): // a coordinator that restarts forgets a rebalance
		case <-ctx.Done():
			return 0, g.named(ctx.Err())
		}
	}
}

// Rebalance ends a generation by joining again, unless it is over. The coordinator goes along only if the member's
// metadata has changed since its last join. It does not wait.
func (g *Group) Rebalance(generation int32) {
	g.outgrown.Store(generation)
	g.rouse()
}

func (g *Group) rouse() {
	select {
	case g.doubt <- struct{}{}:
	default:
	}
}

// participate goes from one generation to the next until something final happens.
func (g *Group) participate(ctx context.Context) error {
	for {
		current, assignment, err := g.join(ctx)
		if err == nil {
			g.assigned, g.seatedAs = true, current.memberID
			g.publish(&current, nil)
			g.options.OnAssigned(current.generation, assignment)
			err = g.keepSeat(ctx, current)
			g.publish(nil, nil)
		}
		overtaken := g.overtaken(err)
		if overtaken || errors.Is(err, kafkago.UnknownMemberId) {
			g.memberID = ""
		}
		if g.assigned && displaced(err) {
			g.assigned = false
			if g.options.OnLost != nil {
				g.options.OnLost()
			}
		}
		if overtaken {
			select {
			case <-time.After(g.options.HeartbeatInterval):
			case <-ctx.Done():
			}
		} else if !mustRejoin(err) {
			return err
		}
	}
}

// overtaken reports whether the member was fenced before it had an assignment, which is no sign of a newer process. The late
// join of a dead predecessor does that, and so does a new coordinator, to which the old one had yet to pass on our id.
func (g *Group) overtaken(err error) bool {
	return errors.Is(err, kafkago.FencedInstanceID) && (g.memberID == "" || g.memberID != g.seatedAs)
}

// keepSeat sends heartbeats until one fails.
func (g *Group) keepSeat(ctx context.Context, current seat) error {
	for {
		select {
		case <-time.After(g.options.HeartbeatInterval):
		case <-g.doubt:
		case <-ctx.Done():
			return ctx.Err()
		}
		if g.outgrown.Swap(0) == current.generation {
			return kafkago.RebalanceInProgress
		}
		if err := g.heartbeat(ctx, current); err != nil {
			return err
		}
	}
}

func (g *Group) publish(current *seat, ended error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.seat, g.ended = current, ended
	close(g.changed)
	g.changed = make(chan struct{})
}

func (g *Group) named(err error) error {
	return fmt.Errorf("member %q of group %q: %w", g.options.InstanceID, g.options.Group, err)
}

func displaced(err error) bool {
	return errors.Is(err, kafkago.UnknownMemberId) || errors.Is(err, kafkago.IllegalGeneration) ||
		errors.Is(err, kafkago.FencedInstanceID)
}

func mustRejoin(err error) bool {
	return errors.Is(err, kafkago.UnknownMemberId) || errors.Is(err, kafkago.IllegalGeneration) ||
		errors.Is(err, kafkago.RebalanceInProgress) || errors.Is(err, kafkago.MemberIDRequired)
}
