package kafka_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/test/stack"
)

// member is a running member of the test's group. Each is assigned the list of all the members' names.
type member struct {
	*kafka.Group
	t     *testing.T
	stop  context.CancelFunc
	ended chan error

	mu         sync.Mutex
	generation int32
	assignment string
	losses     int
}

func join(s *session, instance string, sessionTimeout time.Duration) *member {
	ctx, stop := context.WithCancel(s.ctx)
	m := &member{t: s.t, stop: stop, ended: make(chan error, 1)}
	m.Group = s.NewGroup(kafka.GroupOptions{
		Group: nameOf(s.t), InstanceID: instance, ProtocolType: "connect", Protocol: "test",
		SessionTimeout: sessionTimeout, HeartbeatInterval: 50 * time.Millisecond, RebalanceTimeout: stack.Patience,
		Metadata: func() []byte { return []byte(instance) },
		Assign:   assignNames,
		OnAssigned: func(generation int32, assignment []byte) {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.generation, m.assignment = generation, string(assignment)
		},
		OnLost: func() {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.assignment = ""
			m.losses++
		},
	})
	go func() { m.ended <- m.Run(ctx) }()
	return m
}

func assignNames(members []kafka.GroupMember) map[string][]byte {
	var names []string
	for _, m := range members {
		if string(m.Metadata) == m.InstanceID {
			names = append(names, m.InstanceID)
		}
	}
	slices.Sort(names)
	assignments := map[string][]byte{}
	for _, m := range members {
		assignments[m.ID] = []byte(strings.Join(names, " "))
	}
	return assignments
}

// await waits for an assignment and returns its generation.
func (m *member) await(assignment string) (generation int32) {
	m.t.Helper()
	stack.Check(m.t, stack.Eventually(func() error {
		m.mu.Lock()
		defer m.mu.Unlock()
		if generation = m.generation; m.assignment != assignment {
			return fmt.Errorf("the assignment is %q, want %q", m.assignment, assignment)
		}
		return nil
	}))
	return generation
}

func (m *member) lossCount() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.losses
}

// forever is a session timeout that no test can wait out.
const forever = 10 * stack.Patience

func TestMembersJoinAndLeave(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	a := join(s, "a", forever)
	if confirmed := stack.Must(a.Confirm(s.ctx))(t); confirmed != a.await("a") {
		t.Errorf("confirmed generation %d before the first assignment", confirmed)
	}
	b := join(s, "b", forever)
	if generation := a.await("a b"); b.await("a b") != generation || stack.Must(b.Confirm(s.ctx))(t) != generation {
		t.Errorf("the members disagree about generation %d", generation)
	}
	a.stop()
	stack.Check(t, <-a.ended)
	b.await("b")
	_, err := a.Confirm(s.ctx)
	checkError(t, err, kafka.ErrClosed)
	if losses := a.lossCount() + b.lossCount(); losses > 0 {
		t.Errorf("%d losses in orderly rebalances", losses)
	}
}

func TestARestartedMemberTakesItsOwnPlaceAndFencesItsPredecessor(t *testing.T) {
	for _, instance := range []string{"leader", "other"} {
		t.Run(instance, func(t *testing.T) {
			t.Parallel()
			s := connect(t, broker.Addr())
			members := map[string]*member{"leader": join(s, "leader", forever)}
			members["leader"].await("leader")
			members["other"] = join(s, "other", forever)
			members["leader"].await("leader other")
			members["other"].await("leader other")

			old, successor := members[instance], join(s, instance, forever)
			successor.await("leader other")
			_, err := old.Confirm(s.ctx)
			checkError(t, err, kafka.ErrFenced)
			checkError(t, <-old.ended, kafka.ErrFenced, "instance id")
			if old.lossCount() != 1 {
				t.Errorf("the predecessor was told of %d losses", old.lossCount())
			}
			join(s, "third", forever)
			successor.await("leader other third")
		})
	}
}

func TestAMemberThatWasCutOffLosesItsAssignmentAndRejoins(t *testing.T) {
	t.Parallel()
	link := startProxy(t)
	s := connect(t, link.addr())
	m := join(s, "a", time.Second)
	before := m.await("a")
	link.always(kmsg.Heartbeat, loseRequest)
	stack.Check(t, stack.Eventually(func() error {
		if len(stack.Must(admin.DescribeGroups(s.ctx, nameOf(t)))(t)[nameOf(t)].Members) > 0 {
			return errors.New("the session has not expired")
		}
		return nil
	}))
	link.rule(nil)
	if after := stack.Must(m.Confirm(s.ctx))(t); after <= before || m.lossCount() == 0 {
		t.Errorf("generation %d after %d, with %d losses", after, before, m.lossCount())
	}
}

func TestConfirmIsNotFencedByItsOwnMembersRejoining(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	m := join(s, "a", forever)
	ctx, stop := context.WithCancel(s.ctx)
	var confirmers errgroup.Group
	for range 4 {
		confirmers.Go(func() (err error) {
			for err == nil {
				_, err = m.Confirm(ctx)
			}
			return err
		})
	}
	for range 20 {
		stack.Must(m.Confirm(s.ctx))(t)
		stack.Must(admin.LeaveGroup(s.ctx, kadm.LeaveGroup(nameOf(t)).InstanceIDs("a")))(t)
	}
	stop()
	checkError(t, confirmers.Wait(), context.Canceled)
}

func TestAGroupOfAnotherKindIsRefused(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	tp := s.newTopic(1, nil)[0]
	stack.Check(t, s.write(s.producer(), tp, "a"))
	consumer := stack.Must(broker.Client(kgo.ConsumerGroup(nameOf(t)), kgo.ConsumeTopics(tp.Topic)))(t)
	defer consumer.Close()
	stack.Check(t, consumer.PollFetches(s.ctx).Err())
	checkError(t, <-join(s, "a", forever).ended, nil, "members of another kind", "group.id")
}
