package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/schemas"
)

// columnsPerProbe keeps a query about several tables far below any max_allowed_packet.
const columnsPerProbe = 2000

// inspect decides how each table is read, or finds its problem. It uses the connection of the first view,
// since MySQL opens a table anew for each connection, and that takes longer than reading a hundred rows.
func (p *Pass) inspect(ctx context.Context) error {
	r := p.reader
	var stored map[schemas.TableID]storage
	err := r.asker.begin(ctx, func(conn *mysql.Conn) (err error) {
		stored, err = r.readStorage(conn, idsOf(p.tables))
		return err
	})
	if err != nil {
		return err
	}
	return r.views[0].begin(ctx, func(conn *mysql.Conn) error { return p.inspectOn(conn, stored) })
}

func (p *Pass) inspectOn(conn *mysql.Conn, stored map[schemas.TableID]storage) error {
	r, all := p.reader, func(*table) bool { return true }
	for i, old := range p.tables {
		t := &table{Target: old.Target, number: i} // afresh, in case this is the second connection to try
		p.tables[i], t.problem = t, r.plan(t, stored[t.Table.ID])
	}
	fresh := p.readable(func(t *table) bool { return !t.held && !t.filtered() && t.After == "" && !r.unsound[t.Table.ID] })
	if err := glance(conn, fresh); err != nil {
		return err
	}
	for _, group := range r.probeGroups(p.readable(r.needsProbe)) {
		if err := r.probe(conn, group); err != nil {
			return err
		}
	}
	for _, t := range p.readable(all) {
		if t.problem = r.confirm(conn, t, stored[t.Table.ID]); isBroken(t.problem) {
			return t.problem
		}
	}
	return nil
}

// needsProbe is false for a table that has answered a glance, and of which nothing else has to be known.
// A probe costs the server as much as fifty rows, and a column that cannot be read shows in the reading too.
func (r *Reader) needsProbe(t *table) bool {
	return !t.glanced || len(r.views) > 1 || slices.ContainsFunc(t.order.Columns, func(c OrderColumn) bool { return c.Charset != "" })
}

// probeGroups leaves alone a table that failed last time, since each try at a locked one takes a second.
func (r *Reader) probeGroups(tables []*table) (groups [][]*table) {
	var group []*table
	columns := 0
	for _, t := range tables {
		if r.unsound[t.Table.ID] {
			groups = append(groups, []*table{t})
			continue
		}
		if group, columns = append(group, t), columns+len(t.fields); len(group) == tablesPerTouch || columns >= columnsPerProbe {
			groups, group, columns = append(groups, group), nil, 0
		}
	}
	if group != nil {
		groups = append(groups, group)
	}
	return groups
}

// probe checks, in one round trip, that the tables' columns can be read. If the server refuses, each is asked about
// alone, and the refusal becomes its problem. It returns only the error of a connection that broke.
func (r *Reader) probe(conn *mysql.Conn, group []*table) error {
	selects := make([]string, len(group))
	for i, t := range group {
		selects[i] = t.probeQuery(i, len(r.views) > 1 || t.filtered())
		delete(r.unsound, t.Table.ID)
	}
	rows, err := conn.Query(strings.Join(selects, " UNION ALL "))
	switch first := group[0]; {
	case err == nil:
		return takeProbes(conn, group, rows)
	case isBroken(err):
		return first.explain(err)
	case len(group) == 1:
		first.problem, r.unsound[first.Table.ID] = first.explain(err), true
		return nil
	}
	for alone := range slices.Chunk(group, 1) {
		if err := r.probe(conn, alone); err != nil {
			return err
		}
	}
	return nil
}

// probeQuery gives one row: a number, and a list of whether the table is large and of its key's collations.
// The last field only names the columns.
func (t *table) probeQuery(number int, measure bool) string {
	facts := "COUNT(*)"
	if measure && !t.whole() {
		facts += fmt.Sprintf("+IFNULL((SELECT 1 FROM %s LIMIT %d,1),0)", t.indexed(), t.rangeRows.Load())
	}
	questions, columns := []string{facts}, []string{"0"}
	for _, c := range t.order.Columns {
		question := "0"
		if c.Charset != "" {
			question = "COLLATION(MIN(" + schemas.QuoteName(c.Name) + "))"
		}
		questions = append(questions, question)
	}
	for _, field := range t.fields {
		if !field.Note && t.Select == "" {
			columns = append(columns, "ISNULL("+schemas.QuoteName(t.Table.Columns[field.Column].Name)+")")
		}
	}
	return fmt.Sprintf("SELECT %d AS n,CONCAT_WS(',',%s) AS facts,COALESCE(%s,0) AS named FROM %s WHERE FALSE",
		number, strings.Join(questions, ","), strings.Join(columns, ","), t.indexed())
}

func takeProbes(conn *mysql.Conn, group []*table, rows [][]string) error {
	answers := map[string][]string{}
	for _, row := range rows {
		if len(row) > 1 {
			answers[row[0]] = strings.Split(row[1], ",")
		}
	}
	for number, t := range group {
		facts := answers[strconv.Itoa(number)]
		if len(facts) != 1+len(t.order.Columns) {
			return fmt.Errorf("MySQL at %s did not answer a question about the key of %s", conn.Address(), t.Table.ID)
		}
		t.large = facts[0] != "0"
		for i := range t.order.Columns {
			if c := &t.order.Columns[i]; c.Charset != "" {
				c.Collation = facts[1+i]
			}
		}
	}
	return nil
}

// glance finds which of several tables have rows, for a head start on their topics. A refusal is left for the probe to meet.
func glance(conn *mysql.Conn, tables []*table) error {
	if len(tables) < 2 {
		return nil
	}
	for group := range slices.Chunk(tables, tablesPerTouch) {
		selects := make([]string, len(group))
		for i, t := range group {
			selects[i] = fmt.Sprintf("(SELECT %d FROM %s LIMIT 1)", i, t.indexed())
		}
		rows, err := conn.Query(strings.Join(selects, " UNION ALL "))
		if isBroken(err) {
			return err
		}
		for i, t := range group {
			t.glanced = err == nil
			t.occupied = slices.ContainsFunc(rows, func(row []string) bool { return row[0] == strconv.Itoa(i) })
		}
	}
	return nil
}
