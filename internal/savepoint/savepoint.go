// Package savepoint is the file that holds a connector's whole state, to be restored in any cluster. It does no I/O of its own.
//
// The file is one JSON object: the format's number, the content, and the SHA-256 of the content's text. The content is
// base64 of gzip of JSON, which has the entries of a state topic. So the file passes through any tool for text or JSON,
// and thousands of tables fit into one REST call.
//
// The package keeps no state. A [Savepoint] has no lock, and [New] changes the state that it is given.
package savepoint

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/binwire/binwire/offsets"
)

const (
	// Format numbers the layout of the file.
	Format = 1
	// MaxBytes bounds a file, and maxContentBytes what it inflates to. 10,000 tables of 20 columns take under a fifth of either.
	MaxBytes        = 16 << 20
	maxContentBytes = 512 << 20

	formatKey = "binwire_savepoint"
)

// ErrTooLarge is the error for a savepoint beyond the limits.
var ErrTooLarge = fmt.Errorf("it is over the limit for a savepoint, which is %d MiB, or %d MiB inflated", MaxBytes>>20, maxContentBytes>>20)

var errForeign = errors.New("it is not a savepoint; give a file that binwire savepoint save has written")

func damaged(cause any) error {
	return fmt.Errorf("it has been cut or altered (%v); use a whole copy, or another savepoint", cause)
}

// Origin says where a savepoint came from. It is for people, and restricts nothing.
type Origin struct {
	Connector   string    `json:"connector"`
	TopicPrefix string    `json:"topic_prefix"`
	SavedAt     time.Time `json:"saved_at"`
	// Binwire is the version of the worker.
	Binwire string `json:"binwire"`
}

// Savepoint is a connector's state at one checkpoint.
type Savepoint struct {
	Origin
	// State has a checkpoint, and what that names.
	State *offsets.State
}

type file struct {
	Format   int    `json:"binwire_savepoint"`
	Checksum string `json:"sha256"`
	Content  string `json:"content"`
}

type content struct {
	Origin
	Entries map[string]json.RawMessage `json:"entries"`
}

func checksum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// Encode gives the file's bytes.
func (s Savepoint) Encode() ([]byte, error) {
	stored, size := content{s.Origin, map[string]json.RawMessage{}}, 0
	before, checkpoint, after := s.State.Whole().Entries()
	for _, entry := range append(append(before, checkpoint), after...) {
		stored.Entries[entry.Key] = entry.Value
		size += len(entry.Key) + len(entry.Value) + len(`"":,`)
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	if err := cmp.Or(json.NewEncoder(zipper).Encode(stored), zipper.Close()); err != nil {
		return nil, err
	}
	encoded := base64.StdEncoding.EncodeToString(packed.Bytes())
	text, err := json.Marshal(file{Format, checksum(encoded), encoded})
	const originRoom = 1 << 20
	if len(text) >= MaxBytes || size+originRoom > maxContentBytes {
		return nil, ErrTooLarge
	}
	return append(text, '\n'), err
}

// Read takes in a file, and refuses one that is not whole. It also returns the file's text, as UTF-8.
func Read(r io.Reader) (Savepoint, []byte, error) {
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(r, 2*MaxBytes+4), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return Savepoint{}, nil, err
	}
	encoded, err := unwrap(text)
	if err != nil {
		return Savepoint{}, nil, err
	}
	s, err := unpack(encoded)
	return s, text, err
}

// unwrap looks at the format's number first, since a newer one may have another checksum.
func unwrap(text []byte) (encoded string, err error) {
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return "", damaged("it is empty")
	case !bytes.Contains(text, []byte(formatKey)):
		return "", errForeign
	case len(text) > MaxBytes:
		return "", ErrTooLarge
	}
	var fields map[string]json.RawMessage
	var f file
	if err := json.Unmarshal(text, &fields); err != nil {
		return "", damaged(err)
	}
	switch err := json.Unmarshal(fields[formatKey], &f.Format); {
	case err != nil || f.Format < 1:
		return "", errForeign
	case f.Format > Format:
		return "", fmt.Errorf("it has format %d, and this binwire reads format %d; use the newer binwire that wrote it", f.Format, Format)
	}
	if cmp.Or(json.Unmarshal(fields["sha256"], &f.Checksum), json.Unmarshal(fields["content"], &f.Content)) != nil || f.Checksum != checksum(f.Content) {
		return "", damaged("its checksum does not match")
	}
	return f.Content, nil
}

func unpack(encoded string) (Savepoint, error) {
	inflate := func() (io.Reader, error) {
		return gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	}
	// Measuring first keeps a small file from taking much memory in vain, and a large one from taking it twice.
	inflated, err := inflate()
	if err != nil {
		return Savepoint{}, damaged(err)
	}
	size, err := io.Copy(io.Discard, io.LimitReader(inflated, maxContentBytes+1))
	if size > maxContentBytes {
		return Savepoint{}, ErrTooLarge
	} else if err != nil {
		return Savepoint{}, damaged(err)
	}
	text := make([]byte, size)
	if inflated, err = inflate(); err == nil {
		_, err = io.ReadFull(inflated, text)
	}
	var stored content
	if err = cmp.Or(err, json.Unmarshal(text, &stored)); err != nil {
		return Savepoint{}, damaged(err)
	}
	state, err := readState(stored.Entries)
	return Savepoint{stored.Origin, state}, err
}

func readState(entries map[string]json.RawMessage) (*offsets.State, error) {
	log := make(map[string][]byte, len(entries))
	for key, value := range entries {
		log[key] = value
	}
	state, err := offsets.TakeState(log)
	if err == nil && state.Checkpoint == nil {
		err = damaged("it has no position")
	}
	return state, err
}
