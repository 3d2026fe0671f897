//go:build faults

package faults

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/stream"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"
)

// link is a toxiproxy between workers and one server.
//
// Its connections have one toxic for good, which these fields steer. Toxiproxy's own toxics cannot say whether they
// have hit anything, nor pick one answer, and adding or removing one waits for a frozen peer.
type link struct {
	// switching is held while the proxy is stopped.
	switching sync.Mutex
	proxy     *toxiproxy.Proxy

	// open counts the connections that the worker has not closed.
	open atomic.Int32
	// latency is a time.Duration, which is added in each direction.
	latency atomic.Int64
	// era counts the times that the link has forgotten its connections. Those of an earlier one are half-open.
	era atomic.Int64
	// dam is locked while nothing may pass. Everything is delivered afterwards, even if its sender has gone.
	dam  sync.RWMutex
	trap atomic.Pointer[trap]
	// delayed and swallowed count the chunks that latency and half-open connections have hit.
	delayed, swallowed atomic.Int64
}

// trap loses the first answer of some kind, with those behind it, and then cuts that connection.
type trap struct {
	catches func(answer []byte) bool
	sprung  atomic.Bool
}

const (
	valveType = "valve"
	// lingering is how long one end of a half-open connection outlives the other.
	lingering = 20 * time.Second
	// trapTime lets the requests that are in flight behind a trapped answer be stored too.
	trapTime = 50 * time.Millisecond
)

func init() { toxics.Register(valveType, new(valve)) }

var proxyServer = toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())

func startLink(listen, server string) (*link, error) {
	l := &link{proxy: toxiproxy.NewProxy(proxyServer, listen, listen, server)}
	for _, direction := range []string{"upstream", "downstream"} {
		added, err := l.proxy.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type":%q,"stream":%q}`, valveType, direction)))
		if err != nil {
			return nil, err
		}
		*added.Toxic.(*valve) = valve{l, added.Direction == stream.Upstream}
	}
	return l, l.proxy.Start()
}

// down closes every connection, and refuses new ones until meanwhile returns.
func (l *link) down(meanwhile func() error) error {
	l.switching.Lock()
	defer l.switching.Unlock()
	l.proxy.Stop()
	if err := meanwhile(); err != nil {
		return err
	}
	return l.proxy.Start()
}

func (l *link) cut(length time.Duration) error {
	return l.down(func() error {
		time.Sleep(length)
		return nil
	})
}

// point leads the link's address to another server.
func (l *link) point(server string) error {
	return l.down(func() error {
		l.proxy.Upstream = server
		return nil
	})
}

func (l *link) connected() error {
	if l.open.Load() == 0 {
		return fmt.Errorf("nothing is connected to %s", l.proxy.Name)
	}
	return nil
}

// valve is a link's toxic for one direction.
type valve struct {
	link     *link
	requests bool
}

// GetBufferSize keeps latency from also being a limit on bandwidth, and leaves back-pressure at work.
func (*valve) GetBufferSize() int { return 16 }

// Pipe serves one connection. It is never interrupted, since a link's toxics never change.
func (v *valve) Pipe(stub *toxics.ToxicStub) {
	era := v.link.era.Load()
	if v.relay(stub, era); v.link.era.Load() != era {
		time.Sleep(lingering)
	}
	stub.Close()
	for range stub.Input { // lets the reader end
	}
}

func (v *valve) relay(stub *toxics.ToxicStub, era int64) {
	l := v.link
	if v.requests {
		l.open.Add(1)
		defer l.open.Add(-1)
	}
	for chunk := range stub.Input {
		if l.era.Load() != era {
			l.swallowed.Add(1)
			continue
		}
		if t := l.trap.Load(); t != nil && !v.requests && t.catches(chunk.Data) && !t.sprung.Swap(true) {
			time.Sleep(trapTime)
			return
		}
		if latency := time.Duration(l.latency.Load()); latency > 0 {
			l.delayed.Add(1)
			time.Sleep(time.Until(chunk.Timestamp.Add(latency)))
		}
		l.dam.RLock()
		l.dam.RUnlock() //nolint:staticcheck // It only waits.
		stub.Output <- chunk
	}
}
