package kafka_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/test/stack"
)

var defaultTopic = kafka.Topic{Partitions: defaultPartitions, MaxBatchBytes: 1048588, Verbatim: true}

func checkTopic(t *testing.T, got, want kafka.Topic) {
	t.Helper()
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestEnsureTopicCreatesOnlyWhatIsMissing(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	spec := kafka.TopicSpec{
		Name: nameOf(t), Partitions: 3, ReplicationFactor: 1,
		Configs: map[string]string{"cleanup.policy": "compact"}, Wishes: map[string]string{"max.message.bytes": "5000"},
	}
	want := kafka.Topic{Partitions: 3, MaxBatchBytes: 5000, Compacted: true, Verbatim: true}
	checkTopic(t, stack.Must(s.EnsureTopic(s.ctx, spec))(t), want)
	checkTopic(t, stack.Must(s.EnsureTopic(s.ctx, kafka.TopicSpec{Name: spec.Name, Partitions: 1, ReplicationFactor: 9}))(t), want)
}

func TestEnsureTopicDropsWishesThatAreRefused(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	spec := kafka.TopicSpec{Name: nameOf(t), Partitions: -1, ReplicationFactor: -1, Wishes: map[string]string{"segment.bytes": "1"}}
	checkTopic(t, stack.Must(s.EnsureTopic(s.ctx, spec))(t), defaultTopic)
}

func TestATopicThatCannotBeCreatedSaysWhy(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	for reason, spec := range map[string]kafka.TopicSpec{
		"lower the replication factor": {Name: nameOf(t), Partitions: 1, ReplicationFactor: 3},
		"no.such.setting":              {Name: nameOf(t), Partitions: 1, ReplicationFactor: 1, Configs: map[string]string{"no.such.setting": "1"}},
		"letters, digits":              {Name: "not a name", Partitions: 1, ReplicationFactor: 1},
		"249 characters":               {Name: strings.Repeat("x", 70_000), Partitions: 1, ReplicationFactor: 1},
	} {
		_, err := s.EnsureTopic(s.ctx, spec)
		checkError(t, err, nil, reason)
	}
}

func TestUseTopicsCreatesThemEitherWay(t *testing.T) {
	for name, onDemand := range map[string]bool{"broker": true, "client": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			link := startProxy(t)
			link.rule(func(api kmsg.Key, request []byte) fate {
				if api == kmsg.Metadata && !onDemand {
					request[len(request)-3] = 0 // allow_auto_topic_creation, in version 8
				}
				if api == kmsg.CreateTopics && onDemand {
					return loseRequest
				}
				return deliver
			})
			s := connect(t, link.addr())
			names := []string{nameOf(t) + "-b", nameOf(t) + "-a", nameOf(t) + "-b"}
			topics := stack.Must(s.UseTopics(s.ctx, names...))(t)
			for _, name := range names {
				checkTopic(t, topics[name], defaultTopic)
			}
		})
	}
}

func TestCountsAndEndsLeaveOutWhatDoesNotExist(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	partitions, missing := s.newTopic(2, nil), nameOf(t)+"-missing"
	stack.Check(t, s.write(s.producer(), partitions[1], "a", "b"))

	asked := append(partitions, partitions[1], kafka.TopicPartition{Topic: nameOf(t), Partition: 2}, kafka.TopicPartition{Topic: missing})
	ends := stack.Must(s.EndOffsets(s.ctx, asked))(t)
	if want := (map[kafka.TopicPartition]int64{partitions[0]: 0, partitions[1]: 2}); !maps.Equal(ends, want) {
		t.Errorf("the ends are %v, want %v", ends, want)
	}
	counts := stack.Must(s.PartitionCounts(s.ctx, []string{nameOf(t), missing}))(t)
	if want := (map[string]int32{nameOf(t): 2}); !maps.Equal(counts, want) {
		t.Errorf("the counts are %v, want %v", counts, want)
	}
	if slices.Contains(stack.Must(broker.Topics())(t), missing) {
		t.Error("asking created a topic")
	}

	stack.Must(admin.DeleteTopic(s.ctx, nameOf(t)))(t)
	stack.Check(t, stack.Eventually(func() error {
		if ends := stack.Must(s.EndOffsets(s.ctx, partitions))(t); len(ends) > 0 {
			return fmt.Errorf("a deleted topic has the ends %v", ends)
		}
		return nil
	}))
}

func TestWritingToAMissingTopicIsFinal(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	tp := kafka.TopicPartition{Topic: nameOf(t)}
	plain, transactional := s.producer().Send(batchOf(tp, "a")), s.transactor().Send(batchOf(tp, "a"))
	checkError(t, s.Read(s.ctx, tp, 0, 1, kafka.Committed, nil), kafka.ErrNoTopic, tp.Topic)
	checkError(t, plain.Wait(s.ctx), kafka.ErrNoTopic, tp.Topic)
	checkError(t, transactional.Wait(s.ctx), kafka.ErrNoTopic, tp.Topic)
}

func TestADenialNamesTheMissingACL(t *testing.T) {
	t.Parallel()
	s := connect(t, broker.Addr())
	tp, name := s.newTopic(1, nil)[0], nameOf(t)
	// A resource that has any ACL is closed to everything else.
	acls := kadm.NewACLs().Topics(name).Groups(name).TransactionalIDs(name).
		Allow("User:ANONYMOUS").Operations(kadm.OpDescribe).ResourcePatternType(kadm.ACLPatternLiteral)
	stack.Must(admin.CreateACLs(s.ctx, acls))(t)
	stack.Check(t, stack.Eventually(func() error {
		described := stack.Must(admin.DescribeACLs(s.ctx, acls.AllowHosts()))(t)
		if slices.ContainsFunc(described, func(d kadm.DescribeACLsResult) bool { return len(d.Described) == 0 }) {
			return errors.New("the ACLs are not in force yet")
		}
		return nil
	}))

	checkError(t, s.write(s.producer(), tp, "a"), kafka.ErrDenied, "Write ACL", name)
	checkError(t, s.Read(s.ctx, tp, 0, 1, kafka.Committed, nil), kafka.ErrDenied, "Read ACL", name)
	_, err := s.NewTransactionalProducer(s.ctx, name, stack.Patience)
	checkError(t, err, kafka.ErrDenied, "ACLs on the transactional id", name)
	checkError(t, <-join(s, "worker", stack.Patience).ended, kafka.ErrDenied, "Read ACL on the group", name)
	checkTopic(t, stack.Must(s.UseTopics(s.ctx, name))(t)[name], kafka.Topic{Partitions: 1, MaxBatchBytes: 1048588, Compacted: true, Assumed: true})
}
