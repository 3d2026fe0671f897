package offsets

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Format numbers the layout of stored state. Every entry carries it.
const Format = 1

// An entry's value is {"format":1,"crc32c":"8 hex digits","value":...}, to the byte. The checksum covers the key and
// the inner value. Entries from before it was added have none, and a binwire of that time passes over it.
const (
	checkedStart   = `{"format":1,"crc32c":"`
	checkedMiddle  = `","value":`
	uncheckedStart = `{"format":1,"value":`
)

// Entry is one record of a compacted log. A nil Value erases the key.
type Entry struct {
	Key   string
	Value []byte
}

// NewEntry stores a value, which must be one that JSON can hold, under the current format.
func NewEntry(key string, value any) Entry {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("state entry %s: %v", key, err))
	}
	return Entry{key, fmt.Appendf(nil, "%s%s%s%s}", checkedStart, entryChecksum(key, text), checkedMiddle, text)}
}

func entryChecksum(key string, value []byte) string {
	table := crc32.MakeTable(crc32.Castagnoli)
	return fmt.Sprintf("%08x", crc32.Update(crc32.Checksum([]byte(key), table), table, value))
}

// Check refuses an entry that is cut, altered or of another format.
func (e Entry) Check() error {
	text, checked, err := e.unwrap()
	if err == nil && !checked && !json.Valid(text) {
		return e.damaged(errors.New("it is not whole JSON"))
	}
	return err
}

// Decode reads the entry's value, if it passes Check.
func (e Entry) Decode(value any) error { return e.decode(value, anyNames) }

// anyNames spares a decoder the search for repeated names, which encoding/json never writes.
var anyNames = jsontext.AllowDuplicateNames(true)

// decode does without encoding/json, which is several times slower over the definitions of thousands of tables.
func (e Entry) decode(value any, options jsonv2.Options) error {
	text, _, err := e.unwrap()
	if err != nil {
		return err
	}
	if err := jsonv2.Unmarshal(text, value, anyNames, options); err != nil {
		return e.damaged(err)
	}
	return nil
}

// unwrap gives the inner value, and says whether a checksum vouches for it.
func (e Entry) unwrap() (text []byte, checked bool, err error) {
	body, closed := bytes.CutSuffix(e.Value, []byte("}"))
	if text, is := bytes.CutPrefix(body, []byte(uncheckedStart)); is && closed {
		return text, false, nil
	}
	rest, is := bytes.CutPrefix(body, []byte(checkedStart))
	if sum, text, _ := bytes.Cut(rest, []byte(checkedMiddle)); is && closed && string(sum) == entryChecksum(e.Key, text) {
		return text, true, nil
	}
	var stored struct{ Format int }
	switch err := json.Unmarshal(e.Value, &stored); {
	case err != nil:
		return nil, false, e.damaged(err)
	case stored.Format > Format:
		return nil, false, fmt.Errorf("entry %q has format %d, and this binwire reads format %d: %w", e.Key, stored.Format, Format, ErrNewer)
	case stored.Format != Format:
		return nil, false, fmt.Errorf("entry %q was not written by binwire", e.Key)
	}
	return nil, false, e.damaged(errors.New("its checksum does not match"))
}

// ErrNewer is wrapped by the error for an entry that is sound, but of a later format.
var ErrNewer = errors.New("run the newer binwire that wrote it")

func (e Entry) damaged(cause error) error { return fmt.Errorf("entry %q is damaged: %w", e.Key, cause) }
