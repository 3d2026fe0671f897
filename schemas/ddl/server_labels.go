package ddl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/schemas"
)

var errDoubtfulLabel = errors.New(`the server prints a label with "?", which may stand for an emoji, and does not tell which it is`)

// doubtfulLabels lists the labels of a column that cannot be trusted if the server printed its
// definition. It does that in utf8mb3, so an emoji comes out as "?".
func doubtfulLabels(column *schemas.Column) (places []int) {
	for i, label := range column.Labels {
		if column.Charset == utf8mb4 && strings.Contains(label, "?") {
			places = append(places, i)
		}
	}
	return places
}

// labelQuery asks for the labels at some places, and reads no row. A recursive query stores
// its later rows, here numbers, in the types of its first part. That part has the column's own
// type only if a NULL comes before the column: otherwise the server makes it a VARCHAR.
func labelQuery(id schemas.TableID, column *schemas.Column, places []int) string {
	asked := make([]string, len(places))
	for i, place := range places {
		asked[i] = fmt.Sprintf("SELECT %d AS place", place)
	}
	stored := "asked.place + 1"
	if column.Type == schemas.Set {
		stored = "1 << asked.place"
	}
	return fmt.Sprintf("WITH RECURSIVE labels (place, label) AS ("+
		"SELECT CAST(-1 AS SIGNED), NULL UNION ALL SELECT -1, t.%s FROM %s AS t WHERE FALSE UNION ALL "+
		"SELECT asked.place, %s FROM labels, (%s) AS asked WHERE labels.place < 0"+
		") SELECT CONCAT(label) FROM labels WHERE place >= 0 ORDER BY place",
		schemas.QuoteName(column.Name), id.Quoted(), stored, strings.Join(asked, " UNION ALL "))
}

// askLabels returns a row for the label at each place. MariaDB would cut a SET in labelQuery
// down to eight members, but it can declare a variable of a column's type.
func (r *serverReader) askLabels(id schemas.TableID, column *schemas.Column, places []int) (rows [][]string, err error) {
	if !r.mariaDB || column.Type != schemas.Set {
		return r.q(labelQuery(id, column, places))
	}
	for _, place := range places {
		if _, err := r.q(fmt.Sprintf("BEGIN NOT ATOMIC DECLARE label TYPE OF %s.%s DEFAULT 1 << %d; SET @label = CONCAT(label); END",
			id.Quoted(), schemas.QuoteName(column.Name), place)); err != nil {
			return nil, err
		}
		label, err := r.q("SELECT @label")
		if err != nil {
			return nil, err
		}
		rows = append(rows, label...)
	}
	return rows, nil
}

// recoverLabels mends a table that the server printed, and that nobody has seen yet.
func (r *serverReader) recoverLabels(table *schemas.Table) error {
	for at, column := range table.Columns {
		places := doubtfulLabels(&column)
		if places == nil {
			continue
		}
		rows, err := r.askLabels(table.ID, &column, places)
		// MySQL 5.7 has no recursive queries, so its labels stay in doubt.
		if err != nil && mysql.Code(err) != gomysql.ER_PARSE_ERROR {
			return fmt.Errorf("read the labels of column %s of %s: %w", schemas.QuoteName(column.Name), table.ID, err)
		}
		column.Labels = slices.Clone(column.Labels) // other tables may share them
		for i, place := range places {
			if len(rows) != len(places) || len(rows[i]) != 1 || fitInto(rows[i][0], utf8mb3) != column.Labels[place] {
				return fmt.Errorf("column %s: %w", schemas.QuoteName(column.Name), errDoubtfulLabel)
			}
			column.Labels[place] = rows[i][0]
		}
		table.Columns = slices.Clone(table.Columns)
		table.Columns[at] = column
	}
	return nil
}
