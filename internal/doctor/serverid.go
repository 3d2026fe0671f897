package doctor

import (
	"context"
	"errors"
	"hash/crc32"
	"strconv"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/mysql"
)

// freeServerID is far from the small numbers that people choose, which a reader that is down just now may have.
func freeServerID(name string, taken map[uint32]string) uint32 {
	const lowest, choices = 100_000_000, 900_000_000
	for id := lowest + crc32.ChecksumIEEE([]byte(name))%choices; ; id++ {
		if _, isTaken := taken[id]; !isTaken {
			return id
		}
	}
}

func (d *database) serverIDFinding(id ID, err error) Finding {
	taken, _ := d.conn.Replicas() // without the list, the choice is as good as any
	taken[d.conn.Server().ID] = ""
	finding := fromError(id, serverIDKey, err)
	finding.Fix = fix("Choose one that no server, replica or connector has:",
		property(ConnectorProperty, serverIDKey, strconv.Itoa(int(freeServerID(d.settings.Name, taken)))))
	return finding
}

func (d *database) checkOwnID() {
	if err := d.conn.Server().CheckReplicaID(d.settings.Database.ServerID); err != nil {
		d.serverID.find(d.serverIDFinding(ServerIDOwn, err))
	}
}

func (d *database) checkOtherReaders(ctx context.Context) {
	if d.refuses(serverIDKey) {
		d.serverID.skip("first put right %s", serverIDKey)
		return
	}
	_, err := d.conn.Replicas()
	if denial, denied := errors.AsType[*mysql.GrantError](err); denied {
		d.serverID.skip("the ids of other readers, whose list takes %s", denial.Privilege)
		return
	}
	if d.serverID.has(Fault) || d.failed(d.serverID, "the ids of other readers", err) {
		return
	}
	if err := d.start.CheckServerID(ctx); errors.Is(err, connector.ErrServerIDTaken) {
		d.serverID.find(d.serverIDFinding(ServerIDTaken, err))
	} else {
		d.failed(d.serverID, "the ids of other readers", err)
	}
}
