// Command bench measures binwire beside Debezium, on the same MySQL, broker and binlog.
//
// MySQL is loaded first. Then each contender, alone, catches up on that stretch of binlog, or
// snapshots the tables: first to warm up, and then under the clock. A run lasts from its first
// record to its last, by the broker's own timestamps, and nothing consumes meanwhile. Afterwards
// the topics are read back, and must hold every row exactly once.
//
// The contender named limit is what the machine allows: it only receives the same bytes from
// MySQL, and sends the broker batches that were made in advance from binwire's records. It also
// does each half alone, which gives the limits of MySQL and of the broker.
//
// CPU time and memory come from /proc, so it runs on Linux only.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/binwire/binwire/test/stack"
)

// options are the command line.
type options struct {
	workloads  []workload
	contenders []contender
	scale      float64
	runs       int
	sslMode    string
}

// bench is what all runs share.
type bench struct {
	options
	db     *stack.MySQL
	broker *stack.Kafka
	admin  *kadm.Client
	far    farServers
	// connectors counts those made so far, to give each a name of its own.
	connectors int
	// warmedFor adds up the warm-up runs so far.
	warmedFor time.Duration
}

func main() {
	log.SetFlags(log.Ltime)
	if err := run(parseOptions()); err != nil {
		log.Fatal(err)
	}
}

func parseOptions() options {
	o := options{workloads: workloads, contenders: contenders}
	choiceFlag("workload", &o.workloads)
	choiceFlag("contender", &o.contenders)
	flag.Float64Var(&o.scale, "scale", 1, "multiplies the number of rows; below 1 the figures mean little")
	flag.IntVar(&o.runs, "runs", 3, "timed runs of each, of which the median counts; slow ones get fewer")
	flag.StringVar(&o.sslMode, "ssl", "preferred", "database.ssl.mode, for every contender")
	flag.Parse()
	return o
}

// choiceFlag defines a flag that narrows a list to the named items.
func choiceFlag[T fmt.Stringer](name string, list *[]T) {
	all := *list
	flag.Func(name, fmt.Sprintf("run only these of %v, separated by commas", all), func(names string) error {
		*list = nil
		for wanted := range strings.SplitSeq(names, ",") {
			i := slices.IndexFunc(all, func(item T) bool { return item.String() == wanted })
			if i < 0 {
				return fmt.Errorf("no %s is named %q", name, wanted)
			}
			*list = append(*list, all[i])
		}
		return nil
	})
}

func run(o options) error {
	if o.runs < 1 || o.scale <= 0 {
		return errors.New("-runs and -scale must be positive")
	}
	if i := slices.IndexFunc(o.contenders, func(c contender) bool { return c.name == limit }); i == 0 || i > 0 && o.contenders[i-1].name != ours {
		return errors.New("limit sends the records that binwire has just published, so name it right after that: -contender binwire,limit")
	}
	farBroker, err := stack.FreeAddr()
	if err != nil {
		return err
	}
	db, broker, err := stack.StartBoth(
		stack.MySQLConfig{Options: []string{"--innodb-buffer-pool-size=512M", "--max-connections=1000", "--sync-binlog=0", "--innodb-flush-log-at-trx-commit=0"}},
		stack.KafkaConfig{
			JVM:        []string{"-Xms1g", "-Xmx1g", "-XX:+UseG1GC"},
			Properties: []string{"log.message.timestamp.type=LogAppendTime", "log.segment.delete.delay.ms=0"},
			Listeners:  []stack.Listener{{Name: farListener, Protocol: "PLAINTEXT", Advertised: farBroker}},
		})
	if err != nil {
		return err
	}
	defer db.Close()
	defer broker.Close()

	admin, err := broker.Admin()
	if err != nil {
		return err
	}
	defer admin.Close()

	b := &bench{options: o, db: db, broker: broker, admin: admin}
	if b.far, err = startFarServers(db.Addr(), broker.Listeners[farListener], farBroker); err != nil {
		return err
	}
	results, err := b.measureAll()
	if err := cmp.Or(err, report(os.Stdout, results)); err != nil {
		return err
	}
	if err := b.measureLatencies(os.Stdout); err != nil {
		return err
	}
	footprints, err := b.measureFootprints()
	if err := cmp.Or(err, reportFootprints(os.Stdout, footprints)); err != nil {
		return err
	}
	return b.measureRestarts(os.Stdout)
}

func (o options) wants(name string) bool {
	return slices.ContainsFunc(o.workloads, func(w workload) bool { return w.name == name })
}

func (b *bench) measureFootprints() (footprints []footprint, err error) {
	if !b.wants(workerWorkload) {
		return nil, nil
	}
	for _, c := range b.contenders {
		if c.name != ours && c.name != untuned {
			continue
		}
		f, err := b.measureFootprint(c)
		if err != nil {
			return footprints, fmt.Errorf("%s, %s: %w", workerWorkload, c, err)
		}
		footprints = append(footprints, f)
	}
	return footprints, nil
}

func (b *bench) measureAll() (results []result, err error) {
	var latest stretch
	for _, w := range b.workloads {
		if w.load == nil {
			continue
		}
		if latest.load != w.load {
			if latest, err = b.fill(w.load); err != nil {
				return results, fmt.Errorf("load %s: %w", w, err)
			}
		}
		if w.apart != nil {
			if err := w.apart(b, os.Stdout, w, latest); err != nil {
				return results, fmt.Errorf("%s: %w", w, err)
			}
			continue
		}
		measured, err := b.race(w, latest)
		if err != nil {
			return results, err
		}
		results = append(results, measured...)
	}
	return results, nil
}

// race has each contender publish a workload, to topics that are made beforehand.
func (b *bench) race(w workload, s stretch) (results []result, err error) {
	topics, err := b.createTopics(max(w.partitions, 1), w.topics())
	if err != nil {
		return nil, err
	}
	for _, c := range b.contenders {
		if !w.admits(c) {
			continue
		}
		r, err := heat{bench: b, workload: w, stretch: s, topics: topics}.measure(c)
		if err != nil {
			return nil, fmt.Errorf("%s, %s: %w", w, c, err)
		}
		results = append(results, r...)
	}
	return results, topics.remove()
}
