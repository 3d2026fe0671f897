package kafka

import (
	"cmp"
	"context"
	"net"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go/protocol"

	"github.com/binwire/binwire/internal/config"
)

// maxIdleConns is how many unused connections are kept to each broker.
const maxIdleConns = 4

// Options configure a [Client].
type Options struct {
	// Cluster names some of the brokers, and says how to connect to them.
	Cluster config.Kafka
	// Admin, if it names brokers, is who creates topics.
	Admin config.Kafka
	// ClientID is used unless Cluster has one.
	ClientID string
	// OnTrouble, if set, is called with the cause when something starts failing and is being retried, and with nil
	// once nothing is. The calls come in order, from a goroutine of the client's.
	OnTrouble func(error)
}

// Client talks to one Kafka cluster.
type Client struct {
	bootstrap []string
	clientID  string
	protocol  config.Protocol
	security  func() (security, error)
	// admin is nil if the client creates topics itself.
	admin   *Client
	trouble troubleBoard
	life    context.Context
	end     context.CancelFunc
	// createsNothing is set once the cluster has been seen not to create topics on demand.
	createsNothing atomic.Bool
	// transacts is set once the cluster has been seen to do transactions.
	transacts atomic.Bool

	mu sync.Mutex
	// idle holds connections by address. A request has its connection to itself, because a broker that holds back
	// one answer reads nothing else from that connection.
	idle map[string][]*conn
	// contacts are the addresses to ask about the cluster. The first is asked until it fails, so that what we know
	// does not go back in time.
	contacts     []string
	leaders      map[TopicPartition]string
	coordinators map[coordinatorKey]string
}

// NewClient returns a client that connects when it is first used.
func NewClient(options Options) *Client {
	life, end := context.WithCancel(context.Background())
	c := &Client{
		protocol:     options.Cluster.Protocol,
		security:     loadSecurity(options.Cluster),
		bootstrap:    slices.Clone(options.Cluster.Brokers),
		clientID:     cmp.Or(options.Cluster.ClientID, options.ClientID),
		trouble:      troubleBoard{notify: options.OnTrouble, failing: map[*streak]error{}},
		life:         life,
		end:          end,
		idle:         map[string][]*conn{},
		contacts:     slices.Clone(options.Cluster.Brokers),
		leaders:      map[TopicPartition]string{},
		coordinators: map[coordinatorKey]string{},
	}
	if len(options.Admin.Brokers) > 0 && !reflect.DeepEqual(options.Admin, options.Cluster) {
		c.admin = NewClient(Options{Cluster: options.Admin, ClientID: options.ClientID})
		context.AfterFunc(life, c.admin.Close)
	}
	return c
}

// Close ends every connection. Calls in progress, and the client's producers, fail with [ErrClosed].
func (c *Client) Close() { c.end() }

// dial opens a connection that is ready for any request. Every connection is made here.
func (c *Client) dial(ctx context.Context, broker string) (*conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()

	secure, err := c.security()
	if err != nil {
		return nil, err
	}
	origin := linkError{broker: broker, bootstrap: slices.Contains(c.bootstrap, broker), protocol: c.protocol}
	socket, err := (&net.Dialer{Timeout: silenceLimit}).DialContext(ctx, "tcp", broker)
	if err != nil {
		return nil, origin.because(err, false)
	}
	if secure.tls != nil {
		if socket, err = encrypt(ctx, socket, secure.tls, origin); err != nil {
			return nil, dialFailure(err)
		}
	}
	link := newConn(c.life, socket, origin, c.clientID)
	if link.mechanism, err = secure.mechanism, link.handshake(ctx); err == nil && secure.mechanism != nil {
		err = link.logIn(ctx)
	}
	if err != nil {
		link.close()
		return nil, dialFailure(err)
	}
	return link, nil
}

// roundTrip makes one attempt at a request, on an idle connection or a new one.
func (c *Client) roundTrip(
	ctx context.Context, broker string, request protocol.Message, hold time.Duration,
) (response, error) {
	link := c.takeIdle(broker)
	if link != nil {
		link.renew(ctx)
	}
	if link == nil || !link.alive() {
		var err error
		if link, err = c.dial(ctx, broker); err != nil {
			return response{}, err
		}
	}
	answer, err := link.roundTrip(ctx, request, hold)
	if isLinkError(err) && ctx.Err() == nil {
		c.closeIdle(broker) // they are likely to be as dead, and each would take as long to show it
	}
	if err == nil {
		c.sitOut(ctx, link, answer.pause())
	}
	c.keepIdle(broker, link)
	return answer, err
}

// sitOut keeps a connection from others while its broker will not read it. A heartbeat would be held up there.
func (c *Client) sitOut(ctx context.Context, link *conn, pause time.Duration) {
	if pause <= 0 {
		return
	}
	select {
	case <-time.After(pause):
	case <-ctx.Done():
		link.close()
	case <-c.life.Done():
	}
}

func (c *Client) takeIdle(broker string) *conn {
	c.mu.Lock()
	defer c.mu.Unlock()
	for idle := c.idle[broker]; len(idle) > 0; {
		link := idle[len(idle)-1]
		idle = idle[:len(idle)-1]
		c.idle[broker] = idle
		if link.alive() {
			return link
		}
	}
	return nil
}

func (c *Client) keepIdle(broker string, link *conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !link.alive() || len(c.idle[broker]) >= maxIdleConns {
		link.close()
		return
	}
	c.idle[broker] = append(c.idle[broker], link)
}

func (c *Client) closeIdle(broker string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, link := range c.idle[broker] {
		link.close()
	}
	delete(c.idle, broker)
}
