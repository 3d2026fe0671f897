package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/binwire/binwire/internal/fault"
)

// maxRequestsInFlight bounds the requests on one connection. Beyond it, batches gather into larger requests.
const maxRequestsInFlight = 2 * maxInFlight

// routeLanes finds a leader for each lane that has batches and none.
func (p *Producer) routeLanes() {
	for {
		lanes := p.awaitLanes(func(l *lane) bool { return l.leader == "" && l.inFlight == 0 && !l.resting })
		if lanes == nil {
			return
		}
		started := time.Now()
		routes := p.client.routes(p.life, partitionsOf(lanes))

		p.mu.Lock()
		for i, l := range lanes {
			if routes[i].err != nil {
				p.setBackLocked(l, routes[i].err, started)
				continue
			}
			l.leader = routes[i].leader
			if leader := l.leader; !p.served[leader] {
				p.served[leader] = true
				p.spawn(func() { p.serve(leader) })
			}
		}
		p.changed.Broadcast()
		p.mu.Unlock()
	}
}

// setBackLocked deals with a lane's failure: the lane rests and is routed again, or the producer ends.
func (p *Producer) setBackLocked(l *lane, cause error, attempted time.Time) {
	if p.client.life.Err() != nil {
		p.end(ErrClosed)
	}
	if p.life.Err() != nil {
		return
	}
	err := &PartitionError{l.partition, cause}
	pause, again := l.failures.failed(&p.client.trouble, err, attempted)
	if !again {
		p.end(err)
		return
	}
	if isLinkError(cause) {
		p.client.closeIdle(l.leader) // one that is half-open too would hold up the search for the leader
	}
	p.client.forgetLeader(l.partition)
	l.leader, l.resting = "", true
	time.AfterFunc(pause, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		l.resting = false
		p.changed.Broadcast()
	})
}

// awaitSendable waits for lanes that have a batch for a leader. Only that leader's goroutine takes from them.
func (p *Producer) awaitSendable(leader string) []*lane {
	return p.awaitLanes(func(l *lane) bool { return l.leader == leader && l.next(time.Now()) != nil })
}

// serve writes to one leader, on one connection after another, until the producer ends.
func (p *Producer) serve(leader string) {
	for {
		lanes := p.awaitSendable(leader)
		if lanes == nil {
			return
		}
		started := time.Now()
		link, err := p.client.dial(p.life, leader)
		if err == nil {
			err = p.pump(link)
		}
		if err == nil {
			continue
		}
		p.mu.Lock()
		for _, l := range lanes {
			p.setBackLocked(l, err, started)
		}
		p.mu.Unlock()
	}
}

// pump sends requests while another goroutine takes their answers. It returns when the connection has ended and
// nothing is in flight on it, or with an error if the connection is of no use from the start.
func (p *Producer) pump(link *conn) error {
	defer link.close()
	defer context.AfterFunc(p.life, func() {
		// The caller starts again at once after this failure, so nothing may arrive late.
		if !errors.Is(context.Cause(p.life), ErrTooLarge) {
			link.close()
		}
	})()
	encoder, err := newProduceEncoder(link, p.transactionalID)
	if err != nil {
		return err
	}

	flights := make(chan *flight, maxRequestsInFlight)
	landed := make(chan struct{})
	go func() {
		defer close(landed)
		for f := range flights {
			p.land(f)
		}
	}()
	// The first request is sent even on a dead connection, so that its failure makes the lanes back off.
	for first := true; ; first = false {
		lanes := p.awaitSendable(link.origin.broker)
		if lanes != nil && !first {
			link.renew(p.client.life)
		}
		if lanes == nil || !first && !link.alive() {
			break
		}
		if f := p.board(lanes, link.origin.broker); len(f.batches) > 0 {
			encoder.send(f)
			flights <- f
		}
	}
	close(flights)
	<-landed
	p.doubtLanes(link.origin.broker)
	return nil
}

// doubtLanes makes the next batch of each of a leader's lanes go alone, since the leader may have restarted.
func (p *Producer) doubtLanes(leader string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.lanes {
		if l.leader == leader {
			l.confirmed = time.Time{}
		}
	}
}

// board takes the next batch of each lane that still has one for a leader, up to the size of a request.
func (p *Producer) board(lanes []*lane, leader string) *flight {
	p.mu.Lock()
	defer p.mu.Unlock()
	f := &flight{started: time.Now()}
	size := 0
	for _, l := range lanes {
		next := l.next(f.started)
		if next == nil || l.leader != leader || p.life.Err() != nil {
			continue
		}
		if size += next.batch.Size(); size > produceSize && len(f.batches) > 0 {
			break
		}
		l.take(next)
		f.lanes, f.batches = append(f.lanes, l), append(f.batches, next.batch)
	}
	return f
}

// land waits for the answer to a request and passes it on to the lanes and receipts.
func (p *Producer) land(f *flight) {
	defer fault.Catch(p.end)
	outcomes := f.outcomes()
	now := time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, l := range f.lanes {
		stored, failure := l.settle(outcomes[i].baseOffset, outcomes[i].err, now)
		if errors.Is(failure, ErrTooLarge) {
			failure = &SizeError{f.batches[i].Size(), failure}
		}
		if failure != nil {
			p.setBackLocked(l, failure, f.started)
		}
		if len(stored) > 0 {
			l.failures.end(&p.client.trouble)
		}
		for _, parcel := range stored {
			parcel.receipt.countDown(nil)
		}
		clear(stored) // the queue's array would keep the batches alive
		if len(l.queue) == 0 {
			delete(p.busy, l)
		}
	}
	p.changed.Broadcast()
}
