package stack

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"
)

const (
	kafkaVersion = "4.4.0"
	clusterID    = "binwireTestStackClustA"
)

// KafkaConfig departs from the default broker: one node, plaintext, and Kafka's own
// defaults for topics.
type KafkaConfig struct {
	// Properties are the broker's own, such as "num.partitions=3". They win over ours.
	Properties []string
	// JVM replaces the flags that favour a quick start.
	JVM []string
	// Listeners are served beside the plaintext one.
	Listeners []Listener

	// seat is zero for a broker that stands alone.
	seat seat
}

// Listener is a further port of a broker, whose certificates and logins are given in the properties.
type Listener struct {
	Name, Protocol string
	// Advertised, if set, is the address that its clients are sent to.
	Advertised string
}

// Kafka is a running broker that is its own controller.
type Kafka struct {
	*Server
	// Listeners holds the address of each further listener, by name.
	Listeners map[string]string
}

// StartKafka starts a broker with no topics.
func StartKafka(config KafkaConfig) (*Kafka, error) {
	k := &Kafka{Listeners: map[string]string{}}
	if _, err := launch("Kafka", func(s *Server) error {
		k.Server = s
		return config.apply(k)
	}); err != nil {
		return nil, err
	}
	return k, nil
}

// StartBoth starts MySQL and Kafka side by side.
func StartBoth(mysqlConfig MySQLConfig, kafkaConfig KafkaConfig) (db *MySQL, broker *Kafka, err error) {
	var group errgroup.Group
	group.Go(func() (err error) { db, err = StartMySQL(mysqlConfig); return err })
	group.Go(func() (err error) { broker, err = StartKafka(kafkaConfig); return err })
	if err = group.Wait(); err == nil {
		return db, broker, nil
	}
	if db != nil {
		db.Close()
	}
	if broker != nil {
		broker.Close()
	}
	return nil, nil, err
}

// listen reserves the ports of further listeners, and returns the properties that add them.
func (k *Kafka) listen(listeners []Listener, controller int) ([]string, error) {
	if len(listeners) == 0 {
		return nil, nil
	}
	bound, advertised := "PLAINTEXT://"+k.Addr()+",CONTROLLER://"+loopback(controller), "PLAINTEXT://"+k.Addr()
	protocols := "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT"
	for _, l := range listeners {
		port, err := k.reservePort()
		if err != nil {
			return nil, err
		}
		k.Listeners[l.Name] = loopback(port)
		bound += "," + l.Name + "://" + loopback(port)
		advertised += "," + l.Name + "://" + cmp.Or(l.Advertised, loopback(port))
		protocols += "," + l.Name + ":" + l.Protocol
	}
	return []string{"listeners=" + bound, "advertised.listeners=" + advertised, "listener.security.protocol.map=" + protocols}, nil
}

func (c KafkaConfig) apply(k *Kafka) error {
	s := k.Server
	var err error
	controller := c.seat.controller
	if controller == 0 {
		if controller, err = s.reservePort(); err != nil {
			return err
		}
	}
	listeners, err := k.listen(c.Listeners, controller)
	if err != nil {
		return err
	}
	template, err := kafkaTemplate()
	if err != nil {
		return err
	}
	data, file := filepath.Join(s.Dir, "data"), filepath.Join(s.Dir, "server.properties")
	if err := writeLines(file, slices.Concat(brokerProperties(data, s.Port, controller), listeners, c.Properties)...); err != nil {
		return err
	}
	if s.command, err = kafkaCommand(c.JVM, "kafka.Kafka", file); err != nil {
		return err
	}
	s.ready = func() error {
		if !strings.Contains(s.RecentLog(), "Kafka Server started") {
			return errors.New("the broker has not finished starting")
		}
		return nil
	}
	if err := os.CopyFS(data, os.DirFS(template)); err != nil || c.seat.node == 0 {
		return err
	}
	return c.seat.label(data)
}

func brokerProperties(data string, port, controller int) []string {
	return []string{
		"process.roles=broker,controller",
		"node.id=1",
		"log.dirs=" + data,
		"listeners=PLAINTEXT://" + loopback(port) + ",CONTROLLER://" + loopback(controller),
		"controller.listener.names=CONTROLLER",
		"controller.quorum.voters=1@" + loopback(controller),
		"broker.heartbeat.interval.ms=250",
		"group.initial.rebalance.delay.ms=0",
		"offsets.topic.num.partitions=1",
		"offsets.topic.replication.factor=1",
		"transaction.state.log.num.partitions=1",
		"transaction.state.log.replication.factor=1",
		"transaction.state.log.min.isr=1",
		"share.coordinator.state.topic.replication.factor=1",
	}
}

func kafkaHome() (string, error) {
	return cached("kafka-"+kafkaVersion, func(dir string) error {
		artifacts := []artifact{{"org.apache.logging.log4j", "log4j-slf4j-impl", "2.25.5"}}
		for _, name := range []string{"kafka_2.13", "kafka-tools", "connect-runtime", "connect-json", "connect-transforms"} {
			artifacts = append(artifacts, artifact{"org.apache.kafka", name, kafkaVersion})
		}
		if err := fetchJars(dir, artifacts...); err != nil {
			return err
		}
		return writeLines(filepath.Join(dir, "log4j2.properties"),
			"rootLogger=INFO,out",
			"appender.out.type=Console",
			"appender.out.name=out",
			"appender.out.layout.type=PatternLayout",
			"appender.out.layout.pattern=%d %p %m (%c{1})%n")
	})
}

// kafkaTemplate returns formatted storage, which saves each start a JVM. It names no port.
func kafkaTemplate() (string, error) {
	dir, err := cached("kafka-"+kafkaVersion+"-template", func(dir string) error {
		file := filepath.Join(dir, "server.properties")
		format, err := kafkaCommand(nil, "kafka.tools.StorageTool", "format", "-t", clusterID, "-c", file)
		if err != nil {
			return err
		}
		if err := os.Mkdir(dir, 0o755); err != nil {
			return err
		}
		if err := writeLines(file, brokerProperties(filepath.Join(dir, "data"), firstPort, firstPort+1)...); err != nil {
			return err
		}
		return run(format...)
	})
	return filepath.Join(dir, "data"), err
}

// Client makes a franz-go client of the broker, which the caller closes.
func (k *Kafka) Client(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append(options, kgo.SeedBrokers(k.Addr()))...)
}

// Admin makes an admin client of the broker, which the caller closes.
func (k *Kafka) Admin() (*kadm.Client, error) {
	client, err := k.Client(kgo.MetadataMinAge(pollInterval))
	if err != nil {
		return nil, err
	}
	return kadm.NewClient(client), nil
}
