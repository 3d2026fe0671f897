package envelope

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// UnknownSchema is why a change cannot be encoded yet: the format lacks the id of an Avro schema.
// Get that from the registry, pass it to [Format.Identify], and encode the change again.
type UnknownSchema struct {
	Topic string
	IsKey bool
	Avro  schemas.Avro
}

func (s *UnknownSchema) Error() string {
	return fmt.Sprintf("an Avro schema of topic %s has no id from a schema registry", s.Topic)
}

// A schemaKey stands for a topic and a schema, so that the texts of thousands of tables need not be kept.
type schemaKey [sha256.Size]byte

func (s *UnknownSchema) key() schemaKey {
	return sha256.Sum256(fmt.Appendf(nil, "%q %s", s.Topic, s.Avro.Text))
}

// maxValueIDs is far more than the tables of a server, and takes about 5 MB.
const maxValueIDs = 100_000

// schemaIDs holds the ids that a format has been given.
type schemaIDs struct {
	mu sync.RWMutex
	// values starts afresh when it is full, since each payload of an outbox can bring a schema of its own.
	// keys never does: asked again, a registry may give a later version's id, which would move keys to other partitions.
	keys, values map[schemaKey]int64
}

func newSchemaIDs() *schemaIDs {
	return &schemaIDs{keys: map[schemaKey]int64{}, values: map[schemaKey]int64{}}
}

func (ids *schemaIDs) get(s *UnknownSchema) (id int64, known bool) {
	key, kept := s.key(), ids.values
	if s.IsKey {
		kept = ids.keys
	}
	ids.mu.RLock()
	defer ids.mu.RUnlock()
	id, known = kept[key]
	return id, known
}

func (ids *schemaIDs) put(s *UnknownSchema, id int64) {
	key := s.key()
	ids.mu.Lock()
	defer ids.mu.Unlock()
	if s.IsKey {
		ids.keys[key] = id
		return
	}
	if len(ids.values) >= maxValueIDs {
		clear(ids.values)
	}
	ids.values[key] = id
}

// Identify gives a schema its id. After very many other schemas of values, that of a value may be asked for again.
func (f *Format) Identify(s *UnknownSchema, id int64) { f.ids.put(s, id) }

// Knows reports whether the format has a schema's id.
func (f *Format) Knows(s *UnknownSchema) bool {
	_, known := f.ids.get(s)
	return known
}

// carryID returns what tells a reader a schema's id: a frame before the data, or headers.
func carryID(id int64, isKey bool, options *config.Avro) (frame []byte, headers []Header) {
	const magic = 0
	long := binary.BigEndian.AppendUint64(nil, uint64(id))
	switch {
	case options.IDInHeaders:
		prefix, kind := "apicurio.value.", "globalId"
		if isKey {
			prefix = "apicurio.key."
		}
		if options.Registry.ContentIDs {
			kind = "contentId"
		}
		return nil, []Header{{Key: prefix + kind, Value: long}, {Key: prefix + "encoding", Value: []byte("BINARY")}}
	case options.ShortID:
		return append([]byte{magic}, long[4:]...), nil
	}
	return append([]byte{magic}, long...), nil
}
