//go:build faults

package faults

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

func (r *round) awaitOwner(c *capture) (owner *worker, err error) {
	err = r.await(func() (err error) {
		owner, err = c.owner()
		return err
	})
	return owner, err
}

// awaitSuccessor waits until the other worker has the connector, and has published changes that the last never saw.
func (r *round) awaitSuccessor(c *capture, last *worker) error {
	if err := r.await(func() error {
		owner, err := c.owner()
		if owner == last {
			return fmt.Errorf("%s is still with %s", c.name, last.Addr())
		}
		return err
	}); err != nil {
		return err
	}
	return r.catchUp(c)
}

// killWorker has the owner come back at once, or die again while it recovers, or come back after it has been replaced.
func killWorker(r *round, c *capture, f fault) error {
	owner, err := r.awaitOwner(c)
	if err != nil {
		return err
	}
	owner.Kill()
	switch f.choice % 4 {
	case 2:
		err = owner.Spawn()
		time.Sleep(f.between(0, 500*time.Millisecond))
		owner.Kill()
	case 3:
		err = r.awaitSuccessor(c, owner)
	}
	return cmp.Or(err, owner.Start())
}

// freezeWorker mostly lasts until the owner has been replaced.
func freezeWorker(r *round, c *capture, f fault) error {
	owner, err := r.awaitOwner(c)
	if err != nil {
		return err
	}
	if err := owner.Freeze(); err != nil {
		return err
	}
	if f.choice%4 == 0 {
		time.Sleep(f.between(time.Second, 4*time.Second))
	} else {
		err = r.awaitSuccessor(c, owner)
	}
	return cmp.Or(err, owner.Thaw())
}

func stopWorker(r *round, c *capture, _ fault) error {
	owner, err := r.awaitOwner(c)
	if err != nil {
		return err
	}
	if err := owner.Stop(); err != nil {
		return err
	}
	if code := owner.ExitCode(); code != 0 {
		return fmt.Errorf("after SIGTERM, the worker %s exited with status %d", owner.Addr(), code)
	}
	return owner.Start()
}

// cutOffWorker holds back all that the owner sends to Kafka, and delivers it after its successor's newer changes.
func cutOffWorker(r *round, c *capture, _ fault) error {
	owner, err := r.awaitOwner(c)
	if err != nil {
		return err
	}
	defer owner.holdBack()()
	return r.awaitSuccessor(c, owner)
}

// writeLate delivers what the owner has sent in the one moment at which Kafka may still take it: its successor has
// recovered, and waits for a slow MySQL. Every other time the successor dies then, and the next finds the late records.
func writeLate(r *round, c *capture, f fault) error {
	owner, err := r.awaitOwner(c)
	if err != nil {
		return err
	}
	successor := c.workers[1-slices.Index(c.workers, owner)]
	streams := func() int { return strings.Count(successor.Log(), "msg=streaming") }
	before, release := streams(), owner.holdBack()
	c.toMySQL.latency.Store(int64(50 * time.Millisecond))
	defer c.toMySQL.latency.Store(0)
	err = r.await(func() error {
		if streams() == before {
			return fmt.Errorf("%s has not taken %s over", successor.Addr(), c.name)
		}
		return nil
	})
	if release(); err != nil || f.choice%2 == 0 {
		return err
	}
	successor.Kill()
	return successor.Start()
}

func (w *worker) holdBack() (release func()) {
	for _, l := range w.links {
		l.dam.Lock()
	}
	return func() {
		for _, l := range w.links {
			l.dam.Unlock()
		}
	}
}
