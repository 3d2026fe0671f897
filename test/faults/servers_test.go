//go:build faults

package faults

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/test/stack"
)

func gtidsOf(db *stack.MySQL, expression string) (mysql.GTIDSet, error) {
	rows, err := db.Query("SELECT " + expression)
	if err != nil {
		return nil, err
	}
	return mysql.ParseMysqlGTIDSet(rows[0][0])
}

const (
	executed = "@@gtid_executed"
	received = "CONCAT(@@gtid_executed, ',', (SELECT received_transaction_set FROM performance_schema.replication_connection_status))"
)

// committed is what the primary has by now. It waits for one that is down.
func (r *round) committed() (gtids mysql.GTIDSet, err error) {
	err = r.await(func() (err error) {
		gtids, err = gtidsOf(r.primary(), executed)
		return err
	})
	return gtids, err
}

// awaitReplica waits until the replica has executed, or has received, all that the primary has by now.
func (r *round) awaitReplica(expression string) error {
	gtids, err := r.committed()
	if err != nil {
		return err
	}
	return r.awaitServer(r.replica(), expression, gtids)
}

func (r *round) awaitServer(db *stack.MySQL, expression string, gtids mysql.GTIDSet) error {
	return r.await(func() error {
		has, err := gtidsOf(db, "GTID_SUBTRACT("+expression+", '')")
		if err == nil && !has.Contain(gtids) {
			err = fmt.Errorf("%s has %s, short of %s", db.Addr(), has, gtids)
		}
		return err
	})
}

// aim leads the connectors' address to a server.
func (r *round) aim(db *stack.MySQL) (err error) {
	r.source = db
	for _, l := range r.toMySQL {
		err = errors.Join(err, l.point(db.Addr()))
	}
	return err
}

func (r *round) awaitReaders() error {
	return r.await(func() (err error) {
		for _, c := range r.captures {
			err = cmp.Or(err, c.toMySQL.connected())
		}
		return err
	})
}

func killSource(r *round, _ fault) error {
	if err := r.awaitReaders(); err != nil {
		return err
	}
	r.source.Kill()
	return r.source.Start()
}

// freezeSource mostly outlasts the connectors' patience.
func freezeSource(r *round, f fault) error {
	if err := cmp.Or(r.awaitReaders(), r.source.Freeze()); err != nil {
		return err
	}
	time.Sleep(f.between(2*time.Second, 6*time.Second))
	return r.source.Thaw()
}

// failOver kills the primary once the replica has received all its transactions, as semi-synchronous replication
// ensures. The connectors come to a server that has yet to apply some which they have published.
func failOver(r *round, f fault) error {
	old, next := r.primary(), r.replica()
	if err := cmp.Or(r.awaitReplica(executed), next.Exec("STOP REPLICA SQL_THREAD"), r.awaitReaders()); err != nil {
		return err
	}
	time.Sleep(f.between(0, time.Second))
	if err := cmp.Or(old.Exec("SET GLOBAL super_read_only=ON"), r.awaitReplica(received)); err != nil {
		return err
	}
	last, err := r.committed()
	if err != nil {
		return err
	}
	old.Kill()
	if err := r.aim(next); err != nil {
		return err
	}
	time.Sleep(f.between(0, time.Second))
	if err := cmp.Or(next.Exec("START REPLICA SQL_THREAD"), r.awaitServer(next, executed, last), next.Exec("STOP REPLICA; RESET REPLICA ALL")); err != nil {
		return err
	}
	r.leading.Store(1 - r.leading.Load())
	return cmp.Or(old.Start(), r.replicate())
}

// purge removes all the binlog that the source has by now, once both servers have applied it and ready succeeds.
func (r *round) purge(ready func(*capture) error) error {
	if err := r.source.Exec("FLUSH LOCAL BINARY LOGS"); err != nil {
		return err
	}
	files, err := r.source.Query("SHOW BINARY LOGS")
	if err = cmp.Or(err, r.awaitReplica(executed), r.each(ready)); err != nil {
		return err
	}
	newest := files[len(files)-1][0]
	return r.await(func() error { // a file is kept while a reader's thread lingers in it
		purgeErr := r.source.Exec("PURGE BINARY LOGS TO '" + newest + "'")
		files, err := r.source.Query("SHOW BINARY LOGS")
		if err == nil && files[0][0] != newest {
			return cmp.Or(purgeErr, fmt.Errorf("the server keeps %s", files[0][0]))
		}
		return err
	})
}

// purgeRead leaves nothing before the connectors' offsets, and has them find their place again.
func purgeRead(r *round, _ fault) error {
	return cmp.Or(r.purge(r.catchUp), r.each(func(c *capture) error { return c.toMySQL.cut(0) }))
}

// purgeUnread is the one fault that has to stop the connectors. The way on is the other server, which has the
// transactions, and a restart by hand.
func purgeUnread(r *round, _ fault) error {
	for _, c := range r.captures {
		c.expectStop("has been purged")
		defer c.expectStop("")
	}
	purge := func() error {
		return cmp.Or(r.awaitCommit(), r.awaitReplica(executed), r.purge(func(*capture) error { return nil }))
	}
	if err := r.toMySQL[plain].down(func() error { return r.toMySQL[exactlyOnce].down(purge) }); err != nil {
		return err
	}
	if err := r.each(func(c *capture) error { return r.awaitTask(c, "FAILED") }); err != nil {
		return err
	}
	other := r.primary()
	if other == r.source {
		other = r.replica()
	}
	return cmp.Or(r.aim(other), r.each(func(c *capture) error {
		return cmp.Or(r.await(func() error { return c.workers[0].Restart(c.name) }), r.catchUp(c), r.awaitTask(c, "RUNNING"))
	}))
}

// awaitCommit waits until the primary has a transaction that it does not have now.
func (r *round) awaitCommit() error {
	before, err := r.committed()
	if err != nil {
		return err
	}
	return r.await(func() error {
		now, err := gtidsOf(r.primary(), executed)
		if err == nil && now.Equal(before) {
			err = errors.New("nothing is being committed")
		}
		return err
	})
}
