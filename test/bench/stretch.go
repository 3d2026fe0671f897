package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"strings"
)

const database = "bench"

// stretch is a load as it has been written.
type stretch struct {
	load *load
	rows int
	// start is where the stretch of binlog begins, as in Debezium's offset record, or nil for a snapshot.
	start map[string]any
}

func (s stretch) records() int {
	if s.load.deletesEach > 0 {
		return s.rows + s.rows/s.load.deletesEach
	}
	return s.rows
}

// fill makes the database anew, and writes a load.
func (b *bench) fill(l *load) (stretch, error) {
	grain := cmp.Or(l.grain, 1000)
	s := stretch{load: l, rows: max(2, int(float64(l.rows/grain)*b.scale)) * grain}
	log.Printf("loading %d rows", s.rows)
	session, err := b.db.Session()
	if err != nil {
		return s, err
	}
	defer func() { _ = session.Close() }() // all has been answered by then
	before := fmt.Sprintf("SET sql_log_bin = 0; DROP DATABASE IF EXISTS %s; CREATE DATABASE %[1]s CHARACTER SET utf8mb4; USE %[1]s;\n", database) + ordersSQL
	if l.before != nil {
		before += l.before(s.rows)
	}
	if err := session.Exec(before); err != nil || l.during == nil {
		return s, err
	}
	status, err := session.Query("SHOW BINARY LOG STATUS")
	if err != nil {
		return s, err
	}
	s.start = map[string]any{"file": status[0][0], "pos": json.Number(status[0][1]), "gtids": strings.ReplaceAll(status[0][4], "\n", "")}
	return s, session.Exec("SET sql_log_bin = 1;\n" + l.during(s.rows))
}
