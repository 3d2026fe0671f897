package kafka

import (
	"context"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/heartbeat"
	"github.com/segmentio/kafka-go/protocol/joingroup"
	"github.com/segmentio/kafka-go/protocol/leavegroup"
	"github.com/segmentio/kafka-go/protocol/syncgroup"
)

// leaveWait is how long a member that is stopping tries to say so.
const leaveWait = 2 * time.Second

func (g *Group) coordinator() coordinatorKey {
	return coordinatorKey{groupCoordinator, g.options.Group}
}

// join takes a seat in the group's next generation, and returns its assignment.
func (g *Group) join(ctx context.Context) (current seat, assignment []byte, err error) {
	err = g.client.atCoordinator(ctx, g.coordinator(), func(broker string) error {
		joined, err := g.requestSeat(ctx, broker)
		if err != nil {
			return err
		}
		current = seat{memberID: joined.MemberID, generation: joined.GenerationID}
		assignment, err = g.synchronize(ctx, broker, joined)
		return err
	})
	return current, assignment, err
}

func (g *Group) requestSeat(ctx context.Context, broker string) (*joingroup.Response, error) {
	o := &g.options
	request := &joingroup.Request{
		GroupID: o.Group, MemberID: g.memberID, GroupInstanceID: o.InstanceID,
		SessionTimeoutMS: milliseconds(o.SessionTimeout), RebalanceTimeoutMS: milliseconds(o.RebalanceTimeout),
		ProtocolType: o.ProtocolType, Protocols: []joingroup.RequestProtocol{{Name: o.Protocol, Metadata: o.Metadata()}},
	}
	answer, err := callHeld[*joingroup.Response](ctx, g.client, broker, request, o.RebalanceTimeout)
	if err != nil {
		return nil, err
	}
	if answer.ErrorCode == 0 || kafkago.Error(answer.ErrorCode) == kafkago.MemberIDRequired {
		g.memberID = answer.MemberID
	}
	return answer, refused(broker, answer.ErrorCode, "", "")
}

// synchronize hands in the assignments, if this member leads, and returns its own.
func (g *Group) synchronize(ctx context.Context, broker string, joined *joingroup.Response) ([]byte, error) {
	request := &syncgroup.Request{
		GroupID: g.options.Group, GenerationID: joined.GenerationID,
		MemberID: joined.MemberID, GroupInstanceID: g.options.InstanceID,
	}
	if joined.LeaderID == joined.MemberID {
		members := make([]GroupMember, len(joined.Members))
		for i, member := range joined.Members {
			members[i] = GroupMember{ID: member.MemberID, InstanceID: member.GroupInstanceID, Metadata: member.Metadata}
		}
		for id, assignment := range g.options.Assign(members) {
			request.Assignments = append(request.Assignments, syncgroup.RequestAssignment{MemberID: id, Assignment: assignment})
		}
	}
	answer, err := callHeld[*syncgroup.Response](ctx, g.client, broker, request, g.options.RebalanceTimeout)
	if err != nil {
		return nil, err
	}
	return answer.Assignments, refused(broker, answer.ErrorCode, "", "")
}

func (g *Group) heartbeat(ctx context.Context, current seat) error {
	return g.tell(ctx, &heartbeat.Request{
		GroupID: g.options.Group, GenerationID: current.generation,
		MemberID: current.memberID, GroupInstanceID: g.options.InstanceID,
	})
}

// leave frees the member's place at once. Naming the member id keeps it from removing a successor.
func (g *Group) leave(ctx context.Context) {
	if g.memberID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, leaveWait)
	defer cancel()
	member := leavegroup.RequestMember{MemberID: g.memberID, GroupInstanceID: g.options.InstanceID}
	// Failing that, the session's timeout frees it.
	_ = g.tell(ctx, &leavegroup.Request{GroupID: g.options.Group, Members: []leavegroup.RequestMember{member}})
}

// tell sends a heartbeat or a leave. Both answers start with a throttle time and an error code, which kafka-go's
// types have the wrong way round, so that they read a refusal as success.
func (g *Group) tell(ctx context.Context, request protocol.Message) error {
	return g.client.atCoordinator(ctx, g.coordinator(), func(broker string) error {
		return g.client.tell(ctx, broker, request)
	})
}

func (c *Client) tell(ctx context.Context, broker string, request protocol.Message) error {
	answer, err := c.roundTrip(ctx, broker, request, 0)
	if err != nil {
		return err
	}
	body := answer.body()
	body.int32() // throttle time
	code := body.int16()
	if body.broken {
		return answer.malformed()
	}
	return refused(broker, code, "", "")
}
