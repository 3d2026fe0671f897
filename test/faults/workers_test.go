//go:build faults

package faults

import (
	"cmp"
	"fmt"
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
	for _, l := range owner.links {
		l.dam.Lock()
		defer l.dam.Unlock()
	}
	return r.awaitSuccessor(c, owner)
}
