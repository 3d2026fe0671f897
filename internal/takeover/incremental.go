package takeover

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/binwire/binwire/schemas"
)

// Unfinished is the snapshot by signal that an offset of Debezium's was in the middle of.
type Unfinished struct {
	// Blocking says that it was a blocking one, of which the offset tells no more.
	Blocking bool
	// Signal is the id of the signal that asked for it, if that is known.
	Signal   string
	Readings []Reading
}

// Reading is a table that an incremental snapshot has yet to finish.
type Reading struct {
	// Table is db.table.
	Table        string `json:"incremental_snapshot_collections_id"`
	Condition    string `json:"incremental_snapshot_collections_additional_condition"`
	SurrogateKey string `json:"incremental_snapshot_collections_surrogate_key"`

	// sent and last are the key up to which it has been published, and the one at which it ends.
	sent, last []any
}

// ParseUnfinished reads the fields about snapshots by signal from Debezium's offset record.
func ParseUnfinished(record []byte) (Unfinished, error) {
	var offset struct {
		Snapshot any
		Tables   string `json:"incremental_snapshot_collections"`
		Signal   string `json:"incremental_snapshot_correlation_id"`
		Sent     string `json:"incremental_snapshot_primary_key"`
		Last     string `json:"incremental_snapshot_maximum_key"`
	}
	err := json.Unmarshal(record, &offset)
	unfinished := Unfinished{Blocking: offset.Snapshot == "BLOCKING", Signal: offset.Signal}
	if err == nil && strings.HasPrefix(offset.Tables, "[") {
		err = json.Unmarshal([]byte(offset.Tables), &unfinished.Readings)
	} else if offset.Tables != "" { // before 2.0
		for table := range strings.SplitSeq(offset.Tables, ",") {
			unfinished.Readings = append(unfinished.Readings, Reading{Table: table})
		}
	}
	if err != nil {
		return Unfinished{}, fmt.Errorf(`the offset's "incremental_snapshot" fields are malformed; stop the connector and set its offset without them: %w`, err)
	}
	if len(unfinished.Readings) > 0 {
		unfinished.Readings[0].sent, unfinished.Readings[0].last = decodeKey(offset.Sent), decodeKey(offset.Last)
	}
	return unfinished, nil
}

// decodeKey returns nil for a key that is absent or cannot be read. Its table is then read from the start.
func decodeKey(digits string) []any {
	stream, err := hex.DecodeString(digits)
	if err != nil {
		return nil
	}
	value, _ := decodeJava(stream)
	key, _ := value.([]any)
	return key
}

// Where gives the condition for the rows that are left, in a table that was being read in the order of key.
func (r Reading) Where(table *schemas.Table, key []string) string {
	var conditions []string
	if condition := strings.Trim(r.Condition, "; \t\r\n"); condition != "" {
		conditions = append(conditions, "(\n"+condition+"\n)")
	}
	if sent, known := keyLiterals(table, key, r.sent); known {
		conditions = append(conditions, "("+quoteNames(key)+") > ("+sent+")")
		if last, known := keyLiterals(table, key, r.last); known {
			conditions = append(conditions, "("+quoteNames(key)+") <= ("+last+")")
		}
	}
	return strings.Join(conditions, " AND ")
}

var (
	javaIntegers = []string{"java.lang.Byte", "java.lang.Short", "java.lang.Integer", "java.lang.Long"}
	integerTypes = []schemas.Type{schemas.TinyInt, schemas.SmallInt, schemas.MediumInt, schemas.Int, schemas.BigInt}
)

// keyLiterals knows integers, text and bytes. Other values depend on the driver and its time zone.
func keyLiterals(table *schemas.Table, key []string, values []any) (list string, known bool) {
	if len(key) == 0 || len(values) != len(key) {
		return "", false
	}
	literals := make([]string, len(key))
	for i, name := range key {
		at := slices.IndexFunc(table.Columns, func(c schemas.Column) bool { return c.Name == name && !c.Nullable })
		if at < 0 {
			return "", false
		}
		literals[i] = keyLiteral(table.Columns[at].Type, values[i])
	}
	return strings.Join(literals, ", "), !slices.Contains(literals, "")
}

func keyLiteral(stored schemas.Type, value any) string {
	switch value := value.(type) {
	case *javaObject:
		if len(value.fields) == 1 && slices.Contains(javaIntegers, value.class) && slices.Contains(integerTypes, stored) {
			if number, is := value.fields[0].(int64); is {
				return strconv.FormatInt(number, 10)
			}
		}
	case string:
		if utf8.ValidString(value) && (stored == schemas.Char || stored == schemas.VarChar) {
			return fmt.Sprintf("_utf8mb4 X'%x'", value)
		}
	case []byte:
		if stored == schemas.Binary || stored == schemas.VarBinary {
			return fmt.Sprintf("X'%x'", value)
		}
	}
	return ""
}
