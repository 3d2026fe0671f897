package main

import (
	"cmp"
	"fmt"
	"net"
	"strings"
	"time"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"

	"github.com/binwire/binwire/test/stack"
)

const (
	// networkDelay is added to each round trip.
	networkDelay = 20 * time.Millisecond
	// farListener is the broker's listener that sends its clients through the delay.
	farListener = "FAR"
)

// farServers holds the addresses at which MySQL and the broker answer late, until the benchmark ends.
type farServers struct{ db, broker string }

func startFarServers(db, broker, advertised string) (far farServers, err error) {
	far.broker = advertised
	if far.db, err = stack.FreeAddr(); err != nil {
		return far, err
	}
	return far, cmp.Or(delay(far.db, db), delay(far.broker, broker))
}

func delay(listen, server string) error {
	proxy := toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), listen, listen, server)
	_, err := proxy.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type":"latency","attributes":{"latency":%d}}`, networkDelay.Milliseconds())))
	return cmp.Or(err, proxy.Start())
}

func (h heat) dbAddr() string {
	if h.workload.distant {
		return h.far.db
	}
	return h.db.Addr()
}

func (h heat) brokerAddr() string {
	if h.workload.distant {
		return h.far.broker
	}
	return h.broker.Addr()
}

// connector is the properties by which a contender reaches the workload's database.
func (h heat) connector() stack.Config {
	_, port, _ := net.SplitHostPort(h.dbAddr()) // the address is our own
	return h.db.Connector(h.workload.name, database).With(stack.Config{"database.port": port})
}
