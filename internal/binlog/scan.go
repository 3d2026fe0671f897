package binlog

import (
	"cmp"
	"context"
	"fmt"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
)

// spot is a place in one server's files.
type spot struct {
	file string
	pos  uint64
}

func (s spot) compare(other spot) int {
	if s.file == other.file {
		return cmp.Compare(s.pos, other.pos)
	}
	return offsets.CompareFiles(s.file, other.file)
}

// reached is how far the server is known to have come. It may be called once the stream has ended.
func (s *Stream) reached() spot { return spot{s.parser.file, max(s.parser.pos, s.parser.reported)} }

// shown is the end of the binlog, as the server gave it before the stream began.
func (s *Stream) shown() spot {
	end := s.conn.LastEnd()
	return spot{end.File, end.Pos}
}

// Pursuit follows the reads that are to come to the binlog's end. One that ends early was killed, or met a part that the
// server had yet to sync. So it is made again until it reaches the end that was first shown, or ends where the last one did:
// the rest is then not yet synced, and so not committed. The zero value has seen no read.
type Pursuit struct {
	server     string
	goal, seen spot
}

// Unfinished takes a stream that has ended without an error, and reports whether another has to follow.
func (p *Pursuit) Unfinished(s *Stream) (bool, error) {
	if server := s.conn.Server().UUID; p.goal.file == "" || p.server != server {
		*p = Pursuit{server: server, goal: s.shown()}
	}
	reached := s.reached()
	progress := reached.compare(p.seen)
	if reached.file == "" || progress < 0 {
		return false, endedBefore(s.conn, p.goal)
	}
	p.seen = reached
	return progress > 0 && reached.compare(p.goal) < 0, nil
}

func endedBefore(conn *mysql.Conn, end spot) error {
	return mysql.Lost(fmt.Errorf("MySQL at %s ended the binlog stream before %s:%d, as it does after KILL QUERY", conn.Address(), end.file, end.pos))
}

// Scan visits each event that the binlog holds once, until visit is done. dial gives an inspected connection, always to one server.
func Scan(ctx context.Context, dial func() (*mysql.Conn, error), request Request, visit func(*Event) (done bool, err error)) (done bool, err error) {
	request.StopAtEnd = true
	for pursuit := new(Pursuit); ; {
		conn, err := dial()
		if err != nil {
			return false, err
		}
		stream, err := Open(conn, request)
		if err != nil {
			return false, err
		}
		err = stream.Each(ctx, func(e *Event) (_ bool, err error) {
			if pursuit.seen.file != "" && pursuit.seen.compare(spot{e.File, e.End}) >= 0 {
				return false, nil
			}
			done, err = visit(e)
			return done, err
		})
		if stream.Close(); done || err != nil {
			return done, err
		}
		if again, err := pursuit.Unfinished(stream); !again {
			return false, err
		}
	}
}
