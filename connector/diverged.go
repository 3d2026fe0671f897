package connector

import (
	"maps"
	"sync"

	"github.com/binwire/binwire/schemas"
)

// anyTable stands among the diverged tables for one that could not be named.
var anyTable = schemas.TableID{Database: "*", Name: "*"}

// lapses counts how often each table has diverged, across sessions. The diverged tables cannot show that one has done so again.
type lapses struct {
	mu      sync.Mutex
	byTable map[schemas.TableID]uint64
}

func (l *lapses) note(id schemas.TableID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.byTable == nil {
		l.byTable = map[schemas.TableID]uint64{}
	}
	l.byTable[id]++
}

func (l *lapses) count(id schemas.TableID) uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byTable[id]
}

func (l *lapses) counts() map[schemas.TableID]uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.byTable)
}

func (a *assembler) diverge(id schemas.TableID, why string) {
	if a.captures(id) {
		a.markDiverged(id, why)
	}
}

func (a *assembler) markDiverged(id schemas.TableID, why string) {
	if a.lapses.note(id); a.diverged[id.String()] == why {
		return
	}
	a.log.Warn("a table's topic may no longer equal it", "table", id.String(), "cause", why)
	if !a.ownsDiverged {
		diverged := make(map[string]string, len(a.diverged)+1)
		maps.Copy(diverged, a.diverged)
		a.diverged, a.ownsDiverged = diverged, true
	}
	a.diverged[id.String()] = why
	a.out.hurry()
}
