package doctor

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/mysql"
	"github.com/binwire/binwire/internal/snapshot"
	"github.com/binwire/binwire/schemas"
)

const (
	// maxShownBytes bounds a key, a value or a header in a reply.
	maxShownBytes = 256 << 10
	// maxTried bounds the search for a table that has a row.
	maxTried = 50
)

// Sample is the records that one row of a table would give.
type Sample struct {
	Database string `json:"database"`
	Table    string `json:"table"`
	// Empty says that the table has no row, and Dropped that a transform drops the one that was read.
	Empty   bool           `json:"empty"`
	Dropped bool           `json:"dropped"`
	Records []SampleRecord `json:"records"`
}

// SampleRecord is one of Kafka's records. A part that it lacks is nil.
type SampleRecord struct {
	Topic   string         `json:"topic"`
	Key     *Part          `json:"key"`
	Value   *Part          `json:"value"`
	Headers []SampleHeader `json:"headers"`
}

// SampleHeader is one of a record's headers.
type SampleHeader struct {
	Name  string `json:"name"`
	Value *Part  `json:"value"`
}

// Part is a key, a value or a header's value.
type Part struct {
	// Format is json, text or base64 for the very bytes, or avro for the same data as JSON.
	Format string `json:"format"`
	Text   string `json:"text"`
	// Schema is set for avro.
	Schema string `json:"schema,omitempty"`
	// Cut says that Text is only the beginning.
	Cut bool `json:"cut,omitempty"`
}

// Preview encodes one real row of a captured table, as a snapshot would. For the zero id it takes the first table that has a row.
func Preview(ctx context.Context, patient Patient, id schemas.TableID) (sample *Sample, err error) {
	patient.Properties = withoutInsertedSecrets(patient.Properties)
	d := patient.draft()
	// Without the property that is refused, a column might be shown that it was to hide.
	if problems := d.withoutStandIns(d.Problems); len(problems) > 0 || d.reduced {
		return nil, d.Problems
	}
	err = d.visit(ctx, func(v *visit) (err error) {
		sample, err = v.preview(ctx, id)
		return err
	})
	return sample, err
}

// insertedText finds the properties whose values a transform copies into each record.
var insertedText = regexp.MustCompile(`^transforms\..*\.(static\.value|value\.literal)$`)

// withoutInsertedSecrets has a transform insert the mask in place of a text that no other reply would show.
func withoutInsertedSecrets(properties map[string]string) map[string]string {
	properties = maps.Clone(properties)
	for key, shown := range config.Masked(properties) {
		if insertedText.MatchString(key) && (shown == config.Mask || config.HasReference(shown)) {
			properties[key] = config.Mask
		}
	}
	return properties
}

func (v *visit) preview(ctx context.Context, id schemas.TableID) (*Sample, error) {
	if id != (schemas.TableID{}) {
		return v.sample(ctx, id)
	}
	var first *Sample
	tried := 0
	for _, id := range v.tables {
		if !v.Captures(id) || v.settings.Filter.Signals(id.Database, id.Name) {
			continue
		}
		sample, err := v.sample(ctx, id)
		switch {
		case err != nil && !v.Captures(id): // only its definition has shown that
		case err != nil || !sample.Empty:
			return sample, err
		case first == nil:
			first = sample
		}
		if tried++; tried == maxTried {
			break
		}
	}
	if first == nil {
		return nil, failure{ErrTable, "no table passes the filters; check them, and that the user has SELECT on the tables"}
	}
	return first, nil
}

func (v *visit) sample(ctx context.Context, id schemas.TableID) (*Sample, error) {
	if v.Table(id) == nil {
		return nil, failure{ErrTable, fmt.Sprintf("the account sees no table %.200s; check its name, and GRANT SELECT on it", id)}
	}
	if err := v.Read([]schemas.TableID{id}); err != nil {
		return nil, err
	}
	table := v.Table(id)
	switch {
	case !v.Captures(table.ID):
		return nil, failure{ErrTable, fmt.Sprintf("table %s does not pass the filters; add it to them", id)}
	case table.Unknown != "":
		return nil, failure{ErrTable, fmt.Sprintf("the definition of %s cannot be read: %s", id, table.Unknown)}
	}
	sample := &Sample{Database: table.ID.Database, Table: table.ID.Name, Records: []SampleRecord{}}
	change, err := v.Sample(ctx, v.reader, table)
	if sample.Empty = errors.Is(err, snapshot.ErrNoRow); sample.Empty {
		return sample, nil
	}
	if err == nil {
		sample.Records, err = encode(v.settings, change)
	}
	if err != nil && !mysql.IsLost(err) && ctx.Err() == nil {
		err = failure{ErrTable, err.Error()}
	}
	sample.Dropped = len(sample.Records) == 0
	return sample, err
}

func newFormat(format config.Format, filter *config.Filter) *envelope.Format {
	return envelope.NewFormat(format, filter.Column, slog.New(slog.DiscardHandler))
}

// encodeOffline asks no registry. It gives each Avro schema that the format lacks a made-up id, and returns those too.
func encodeOffline(format *envelope.Format, change *envelope.Change) (_ []envelope.Record, avro []*envelope.UnknownSchema, _ error) {
	for {
		records, err := format.NewEncoder().Records(change)
		schema, unknown := errors.AsType[*envelope.UnknownSchema](err)
		if !unknown || format.Knows(schema) {
			return records, avro, err
		}
		format.Identify(schema, 1)
		avro = append(avro, schema)
	}
}

// encode writes Avro to show that it can be written, and then the same again as JSON.
func encode(settings *config.Connector, change *envelope.Change) ([]SampleRecord, error) {
	records, avro, err := encodeOffline(newFormat(settings.Format, settings.Filter), change)
	readable := settings.Format
	var keySchema, valueSchema string
	for _, schema := range avro {
		if schema.IsKey {
			keySchema, readable.Key = schema.Avro.Text, config.Converter{Nulls: readable.Key.Nulls, NumericDecimals: true}
		} else {
			valueSchema, readable.Value = schema.Avro.Text, config.Converter{Nulls: readable.Value.Nulls, NumericDecimals: true}
		}
	}
	if err == nil && len(avro) > 0 {
		records, _, err = encodeOffline(newFormat(readable, settings.Filter), change)
	}
	return mapped(records, func(r envelope.Record) SampleRecord {
		headers := mapped(r.Headers, func(h envelope.Header) SampleHeader { return SampleHeader{h.Key, partOf(h.Value, "")} })
		return SampleRecord{r.Topic, partOf(r.Key, keySchema), partOf(r.Value, valueSchema), headers}
	}), err
}

func partOf(data []byte, avroSchema string) *Part {
	if data == nil {
		return nil
	}
	shown := data[:min(len(data), maxShownBytes)]
	part := &Part{Format: "text", Text: strings.ToValidUTF8(string(shown), ""), Schema: avroSchema, Cut: len(shown) < len(data)}
	structured := len(data) > 0 && slices.Contains([]byte(`{["`), data[0]) && json.Valid(data)
	switch {
	case part.Cut && utf8.Valid(data):
	case avroSchema != "":
		part.Format = "avro"
	case structured && !part.Cut:
		part.Format = "json"
	case !utf8.Valid(data) || strings.ContainsFunc(part.Text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }):
		part.Format, part.Text = "base64", base64.StdEncoding.EncodeToString(shown)
	}
	return part
}
