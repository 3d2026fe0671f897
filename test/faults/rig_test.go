//go:build faults

package faults

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/test/ledger"
	"github.com/binwire/binwire/test/stack"
)

const brokerCount, workersPerMode = 3, 2

// mode is a way of delivery.
type mode int

const (
	plain mode = iota
	exactlyOnce
	modeCount
)

func (m mode) String() string { return [...]string{"default", "exactly-once"}[m] }

// rig is the servers, which outlast the rounds, and the links to them.
type rig struct {
	brokers []*stack.Kafka
	// admin reaches the brokers directly.
	admin *kadm.Client
	// toKafka holds each worker's own link to each broker.
	toKafka [modeCount][workersPerMode][]*link

	servers [2]*stack.MySQL
	// leading is the index of the primary.
	leading atomic.Int32
	// source is the server that toMySQL leads to.
	source  *stack.MySQL
	toMySQL [modeCount]*link
	writer  ledger.Writer

	rounds int
}

// sharedRig is started by the first test that needs it, and ends with the process.
var sharedRig = sync.OnceValues(func() (*rig, error) {
	g := &rig{}
	g.writer = ledger.Writer{Server: g.primary, Pause: 15 * time.Millisecond}
	var starting errgroup.Group
	starting.Go(g.startBrokers)
	starting.Go(g.startServers)
	return g, starting.Wait()
})

var (
	brokerJVM = []string{"-Xms192m", "-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"}
	// brokerProperties have a silent broker, and a silent worker, given up within seconds.
	brokerProperties = []string{
		"num.partitions=3", "num.network.threads=1", "num.io.threads=3",
		"broker.session.timeout.ms=3000", "replica.lag.time.max.ms=4000", "replica.socket.timeout.ms=4000", "replica.fetch.backoff.ms=200",
		"group.min.session.timeout.ms=1000", "log.index.size.max.bytes=262144", "log.cleaner.dedupe.buffer.size=8388608",
		// The judge reads the whole history of the state topic.
		"log.cleaner.min.compaction.lag.ms=3600000",
	}
)

func listenerName(m mode, worker int) string { return fmt.Sprintf("WORKER%d%d", m, worker) }

// startBrokers gives each worker a listener of its own on each broker, which advertises that worker's link.
func (g *rig) startBrokers() (err error) {
	configs := make([]stack.KafkaConfig, brokerCount)
	for b := range configs {
		configs[b] = stack.KafkaConfig{Properties: brokerProperties, JVM: brokerJVM}
		for i := range int(modeCount) * workersPerMode {
			proxy, err := stack.FreeAddr()
			if err != nil {
				return err
			}
			name := listenerName(mode(i/workersPerMode), i%workersPerMode)
			configs[b].Listeners = append(configs[b].Listeners, stack.Listener{Name: name, Protocol: "PLAINTEXT", Advertised: proxy})
		}
	}
	if g.brokers, err = stack.StartBrokers(configs...); err != nil {
		return err
	}
	for b, broker := range g.brokers {
		for i, listener := range configs[b].Listeners {
			l, err := startLink(listener.Advertised, broker.Listeners[listener.Name])
			if err != nil {
				return err
			}
			links := &g.toKafka[i/workersPerMode][i%workersPerMode]
			*links = append(*links, l)
		}
	}
	client, err := g.client()
	g.admin = kadm.NewClient(client)
	g.admin.SetTimeoutMillis(5000)
	return err
}

// client makes one that soon turns from a frozen broker, and soon sees new topics and partitions.
func (g *rig) client(options ...kgo.Opt) (*kgo.Client, error) {
	var seeds []string
	for _, broker := range g.brokers {
		seeds = append(seeds, broker.Addr())
	}
	return kgo.NewClient(append(options, kgo.SeedBrokers(seeds...), kgo.RequestTimeoutOverhead(2*time.Second),
		kgo.MetadataMinAge(100*time.Millisecond), kgo.MetadataMaxAge(time.Second),
		kgo.RetryBackoffFn(func(int) time.Duration { return 200 * time.Millisecond }))...)
}

func (g *rig) startServers() (err error) {
	for i := range g.servers {
		options := []string{fmt.Sprint("--server-id=", i+1), "--relay-log=relay", "--relay-log-recovery=ON", "--replica-parallel-workers=1"}
		if g.servers[i], err = stack.StartMySQL(stack.MySQLConfig{Version: stack.MySQL84, Options: options}); err != nil {
			return err
		}
	}
	g.source = g.primary()
	for m := range g.toMySQL {
		address, err := stack.FreeAddr()
		if err != nil {
			return err
		}
		if g.toMySQL[m], err = startLink(address, g.source.Addr()); err != nil {
			return err
		}
	}
	if err := g.replicate(); err != nil {
		return err
	}
	return g.primary().Exec(ledger.WriterSchema)
}

func (g *rig) primary() *stack.MySQL { return g.servers[g.leading.Load()] }
func (g *rig) replica() *stack.MySQL { return g.servers[1-g.leading.Load()] }

func (g *rig) replicate() error {
	return g.replica().Exec(fmt.Sprintf("CHANGE REPLICATION SOURCE TO SOURCE_HOST='127.0.0.1', SOURCE_PORT=%d, SOURCE_USER='root', "+
		"SOURCE_AUTO_POSITION=1, GET_SOURCE_PUBLIC_KEY=1, SOURCE_CONNECT_RETRY=1, SOURCE_RETRY_COUNT=1000; START REPLICA", g.primary().Port))
}

// bootstrap names some links as bootstrap.servers does.
func bootstrap(links []*link) string {
	var addresses []string
	for _, l := range links {
		addresses = append(addresses, l.proxy.Name)
	}
	return strings.Join(addresses, ",")
}
