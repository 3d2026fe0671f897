package main

import (
	_ "embed"
	"io"
	"strconv"

	"github.com/binwire/binwire/test/stack"
)

//go:embed orders.sql
var ordersSQL string

// load is what is done to a database that has the empty table orders. The rows
// to be published have the ids from 1 on, in a first column named id.
type load struct {
	rows int
	// before and during give the SQL that precedes the timed stretch of binlog, and that makes it.
	// A load without a stretch is there to be snapshotted.
	before, during func(rows int) string
	// tables are the captured ones; nil is orders alone.
	tables []string
	// deletesEach, unless it is 0, says that one in so many rows gives a tombstone too.
	deletesEach int
	// grain is what the rows are a multiple of; 0 is a thousand.
	grain int
}

func (l *load) captured() []string {
	if l.tables == nil {
		return []string{"orders"}
	}
	return l.tables
}

// excluded lists the tables that only serve to fill the captured ones.
func (l *load) excluded() string {
	if l.tables == nil {
		return database + ".items"
	}
	return database + ".items," + database + ".orders"
}

// workload is a load, and how it is published.
type workload struct {
	name       string
	load       *load
	schemas    bool
	partitions int32
	form
	// headline has Debezium run it at its defaults too, and solo leaves Debezium out.
	headline, solo bool
	// local has tail and the library read it too.
	local bool
	// transactional has both workers use exactly-once.
	transactional bool
	// distant puts networkDelay between the contender and each server.
	distant bool
	// once is for a load so large that each contender has one run and no warm-up, and that the limit cannot hold in memory.
	once bool
	// apart measures and reports a workload that is no race.
	apart func(*bench, io.Writer, workload, stretch) error
}

var bulk = &load{rows: 1_000_000, during: inserts(1000)}

const (
	bulkWorkload = "bulk"
	// workerWorkload has no load. It measures the footprint of each worker at its defaults.
	workerWorkload = "worker"
)

// Neighbours with the same load share its database.
var workloads = []workload{
	{name: bulkWorkload, load: bulk, headline: true, local: true},
	{name: "bulk-schemas", load: bulk, schemas: true},
	{name: "12-partitions", load: bulk, partitions: 12},
	{name: "avro", load: bulk, form: avroForm},
	{name: "unwrap-route", load: bulk, form: unwrappedForm},
	{name: "exactly-once", load: bulk, transactional: true},
	{name: "distant", load: bulk, distant: true, local: true},
	{name: "scaling", load: bulk, apart: (*bench).measureScaling},
	{name: "watched", load: bulk, apart: (*bench).measureWatched},
	{name: "outbox", load: derived(400_000, 1000, outboxColumns), form: outboxForm},
	{name: "single-row", load: &load{rows: 200_000, during: inserts(1)}},
	{name: "updates", load: &load{rows: 400_000, before: inserts(1000), during: inRanges(1000, "UPDATE orders SET status = 'done', amount = amount + 1")}},
	{name: "deletes", load: &load{rows: 400_000, before: inserts(1000), during: inRanges(1000, "DELETE FROM orders"), deletesEach: 1}},
	{name: "100-columns", load: derived(200_000, 500, wideColumns(99))},
	{name: "large-json", load: derived(20_000, 50, []column{{"JSON", largeJSON}})},
	{name: "large-text", load: derived(60_000, 50, []column{{"MEDIUMTEXT", largeText}})},
	{name: "non-utf8", load: derived(400_000, 1000, []column{
		{"VARCHAR(200) CHARACTER SET latin1", "CONCAT('Grüße aus Köln, señor: ', email, ' à bientôt ', SHA1(id))"},
		{"VARCHAR(200) CHARACTER SET gbk", "CONCAT('请把包裹放在门口', id, '号，收件人电话', customer_id, '，谢谢您的配合')"},
		{"VARCHAR(200) CHARACTER SET cp1251", "CONCAT('Оставьте посылку у двери ', id, ', получатель ', email)"},
	})},
	{name: "200-tables", load: spread(400_000, 200, 10)},
	{name: "mixed", load: mixed(200_000), local: true},
	{name: "narrow", load: derived(1_000_000, 1000, []column{{"INT", "customer_id"}}), local: true},
	{name: "incompressible", load: derived(200_000, 200, []column{{"TEXT", noise}}), local: true},
	{name: "megabytes", load: few(derived(800, 1, []column{{"MEDIUMTEXT", megabyte}})), local: true},
	{name: "nulls", load: derived(300_000, 500, sparseColumns(49)), local: true},
	{name: "ddl", load: altered(400_000, 20), local: true},
	{name: "one-percent", load: amongOthers(20_000), local: true},
	{name: "snapshot", load: &load{rows: 400_000, before: inserts(1000)}, local: true},
	{name: "snapshot-tenfold", load: &load{rows: 4_000_000, before: inserts(1000)}, solo: true},
	{name: "snapshot-text-key", load: rekeyed("ADD code VARCHAR(40) NOT NULL DEFAULT (SHA1(id)), DROP PRIMARY KEY, ADD PRIMARY KEY (code)")},
	{name: "snapshot-composite-key", load: rekeyed("DROP PRIMARY KEY, ADD PRIMARY KEY (ordered_on, customer_id, id)")},
	{name: "snapshot-2000-tables", load: snapshotted(spread(200_000, 2000, 100))},
	{name: "verify", load: &load{rows: 5_000_000, before: inserts(1000)}, apart: (*bench).measureVerify},
	{name: latencyWorkload},
	hugeTransaction,
	{name: workerWorkload},
	{name: restartWorkload},
}

func (w workload) String() string { return w.name }

func (w workload) topics() (names []string) {
	if w.topic != "" {
		return []string{w.topic}
	}
	for _, table := range w.load.captured() {
		names = append(names, w.name+"."+database+"."+table)
	}
	return names
}

func (w workload) admits(c contender) bool {
	if c.read != nil {
		return w.local
	}
	return c.name == ours || c.name == limit && !w.once || !w.solo && (c.name == tuned || w.headline)
}

func (w workload) format() stack.Config {
	config := stack.Config{}
	for _, converter := range []string{"key.converter", "value.converter"} {
		config[converter] = "org.apache.kafka.connect.json.JsonConverter"
		config[converter+".schemas.enable"] = strconv.FormatBool(w.schemas)
	}
	return config.With(w.settings)
}
