package stack

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// seat is a broker's place in a cluster.
type seat struct{ node, controller int }

// label gives a copy of the formatted storage to the node, which then draws its own directory id.
func (s seat) label(data string) error {
	return writeLines(filepath.Join(data, "meta.properties"), "version=1", "cluster.id="+clusterID, fmt.Sprint("node.id=", s.node))
}

// StartBrokers starts a cluster with a broker for each configuration, whose node ids count from 1. Each is a controller
// too. Every topic has a replica on each, and needs a majority of them in sync.
func StartBrokers(configs ...KafkaConfig) (_ []*Kafka, err error) {
	configs, voters := slices.Clone(configs), make([]string, len(configs))
	for i := range configs {
		s := &configs[i].seat
		if s.controller, err = sparePort(); err != nil {
			return nil, err
		}
		s.node = i + 1
		voters[i] = fmt.Sprint(s.node, "@", loopback(s.controller))
	}
	all, majority := len(configs), len(configs)/2+1
	brokers := make([]*Kafka, all)
	var starting errgroup.Group
	for i, config := range configs {
		config.Properties = append([]string{
			fmt.Sprint("node.id=", config.seat.node),
			"controller.quorum.voters=" + strings.Join(voters, ","),
			fmt.Sprint("default.replication.factor=", all),
			fmt.Sprint("offsets.topic.replication.factor=", all),
			fmt.Sprint("transaction.state.log.replication.factor=", all),
			fmt.Sprint("min.insync.replicas=", majority),
			fmt.Sprint("transaction.state.log.min.isr=", majority),
		}, config.Properties...)
		starting.Go(func() (err error) {
			brokers[i], err = StartKafka(config)
			return err
		})
	}
	if err := starting.Wait(); err != nil {
		for _, broker := range brokers {
			if broker != nil {
				broker.Close()
			}
		}
		return nil, err
	}
	return brokers, nil
}
