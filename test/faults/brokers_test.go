//go:build faults

package faults

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/binwire/binwire/test/stack"
)

// partitions lists those of the round's topics, and those of Kafka's own, whose leaders are the coordinators.
func (r *round) partitions() (all []kadm.PartitionDetail, err error) {
	topics, err := r.admin.ListTopicsWithInternal(context.Background())
	topics.EachPartition(func(p kadm.PartitionDetail) {
		if topics[p.Topic].IsInternal || strings.Contains(p.Topic, r.database+"-") {
			all = append(all, p)
		}
	})
	return all, err
}

// awaitLeader picks a broker that leads some of each connector's topics.
func (r *round) awaitLeader(f fault) (leader *stack.Kafka, err error) {
	err = r.await(func() error {
		all, err := r.partitions()
		for i := range brokerCount {
			b := (f.choice + i) % brokerCount
			spared := func(c *capture) bool {
				return !slices.ContainsFunc(all, func(p kadm.PartitionDetail) bool { return int(p.Leader) == b+1 && slices.Contains(c.topics, p.Topic) })
			}
			if leader = r.brokers[b]; !slices.ContainsFunc(r.captures, spared) {
				return nil
			}
		}
		return cmp.Or(err, fmt.Errorf("no broker leads topics of each connector: %v", all))
	})
	return leader, err
}

// awaitInSync keeps the next fault from taking a partition's second replica.
func (r *round) awaitInSync() error {
	return r.await(func() error {
		all, err := r.partitions()
		if i := slices.IndexFunc(all, func(p kadm.PartitionDetail) bool { return len(p.ISR) < brokerCount }); i >= 0 {
			return fmt.Errorf("a replica is not in sync: %+v", all[i])
		}
		return err
	})
}

func killBroker(r *round, f fault) error {
	broker, err := r.awaitLeader(f)
	if err != nil {
		return err
	}
	broker.Kill()
	return cmp.Or(broker.Spawn(), r.await(broker.Ready), r.awaitInSync())
}

// freezeBroker lasts for about the broker's session, or else until the connectors have gone on without it.
func freezeBroker(r *round, f fault) error {
	broker, err := r.awaitLeader(f)
	if err != nil {
		return err
	}
	if err := broker.Freeze(); err != nil {
		return err
	}
	if time.Sleep(f.between(2*time.Second, 6*time.Second)); f.choice >= 6 {
		err = r.each(r.catchUp)
	}
	return cmp.Or(err, broker.Thaw(), r.awaitInSync())
}

// moveLeaders gives every partition another leader, which moves the coordinators too.
func moveLeaders(r *round, f fault) error {
	var before []kadm.PartitionDetail
	if err := r.await(func() (err error) {
		before, err = r.partitions()
		return err
	}); err != nil {
		return err
	}
	var orders kadm.AlterPartitionAssignmentsReq
	var moving kadm.TopicsSet
	for _, p := range before {
		first := (max(p.Leader, 1) + int32(f.choice%2)) % brokerCount
		orders.Assign(p.Topic, p.Partition, []int32{first + 1, (first+1)%brokerCount + 1, (first+2)%brokerCount + 1})
		moving.Add(p.Topic, p.Partition)
	}
	return r.await(func() error {
		_, assignErr := r.admin.AlterPartitionAssignments(context.Background(), orders)
		_, electErr := r.admin.ElectLeaders(context.Background(), kadm.ElectPreferredReplica, moving)
		after, err := r.partitions()
		for _, p := range after {
			if order := orders[p.Topic][p.Partition]; order != nil && p.Leader != order[0] {
				return cmp.Or(assignErr, electErr, fmt.Errorf("the leader has not moved: %+v", p))
			}
		}
		return err
	})
}

// addPartitions moves most keys of a table. Its round does not end before the new partition has records.
func addPartitions(r *round, c *capture, f fault) error {
	topic := c.topics[f.choice%len(keyedTables)]
	added := max(c.grown[topic]+1, 3)
	c.grown[topic] = added
	return r.await(func() error {
		ctx := context.Background()
		// A topic is made with its first record, so one that the snapshot has not come to may be missing.
		_, createErr := r.admin.CreateTopics(ctx, -1, -1, nil, topic)
		_, growErr := r.admin.UpdatePartitions(ctx, int(added)+1, topic)
		topics, err := r.admin.ListTopics(ctx, topic)
		if _, exists := topics[topic].Partitions[added]; !exists {
			return cmp.Or(err, createErr, growErr, fmt.Errorf("%s has no partition %d", topic, added))
		}
		return nil
	})
}

func (c *capture) usesNewPartitions() error {
	for topic, added := range c.grown {
		if c.arrived(partition{topic, added}, 0).IsZero() {
			return fmt.Errorf("partition %d of %s has no record", added, topic)
		}
	}
	return nil
}
