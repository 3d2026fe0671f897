package connector

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

// The limits keep each job, and the checkpoint that lists the requests, within one Kafka record.
const (
	maxCondition = 128 << 10
	// maxConditions is for the conditions of all of a signal's tables together.
	maxConditions = 16 << 20
	// maxRequestBytes is room for about 5,000 requests, each of which takes requestBytes beside its id.
	maxRequestBytes, requestBytes = 512 << 10, 64
)

// isSelect tells the filter of a blocking snapshot, which Debezium takes for a whole query, from a condition.
var isSelect = regexp.MustCompile(`(?i)^\s*\(?\s*(SELECT|WITH)\s`)

// execute obeys execute-snapshot.
func (n *snapshots) execute(data *signalData) error {
	kind := offsets.RequestKind(strings.ToUpper(cmp.Or(data.Type, string(offsets.Incremental))))
	if kind != offsets.Incremental && kind != offsets.Blocking {
		return fmt.Errorf("its data's type %.100q is neither incremental nor blocking", data.Type)
	}
	if len(data.Tables) == 0 {
		return errors.New(`it names no table; list them in its data, as in {"data-collections":["db.table"]}`)
	}
	if err := n.checkRoom(); err != nil {
		return err
	}
	tables, unmatched, err := newTableIndex(n.seq.assembler.capturedTables()).find(data.Tables...)
	if err != nil {
		return err
	}
	if unmatched != nil {
		err := fmt.Errorf("no captured table matches %.200q; write db.table, and see that the filters let it pass", unmatched[0])
		if len(tables) == 0 {
			return err
		}
		n.seq.connector.reportSignal(data.id, err)
	}
	jobs, err := n.jobsFor(tables, data)
	if err == nil {
		n.agenda.Add(kind, cmp.Or(data.id, uuid.NewString()), n.withoutPending(jobs, data.id))
	}
	return err
}

func (n *snapshots) checkRoom() error {
	requests, size := n.agenda.Requests(), 0
	for _, request := range requests {
		size += requestBytes + len(request.Signal)
	}
	if size >= maxRequestBytes {
		return fmt.Errorf("%d snapshots are waiting already; send it again later, and name many tables in one signal", len(requests))
	}
	return nil
}

// withoutPending leaves out what a signal of this id is still waiting for, since a channel may deliver a signal twice.
func (n *snapshots) withoutPending(jobs []offsets.Job, id string) []offsets.Job {
	if !n.agenda.Signalled(id) {
		return jobs
	}
	type reading struct {
		table schemas.TableID
		where string
	}
	pending := map[reading]bool{}
	for _, job := range n.agenda.Jobs() {
		if request, _ := n.agenda.Request(job); request.Signal == id {
			pending[reading{job.Table, job.Where}] = true
		}
	}
	return slices.DeleteFunc(jobs, func(job offsets.Job) bool { return pending[reading{job.Table, job.Where}] })
}

func (n *snapshots) jobsFor(tables []schemas.TableID, data *signalData) ([]offsets.Job, error) {
	filters, err := n.filtersFor(tables, data)
	if err != nil {
		return nil, err
	}
	jobs, size := make([]offsets.Job, len(tables)), 0
	for i, table := range tables {
		job := &jobs[i]
		job.Table, job.Where = table, strings.Trim(cmp.Or(filters[table], data.Condition), "; \t\r\n")
		if size += len(job.Where); len(job.Where) > maxCondition || size > maxConditions {
			return nil, fmt.Errorf("a condition takes up to %d bytes, and those of all tables %d; send several signals", maxCondition, maxConditions)
		}
		if job.Key, err = n.surrogateKey(table, data.SurrogateKey); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}

// filtersFor gives each table the first condition that names it.
func (n *snapshots) filtersFor(tables []schemas.TableID, data *signalData) (map[schemas.TableID]string, error) {
	index, filters := newTableIndex(tables), map[schemas.TableID]string{}
	var unused []string
	for _, condition := range slices.Backward(data.Conditions) {
		if strings.TrimSpace(condition.Table) == "" || strings.TrimSpace(condition.Filter) == "" {
			return nil, errors.New(`each of its additional-conditions needs both parts, as in {"data-collection":"db.table","filter":"id>5"}`)
		}
		named, unmatched, err := index.find(condition.Table)
		if err != nil {
			return nil, err
		}
		unused = append(unused, unmatched...)
		for _, table := range named {
			filters[table] = condition.Filter
		}
	}
	if unused != nil {
		n.seq.connector.reportSignal(data.id, fmt.Errorf("its condition for %.200q matches none of its tables, and has no effect", unused[0]))
	}
	return filters, nil
}

func (n *snapshots) surrogateKey(id schemas.TableID, name string) ([]string, error) {
	if name = strings.Trim(name, " `\""); name == "" {
		return nil, nil
	}
	columns := n.seq.assembler.history.catalog.Table(id).Columns
	i := slices.IndexFunc(columns, func(c schemas.Column) bool { return strings.EqualFold(c.Name, name) })
	if i < 0 {
		return nil, fmt.Errorf("%s has no column %.100q to be its surrogate-key", id, name)
	}
	return []string{columns[i].Name}, nil
}

// stopTables ends what signals have asked for. A first snapshot, whose rows nothing else would publish, ends only if its table is named.
func (n *snapshots) stopTables(data *signalData) error {
	jobs := n.agenda.Jobs()
	pending := make([]schemas.TableID, len(jobs))
	for i, job := range jobs {
		pending[i] = job.Table
	}
	named, _, err := newTableIndex(pending).find(data.Tables...)
	if err != nil {
		return err
	}
	chosen := map[schemas.TableID]bool{}
	for _, table := range named {
		chosen[table] = true
	}
	n.endPass()
	for _, job := range jobs {
		if request, _ := n.agenda.Request(job); chosen[job.Table] || len(data.Tables) == 0 && request.Kind != offsets.Initial {
			n.stop(job)
		}
	}
	return nil
}

func (n *snapshots) pause(*signalData) error {
	n.endPass()
	n.agenda.Paused = !n.agenda.Empty()
	return nil
}

func (n *snapshots) resume(*signalData) error {
	n.agenda.Paused = false
	return nil
}
