//go:build huge

package capture_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/test/stack"
)

// hugeServer keeps no rows but in its binlog.
func hugeServer(t *testing.T, withoutGTIDs bool) *capture {
	t.Helper()
	options := []string{"--max-allowed-packet=1G"}
	if stack.DefaultVersion() == stack.MariaDB {
		options = append(options, "--plugin-load-add=ha_blackhole")
	}
	db := stack.Use(stack.StartMySQL(stack.MySQLConfig{WithoutGTIDs: withoutGTIDs, Options: options}))(t)
	c := newCapture(t, db, "CREATE TABLE t (id INT PRIMARY KEY, pad LONGBLOB, more LONGBLOB) ENGINE=BLACKHOLE; "+
		"CREATE TABLE digits (n INT); INSERT INTO digits VALUES (0),(1),(2),(3),(4),(5),(6),(7),(8),(9)", stack.Config{"column.include.list": `c\.t\.id`})
	c.catchUp()
	return c
}

func TestHugeFile(t *testing.T) {
	const rows = 4200 // of 1 MiB each
	for _, withoutGTIDs := range []bool{false, true} {
		t.Run(fmt.Sprint("withoutGTIDs=", withoutGTIDs), func(t *testing.T) {
			c := hugeServer(t, withoutGTIDs)
			file := c.last.Position.File
			c.exec(fmt.Sprintf("INSERT INTO t (id,pad) SELECT id, REPEAT('x',1<<20) FROM "+
				"(SELECT DISTINCT 1+a.n+10*b.n+100*c.n+1000*d.n AS id FROM digits a, digits b, digits c, digits d ORDER BY id LIMIT %d) ids ORDER BY id", rows))
			var memory runtime.MemStats
			c.afterCommit = func(update offsets.Update) {
				if runtime.ReadMemStats(&memory); memory.HeapAlloc > 128<<20 {
					t.Errorf("the heap holds %d MiB", memory.HeapAlloc>>20)
				}
				if partial := update.Checkpoint.Partial; partial != nil && partial.Rows[0].Rows > rows-50 {
					c.broken = os.ErrClosed
				}
			}
			if err := c.run(t.Context()); err == nil || c.last.Partial == nil {
				t.Fatalf("no checkpoint fell beyond 4 GiB: %v", err)
			}
			c.afterCommit, c.broken = func(offsets.Update) {}, nil
			c.catchUp()
			events := c.take()
			for i, e := range events {
				if want := fmt.Sprintf(`{"id":%d}`, i+1); string(e.After) != want || e.Source.Pos>>20 != uint64(i) {
					t.Fatalf("event %d is %s at %d", i+1, e.After, e.Source.Pos)
				}
			}
			if len(events) != rows {
				t.Fatalf("%d events", len(events))
			}

			// All that follows the transaction in its file is the event that names the next.
			end := stack.Must(os.Stat(filepath.Join(c.db.DataDir(), file)))(t).Size() - int64(19+8+len(file)+4)
			c.setOffset(fmt.Sprintf(`{"file":%q,"pos":%d}`, file, end))
			c.follows("INSERT INTO t (id) VALUES (0)", created(0))
		})
	}
}

func TestHugeEvent(t *testing.T) {
	c := hugeServer(t, false)
	c.exec("INSERT INTO t (id) VALUES (1); INSERT INTO t VALUES (2,REPEAT('x',550<<20),REPEAT('y',550<<20))")
	beyond := c.here()
	_ = c.stops("over 1 GiB", c.last.Position.File)
	c.delivered(created(1))
	c.setOffset(beyond)
	c.follows("INSERT INTO t (id) VALUES (3)", created(3))
}
