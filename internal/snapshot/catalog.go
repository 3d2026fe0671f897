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

const namesPerQuery = 1000

// Estimates returns the server's guess at the number of rows of each table that it has.
func (r *Reader) Estimates(ctx context.Context, tables []schemas.TableID) (map[schemas.TableID]int64, error) {
	estimates := map[schemas.TableID]int64{}
	err := r.ask(ctx, func(conn *mysql.Conn) error {
		rows, err := r.lookUp(conn, tables, "IFNULL(table_rows,0) FROM information_schema.tables", "")
		for id, found := range rows {
			estimates[id], _ = strconv.ParseInt(found[0][0], 10, 64) // a guess may as well be 0
		}
		return err
	})
	if err != nil {
		return nil, passing(fmt.Errorf("estimate the sizes of the tables: %w", err))
	}
	return estimates, nil
}

// lookUp selects from one of information_schema's tables, and groups the rows by the table that they are about.
// It names one database per query, or MariaDB would open the tables of all.
func (r *Reader) lookUp(conn *mysql.Conn, tables []schemas.TableID, selection, rest string) (map[schemas.TableID][][]string, error) {
	byDatabase := map[string][]string{}
	for _, id := range tables {
		byDatabase[id.Database] = append(byDatabase[id.Database], textLiteral("utf8mb4", id.Name))
	}
	answers := map[schemas.TableID][][]string{}
	for database, names := range byDatabase {
		for batch := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(names))), namesPerQuery) {
			rows, err := conn.Query(fmt.Sprintf("SELECT table_name,%s WHERE table_schema=%s AND table_name IN (%s) %s",
				selection, textLiteral("utf8mb4", database), strings.Join(batch, ","), rest))
			if err != nil {
				return nil, err
			}
			for _, row := range rows {
				id := r.fold(schemas.TableID{Database: database, Name: row[0]})
				answers[id] = append(answers[id], row[1:])
			}
		}
	}
	found := map[schemas.TableID][][]string{}
	for _, id := range tables {
		if rows := answers[r.fold(id)]; rows != nil {
			found[id] = rows
		}
	}
	return found, nil
}

func (r *Reader) fold(id schemas.TableID) schemas.TableID {
	if r.server.FoldsNames {
		return id.Folded()
	}
	return id
}

// storage is what the server knows of a table beyond its tracked definition.
type storage struct {
	engine  string
	indexes []index
}

// index is a unique index.
type index struct {
	name  string
	parts []indexPart
}

type indexPart struct {
	column string
	// sorted is false for a hash, and for a prefix of the column.
	sorted, descending bool
}

func (s storage) hasViews() bool {
	return strings.EqualFold(s.engine, "InnoDB") || strings.EqualFold(s.engine, "RocksDB")
}

// readStorage describes those of the tables that exist.
func (r *Reader) readStorage(conn *mysql.Conn, tables []schemas.TableID) (map[schemas.TableID]storage, error) {
	engines, err := r.lookUp(conn, tables, "engine FROM information_schema.tables", "")
	if err != nil {
		return nil, err
	}
	parts, err := r.lookUp(conn, tables, "index_name,column_name,index_type='BTREE' AND sub_part IS NULL,collation FROM information_schema.statistics",
		"AND non_unique=0 /*M!100600 AND ignored='NO' */ ORDER BY index_name<>'PRIMARY',index_name,seq_in_index")
	if err != nil {
		return nil, err
	}
	found := map[schemas.TableID]storage{}
	for id, rows := range engines {
		s := storage{engine: rows[0][0]}
		for _, row := range parts[id] {
			if len(s.indexes) == 0 || s.indexes[len(s.indexes)-1].name != row[0] {
				s.indexes = append(s.indexes, index{name: row[0]})
			}
			last := &s.indexes[len(s.indexes)-1]
			last.parts = append(last.parts, indexPart{column: row[1], sorted: row[2] == "1", descending: row[3] == "D"})
		}
		found[id] = s
	}
	return found, nil
}

// indexOver finds the index that keeps a table's rows in the order of a key.
func (s storage) indexOver(key []string, rowEnd string) (index, bool) {
	for _, candidate := range s.indexes {
		if last := len(candidate.parts) - 1; rowEnd != "" && strings.EqualFold(candidate.parts[last].column, rowEnd) {
			candidate.parts = candidate.parts[:last]
		}
		if slices.EqualFunc(candidate.parts, key, func(p indexPart, name string) bool { return p.sorted && strings.EqualFold(p.column, name) }) {
			return candidate, true
		}
	}
	return index{}, false
}
