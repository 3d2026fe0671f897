package offsets

import (
	"bytes"
	"crypto/sha256"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/binwire/binwire/schemas"
)

// maxKnownColumns bounds the text that a columnReader keeps.
const maxKnownColumns = 4096

// columnReader decodes a column, or a table's list of them, only once, and shares the result. Columns are
// most of a state's text and memory, and they recur: from version to version, and from table to table.
type columnReader struct {
	lists   map[[sha256.Size]byte][]schemas.Column
	columns map[string]schemas.Column
	decoder jsontext.Decoder
	// list is where the columns gather, before their number is known.
	list []schemas.Column
}

// sharingColumns gives the options for decoding the versions of one state, one at a time.
func sharingColumns() json.Options {
	r := &columnReader{lists: map[[sha256.Size]byte][]schemas.Column{}, columns: map[string]schemas.Column{}}
	return json.WithUnmarshalers(json.UnmarshalFunc(r.readList))
}

func (r *columnReader) readList(text []byte, list *[]schemas.Column) error {
	if jsontext.Value(text).Kind() != '[' {
		return errors.New("a table's columns are no list")
	}
	digest := sha256.Sum256(text)
	if *list = r.lists[digest]; *list != nil {
		return nil
	}
	r.decoder.Reset(bytes.NewBuffer(text), anyNames)
	_, err := r.decoder.ReadToken()
	for r.list = r.list[:0]; err == nil && r.decoder.PeekKind() != ']'; {
		err = r.readColumn()
	}
	*list = append(make([]schemas.Column, 0, len(r.list)), r.list...)
	r.lists[digest] = *list
	return err
}

func (r *columnReader) readColumn() error {
	text, err := r.decoder.ReadValue()
	if err != nil {
		return err
	}
	if known, found := r.columns[string(text)]; found {
		r.list = append(r.list, known)
		return nil
	}
	if len(r.columns) == maxKnownColumns {
		clear(r.columns)
	}
	r.list = append(r.list, schemas.Column{})
	column := &r.list[len(r.list)-1]
	err = json.Unmarshal(text, column, anyNames)
	r.columns[string(text)] = *column
	return err
}
