// Package offsets says how far a connector has come: binlog positions, GTID
// sets and checkpoints, and the two forms in which they are stored, which are
// the entries of a compacted log and Debezium's offset record. Only Store does I/O.
//
// The JSON form of these types is in users' state topics. A change that an
// older binary would misread needs a new Format and a migration.
//
// Nothing here locks. A Store belongs to one goroutine at a time, and so does a
// GTIDSet, which even a read may change. The other types are plain values.
package offsets

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Position is a place between two transactions.
type Position struct {
	// Server is the server_uuid, or what stands for it on MariaDB, for which File and Pos hold.
	Server string `json:"server,omitempty"`
	File   string `json:"file"`
	Pos    uint64 `json:"pos"`
	// ByGTID says that GTIDs, which may be empty, lists all that precedes the position.
	ByGTID bool   `json:"by_gtid,omitempty"`
	GTIDs  string `json:"gtids,omitempty"`
}

func (p Position) String() string {
	if p.ByGTID && p.GTIDs != "" {
		return fmt.Sprintf("%s:%d (GTIDs %s)", p.File, p.Pos, p.GTIDs)
	}
	return fmt.Sprintf("%s:%d", p.File, p.Pos)
}

// Reached reports whether p is at or after q. It is false where the two cannot
// be compared, as with the files of different servers.
func (p Position) Reached(q Position) bool {
	if p.ByGTID && q.ByGTID {
		mine, err := ParseGTIDSet(p.GTIDs)
		return err == nil && containsText(mine, q.GTIDs)
	}
	return p.Server == q.Server && cmp.Or(CompareFiles(p.File, q.File), cmp.Compare(p.Pos, q.Pos)) >= 0
}

// Ahead returns a test of whether a transaction, named by its GTID or by
// AppendFileTransaction, certainly lies after p.
func (p Position) Ahead() func(transaction string) bool {
	executed, err := ParseGTIDSet(p.GTIDs)
	return func(transaction string) bool {
		if file, pos, ok := parseFileTransaction(transaction); ok {
			return cmp.Or(CompareFiles(file, p.File), cmp.Compare(pos, p.Pos)) >= 0
		}
		return p.ByGTID && err == nil && !containsText(executed, transaction)
	}
}

func containsText(set *GTIDSet, text string) bool {
	other, err := ParseGTIDSet(text)
	return err == nil && set.Contains(other)
}

// CompareFiles orders one server's binlog files by their numbers, which outgrow their six digits.
func CompareFiles(a, b string) int {
	a, b = a[strings.LastIndexByte(a, '.')+1:], b[strings.LastIndexByte(b, '.')+1:]
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// AppendFileTransaction appends the name of a transaction that has no GTID, from the place of its first statement.
func AppendFileTransaction(dst []byte, file string, pos uint64) []byte {
	return strconv.AppendUint(append(append(dst, file...), ':'), pos, 10)
}

// parseFileTransaction relies on the dot before a binlog file's number: no GTID has one.
func parseFileTransaction(transaction string) (file string, pos uint64, ok bool) {
	colon := strings.LastIndexByte(transaction, ':')
	if colon < 0 || !strings.Contains(transaction, ".") {
		return "", 0, false
	}
	pos, err := strconv.ParseUint(transaction[colon+1:], 10, 64)
	return transaction[:colon], pos, err == nil
}
