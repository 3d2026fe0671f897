package kafkasink

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/kafka"
)

// idHeader names a record that was made from the binlog, the same in every replay:
//
//	transaction|commit time in microseconds|db.table|row's number in that table|role
//
// A transaction's BEGIN and END name no table.
const idHeader = "__binwire.id"

// idWriter keeps the text that a run of records shares.
type idWriter struct {
	id []byte
	// shared is the length of the part before the table, which transaction and micros gave.
	shared, transaction int
	micros              int64
	// stem is the length of the part before the role, or 0 for a change whose records have no id.
	stem int
}

// idMargin is more than what a role and a header's framing add to the stem of an id.
const idMargin = 48

// turnTo writes what a change's ids share.
func (w *idWriter) turnTo(change *envelope.Change) {
	source := change.Source
	if w.stem = 0; len(source.Transaction) == 0 || change.Op == envelope.OpHeartbeat {
		return
	}
	if source.Micros != w.micros || string(source.Transaction) != string(w.id[:w.transaction]) {
		w.id = append(append(w.id[:0], source.Transaction...), '|')
		w.id = append(strconv.AppendInt(w.id, source.Micros, 10), '|')
		w.shared, w.transaction, w.micros = len(w.id), len(source.Transaction), source.Micros
	}
	id := w.id[:w.shared]
	if change.Op == envelope.OpSchema {
		id = append(append(append(id, change.Schema.Database...), '.'), change.Schema.Table...)
	} else if change.Table != nil {
		id = append(append(append(id, change.Table.ID.Database...), '.'), change.Table.ID.Name...)
	}
	id = strconv.AppendInt(append(id, '|'), change.Ordinal, 10)
	w.id = append(id, '|')
	w.stem = len(w.id)
}

// headers returns a record's headers with its id. They are valid until the next call.
func (w *idWriter) headers(record *envelope.Record) []kafka.Header {
	if w.stem == 0 {
		return record.Headers
	}
	w.id = append(w.id[:w.stem], record.Role...)
	return append(record.Headers, kafka.Header{Key: idHeader, Value: w.id})
}

// recordID is nil for a record that has none. Ours is the last header, whatever a transform has added.
func recordID(record *kafka.Record) []byte {
	for _, header := range slices.Backward(record.Headers) {
		if header.Key == idHeader {
			return header.Value
		}
	}
	return nil
}

// Provenance gives the transaction and the db.table in a record's id, or nothing if it has none. Both are borrowed from the record.
func Provenance(record *kafka.Record) (transaction, table []byte) {
	bar := []byte{'|'}
	transaction, rest, _ := bytes.Cut(recordID(record), bar)
	_, table, _ = bytes.Cut(rest, bar)
	for range 2 { // the role and the row, from the end, since a name may hold a bar
		table = table[:max(bytes.LastIndexByte(table, '|'), 0)]
	}
	return transaction, table
}

func transactionOf(id string) string {
	transaction, _, _ := strings.Cut(id, "|")
	return transaction
}

// changeOf is an id without its role.
func changeOf(id string) string { return id[:strings.LastIndexByte(id, '|')+1] }
