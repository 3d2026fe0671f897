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

// EndedEarly reports whether a stream that has ended may have left out some of what the server had shown before it began.
// It was then killed, or the server had yet to sync the rest.
func (s *Stream) EndedEarly() bool { return s.reached().compare(s.shown()) < 0 }

// Scan visits each event that the binlog holds once, until visit is done. dial gives an inspected connection, always to one server.
//
// A read that ends early is made again, until it reaches the end that was first shown, or ends where the last one did.
// The rest is then not yet synced, and so not committed.
func Scan(ctx context.Context, dial func() (*mysql.Conn, error), request Request, visit func(*Event) (done bool, err error)) (done bool, err error) {
	request.StopAtEnd = true
	var goal, seen spot
	for again := false; ; again = true {
		conn, err := dial()
		if err != nil {
			return false, err
		}
		stream, err := Open(conn, request)
		if err != nil {
			return false, err
		}
		err = stream.Each(ctx, func(e *Event) (_ bool, err error) {
			if again && seen.compare(spot{e.File, e.End}) >= 0 {
				return false, nil
			}
			done, err = visit(e)
			return done, err
		})
		if stream.Close(); done || err != nil {
			return done, err
		}
		if !again {
			goal = stream.shown()
		}
		reached := stream.reached()
		switch progress := reached.compare(seen); {
		case reached.file == "" || progress < 0:
			return false, mysql.Lost(fmt.Errorf("MySQL at %s ended the binlog stream before %s:%d, as it does after KILL QUERY", conn.Address(), goal.file, goal.pos))
		case progress == 0 || reached.compare(goal) >= 0:
			return false, nil
		}
		seen = reached
	}
}
