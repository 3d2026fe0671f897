package snapshot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
)

const pollInterval = 5 * time.Millisecond

// awaitVisible waits until a new view would hold every transaction before from. The server sends a
// transaction to its replicas before its engine commits it, and semi-synchronous replication can part
// the two by seconds.
func (p *Pass) awaitVisible(ctx context.Context, conn *mysql.Conn, from offsets.Position) error {
	r := p.reader
	switch {
	case r.server.MariaDB:
		return r.poll(ctx, from, func() (bool, error) { return viewReaches(conn, from) })
	case r.server.GTIDs && from.ByGTID:
		wait := fmt.Sprintf("SELECT WAIT_FOR_EXECUTED_GTID_SET(%s,1)", textLiteral("utf8mb4", from.GTIDs))
		return r.poll(ctx, from, func() (bool, error) {
			row, err := queryRow(conn, wait, 1)
			return err == nil && row[0] == "0", err
		})
	}
	if err := r.awaitCommits(ctx, conn, from); !errors.Is(err, errCommitsHidden) {
		return err
	}
	// A transaction keeps its tables' metadata locks until it is visible, so the grant of a lock is the proof.
	p.LockedAll = true
	return r.lockEach(conn, p.readable(func(t *table) bool { return !t.held }),
		"the server has no GTIDs, and does not let the connector's account read performance_schema.metadata_locks")
}

// LocksAll reports whether a pass has to lock each table for a moment, having no other proof that its start is visible.
func LocksAll(conn *mysql.Conn) (bool, error) {
	if conn.Server().GTIDs {
		return false, nil
	}
	_, err := committing(conn)
	if errors.Is(err, errCommitsHidden) {
		return true, nil
	}
	return false, err
}

var errCommitsHidden = errors.New("the server does not show which transactions are committing")

// awaitCommits waits for the transactions that are committing now, which include all that are in
// the binlog and not yet visible. Each holds the server's commit lock, in a shared mode, throughout.
func (r *Reader) awaitCommits(ctx context.Context, conn *mysql.Conn, from offsets.Position) error {
	waiting, err := committing(conn)
	if err != nil {
		return err
	}
	return r.poll(ctx, from, func() (bool, error) {
		now, err := committing(conn)
		maps.DeleteFunc(waiting, func(lock string, _ bool) bool { return !now[lock] })
		return len(waiting) == 0, err
	})
}

// committing lists the commit locks. The list is whole if it shows the query's own lock, and if
// performance_schema has never run out of room for a lock or a thread.
func committing(conn *mysql.Conn) (map[string]bool, error) {
	rows, err := conn.Query("SELECT object_type, CONCAT_WS(':',object_instance_begin,owner_thread_id,owner_event_id) FROM performance_schema.metadata_locks " +
		"WHERE object_type='COMMIT' OR object_schema='performance_schema' AND object_name='metadata_locks' " +
		"UNION ALL SELECT 'lost', variable_name FROM performance_schema.global_status " +
		"WHERE variable_name IN ('Performance_schema_metadata_lock_lost','Performance_schema_thread_instances_lost') AND variable_value<>'0'")
	if err != nil && !mysql.IsUnreadable(err) {
		return nil, err
	}
	locks := map[string]map[string]bool{}
	for _, row := range rows {
		if locks[row[0]] == nil {
			locks[row[0]] = map[string]bool{}
		}
		locks[row[0]][row[1]] = true
	}
	if locks["TABLE"] == nil || locks["lost"] != nil {
		return nil, errCommitsHidden
	}
	return locks["COMMIT"], nil
}

func (r *Reader) poll(ctx context.Context, from offsets.Position, visible func() (bool, error)) error {
	for deadline := time.Now().Add(r.options.LockTimeout); time.Now().Before(deadline); {
		if done, err := visible(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
	return fmt.Errorf("%w: after %v, the server is still committing a transaction before %s", ErrBusy, r.options.LockTimeout, from)
}

// viewReaches asks MariaDB for the binlog position of a new view. No later view has an earlier one.
func viewReaches(conn *mysql.Conn, from offsets.Position) (bool, error) {
	if err := execute(conn, startView); err != nil {
		return false, err
	}
	rows, err := conn.Query("SHOW STATUS LIKE 'binlog_snapshot_%'")
	if err = errors.Join(err, execute(conn, endView)); err != nil {
		return false, err
	}
	status := map[string]string{}
	for _, row := range rows {
		status[strings.ToLower(row[0])] = row[1]
	}
	pos, err := strconv.ParseUint(status["binlog_snapshot_position"], 10, 64)
	if err != nil {
		return false, fmt.Errorf("read binlog_snapshot_position: %w", err)
	}
	return offsets.Position{Server: from.Server, File: status["binlog_snapshot_file"], Pos: pos}.Reached(from), nil
}
