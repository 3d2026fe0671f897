package ddl

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// labelSampleRows bounds the search for labels, so that a huge table does not hold up a start.
const labelSampleRows = 1_000_000

// recoverLabels mends a table that nobody has seen yet. The server prints definitions in
// utf8mb3, so an emoji in a label comes out as "?". Only the rows can tell what it was;
// a label that none of them holds stays as it was printed.
func recoverLabels(q Querier, table *schemas.Table) error {
	for _, column := range table.Columns {
		if column.Charset != utf8mb4 || !slices.ContainsFunc(column.Labels, func(l string) bool { return strings.Contains(l, "?") }) {
			continue
		}
		rows, err := query(q, 2, fmt.Sprintf(
			"SELECT DISTINCT n, label FROM (SELECT CAST(%[1]s AS UNSIGNED) AS n, CONCAT(%[1]s) AS label FROM %s LIMIT %d) AS sample "+
				"WHERE LENGTH(label) > CHAR_LENGTH(label)",
			quoteName(column.Name), quoteTable(table.ID), labelSampleRows))
		if err != nil && !errors.Is(err, ErrUnreadable) {
			return err
		}
		for _, row := range rows {
			if stored, err := strconv.ParseUint(row[0], 10, 64); err == nil {
				learnLabels(column, stored, row[1])
			}
		}
	}
	return nil
}

// learnLabels takes labels from a value, given both as the number that is stored and as text.
func learnLabels(column schemas.Column, stored uint64, text string) {
	if column.Type == schemas.Enum {
		if stored-1 < uint64(len(column.Labels)) {
			column.Labels[stored-1] = text
		}
		return
	}
	// An empty label does not always leave a comma behind, so it is passed over on both sides.
	members := strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
	for i, label := range column.Labels {
		if stored>>i&1 == 1 && label != "" && len(members) > 0 {
			column.Labels[i], members = members[0], members[1:]
		}
	}
}
