package connector

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/binwire/binwire/internal/binlog"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/offsets"
)

// ErrOtherHistory is wrapped when a server cannot go on from a savepoint.
var ErrOtherHistory = errors.New("the savepoint is from another server's history, or from a part that this server no longer has or has yet to reach")

// CheckSavepoint refuses a checkpoint from which the connector's server cannot go on with no gap. It changes nothing.
func CheckSavepoint(ctx context.Context, settings *config.Connector, saved offsets.Checkpoint) error {
	source, err := connect(ctx, settings)
	if err == nil {
		defer source.conn.Close()
		if err = source.checkSaved(ctx, saved); isVerdict(err) && ctx.Err() == nil {
			cause, _, _ := strings.Cut(err.Error(), "; ") // its way on is for a connector's own position
			return fmt.Errorf("%w: %s; point the connector at the server that it was saved from or a replica of that, or use another savepoint", ErrOtherHistory, cause)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot check the savepoint against the connector's server, so nothing was restored: %w", err)
	}
	return nil
}

// isVerdict tells an error about a position from a lost connection or a missing grant.
func isVerdict(err error) bool {
	const cannotSendBinlog = 1236
	return err != nil && !IsRetry(err) && (mysql.Code(err) == 0 || mysql.Code(err) == cannotSendBinlog)
}

func (s *source) checkSaved(ctx context.Context, saved offsets.Checkpoint) error {
	// Every server's history begins with no transactions, so such a set proves nothing.
	if at := saved.Position; at.GTIDs == "" && at.Server != s.server.UUID {
		return fmt.Errorf("it has no GTIDs, so it holds only on server %s, and this is %s", at.Server, s.server.UUID)
	}
	if err := s.checkReset(ctx, saved); err != nil {
		return err
	}
	var published []string
	if saved.Partial != nil && saved.Partial.Transaction != "" {
		published = []string{saved.Partial.Transaction}
	}
	position, err := s.locate(ctx, saved.Position, published)
	if err != nil {
		return err
	}
	// Only the server can tell whether one of MariaDB's GTIDs is in its binlog, or a file position is an event's.
	return s.read(ctx, position, func(e *binlog.Event) (bool, error) { return e.OpensTransaction(), nil })
}
