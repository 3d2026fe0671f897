package connector

import (
	"context"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"time"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// source is the server that a session reads.
type source struct {
	settings *config.Connector
	server   mysql.Server
	// conn answers questions until it is given over to the stream, so that both concern one server.
	conn *mysql.Conn
}

func connect(ctx context.Context, settings *config.Connector) (*source, error) {
	conn, err := mysql.Dial(ctx, settings.Database)
	if err != nil {
		return nil, err
	}
	server, err := conn.Inspect()
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &source{settings, server, conn}, nil
}

// another connects again. A proxy or a failover may lead the same address to a different server.
func (s *source) another(ctx context.Context) (*source, error) {
	other, err := connect(ctx, s.settings)
	if err != nil {
		return nil, err
	}
	if other.server.UUID != s.server.UUID {
		other.conn.Close()
		return nil, Retry(fmt.Errorf("%s led to server %s and then to server %s; database.hostname has to name one server at a time", other.conn.Address(), s.server.UUID, other.server.UUID))
	}
	return other, nil
}

// dial is another, for a snapshot's reader.
func (s *source) dial(ctx context.Context) (*mysql.Conn, error) {
	other, err := s.another(ctx)
	if err != nil {
		return nil, err
	}
	return other.conn, nil
}

// read visits what the binlog holds from a position on, beside the session's stream.
func (s *source) read(ctx context.Context, from offsets.Position, visit func(*binlog.Event) (done bool, err error)) error {
	dial := func() (*mysql.Conn, error) {
		other, err := s.another(ctx)
		if err != nil {
			return nil, err
		}
		return other.conn, nil
	}
	done, err := binlog.Scan(ctx, dial, binlog.Request{From: from, Statements: s.settings.Format.Query}, visit)
	if done || err != nil {
		return err
	}
	// A server that is shutting down ends a stream just as it does at the end of its binlog, but takes no new connection.
	conn, err := dial()
	if err == nil {
		conn.Close()
	}
	return err
}

// end is the present position.
func (s *source) end() (offsets.Position, error) {
	end, err := s.conn.BinlogEnd()
	if err != nil {
		return offsets.Position{}, err
	}
	return s.position(end.File, end.Pos, end.Executed), nil
}

// oldest is the earliest position from which the server can still stream.
func (s *source) oldest() (offsets.Position, []mysql.BinlogFile, error) {
	files, err := s.conn.BinlogFiles()
	if err != nil {
		return offsets.Position{}, nil, err
	}
	purged, err := s.conn.PurgedGTIDs(files[0].Name)
	return s.position(files[0].Name, binlog.FirstPos, purged), files, err
}

func (s *source) position(file string, pos uint64, gtids string) offsets.Position {
	position := s.filePosition(file, pos)
	if s.server.GTIDs {
		position.ByGTID, position.GTIDs = true, gtids
	}
	return position
}

func (s *source) filePosition(file string, pos uint64) offsets.Position {
	return offsets.Position{Server: s.server.UUID, File: file, Pos: pos}
}

// baseTables lists, by name, the tables that the user can see. Views and sequences are not among them.
func (s *source) baseTables() (tables []schemas.TableID, err error) {
	rows, err := s.conn.Query("SELECT table_schema, table_name FROM information_schema.tables WHERE table_type IN ('BASE TABLE', 'SYSTEM VERSIONED') ORDER BY 1, 2")
	for _, row := range rows {
		tables = append(tables, schemas.TableID{Database: row[0], Name: row[1]})
	}
	return tables, err
}

// replicaName is how the server lists this connector, which tells its own dead connection from a rival.
func (s *source) replicaName() string {
	hash := fnv.New64a()
	_, _ = fmt.Fprintf(hash, "%q %q", s.settings.Name, s.settings.Format.TopicPrefix) // a hash takes all
	return fmt.Sprintf("binwire-%x", hash.Sum64())
}

// spareServerID is high, since people number their servers and connectors from the bottom. A start refuses one that is taken.
func spareServerID() uint32 { return math.MaxInt32 - rand.Uint32N(1<<30) }

// checkServerID refuses an id that is taken, since the server would cut off its holder in our favour.
func (s *source) checkServerID(ctx context.Context) error {
	// The server finds out that a reader has gone only when a second heartbeat cannot be sent.
	const lingering = 3 * time.Second
	id := s.settings.Database.ServerID
	if err := s.server.CheckReplicaID(id); err != nil {
		return err
	}
	for deadline := time.Now().Add(lingering); ; {
		holder, taken, err := s.conn.Replica(id)
		switch {
		case err != nil || !taken || holder == s.replicaName():
			return err
		case time.Now().After(deadline):
			return fmt.Errorf("server id %d is %w (%q in SHOW REPLICAS); choose another database.server.id", id, ErrServerIDTaken, holder)
		}
		select {
		case <-time.After(250 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
