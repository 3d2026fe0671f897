package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"strconv"
	"strings"

	"github.com/binwire/binwire/test/stack"
)

//go:embed orders.sql
var ordersSQL string

// load is a way to write rows.
type load struct{ rows, perTransaction int }

// workload is a load and the format that it is published in.
type workload struct {
	name    string
	load    load
	schemas bool
}

// Neighbours with the same load share one stretch of binlog.
var workloads = []workload{
	{name: "bulk", load: load{1_000_000, 1000}},
	{name: "bulk-schemas", load: load{1_000_000, 1000}, schemas: true},
	{name: "single-row", load: load{200_000, 1}},
}

func (w workload) String() string { return w.name }

func (w workload) format() stack.Config {
	config := stack.Config{}
	for _, converter := range []string{"key.converter", "value.converter"} {
		config[converter] = "org.apache.kafka.connect.json.JsonConverter"
		config[converter+".schemas.enable"] = strconv.FormatBool(w.schemas)
	}
	return config
}

// stretch is the end of the binlog, from start on: the inserts of rows consecutive ids.
type stretch struct {
	load          load
	start         map[string]any // as in Debezium's offset record
	firstID, rows int
}

// fill writes a load, with ids above base.
func (b *bench) fill(l load, base int) (stretch, error) {
	status, err := b.db.Query("SHOW BINARY LOG STATUS")
	if err != nil {
		return stretch{}, err
	}
	file, pos, gtids := status[0][0], status[0][1], status[0][4]
	transactions := max(2, int(float64(l.rows/l.perTransaction)*b.scale))
	s := stretch{
		load:    l,
		start:   map[string]any{"file": file, "pos": json.Number(pos), "gtids": strings.ReplaceAll(gtids, "\n", "")},
		firstID: base + 1,
		rows:    transactions * l.perTransaction,
	}
	log.Printf("loading %d rows in %d transactions", s.rows, transactions)
	return s, b.db.Exec(fmt.Sprintf("SET cte_max_recursion_depth = %d; CALL bench.fill(%d, %d, %d)",
		l.perTransaction, s.rows, l.perTransaction, base))
}
