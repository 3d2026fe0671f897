package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/segmentio/kafka-go/protocol/metadata"

	"github.com/binwire/binwire/internal/certs"
	"github.com/binwire/binwire/internal/kafka/login"
)

// An Obstacle is the kind of a failure to talk to a broker.
type Obstacle uint8

// The obstacles.
const (
	// Unreachable is an address at which no broker of the cluster answers in the client's protocol.
	Unreachable Obstacle = iota + 1
	// Untrusted is a certificate that one side turns down, or a store that cannot be read.
	Untrusted
	// LoginFailed is a SASL exchange that fails.
	LoginFailed
)

// Contact is the outcome of one attempt to talk to a broker.
type Contact struct {
	Address string
	// ID is set for an address that the cluster advertises.
	ID int32
	// Obstacle and Err are zero if the broker has answered.
	Obstacle Obstacle
	Err      error

	answer *metadata.Response
}

// Reach tries every bootstrap address, and then every broker that the cluster advertises, if any has answered. Each gets
// one attempt, which lasts up to wait. It has to precede the other questions that are asked only once.
func (c *Client) Reach(ctx context.Context, wait time.Duration) (bootstrap, advertised []Contact) {
	for _, broker := range c.bootstrap {
		bootstrap = append(bootstrap, Contact{Address: broker})
	}
	c.contactAll(ctx, bootstrap, wait)
	first := slices.IndexFunc(bootstrap, func(contact Contact) bool { return contact.Err == nil })
	if first < 0 {
		return bootstrap, nil
	}
	c.mu.Lock()
	c.contacts = []string{bootstrap[first].Address}
	c.mu.Unlock()
	cluster := bootstrap[first].answer
	for _, broker := range cluster.Brokers {
		advertised = append(advertised, Contact{Address: address(broker.Host, broker.Port), ID: broker.NodeID})
	}
	slices.SortFunc(advertised, func(a, b Contact) int { return cmp.Compare(a.ID, b.ID) })
	c.contactAll(ctx, advertised, wait)
	for i, contact := range advertised {
		if contact.Err == nil && contact.answer.ClusterID != cluster.ClusterID {
			advertised[i].Obstacle = Unreachable
			advertised[i].Err = fmt.Errorf("the broker at %s belongs to another Kafka cluster; check advertised.listeners", contact.Address)
		}
	}
	return bootstrap, advertised
}

func (c *Client) contactAll(ctx context.Context, contacts []Contact, wait time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	var attempts sync.WaitGroup
	for i := range contacts {
		attempts.Go(func() {
			contact := &contacts[i]
			contact.answer, contact.Err = call[*metadata.Response](ctx, c, contact.Address, &metadata.Request{TopicNames: []string{}})
			if lost, ok := errors.AsType[*linkError](contact.Err); ok && ctx.Err() != nil && !errors.Is(lost.cause, login.ErrUnavailable) {
				contact.Err = lost.because(fmt.Errorf("no answer for %v", wait), false)
			}
			contact.Obstacle = c.obstacleOf(contact.Err)
		})
	}
	attempts.Wait()
}

func (c *Client) obstacleOf(err error) Obstacle {
	lost, isLink := errors.AsType[*linkError](err)
	_, unusable := c.security()
	switch {
	case err == nil:
		return 0
	case isLink && !errors.Is(lost.cause, login.ErrUnavailable):
		return Unreachable
	case certs.IsRefusal(err), unusable != nil && c.protocol.Encrypts():
		return Untrusted
	case c.protocol.LogsIn():
		return LoginFailed
	}
	return Unreachable
}
