package transform

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

// timezoneConverter writes a TIMESTAMP with a zone's offset, and reads a DATETIME as that zone's time.
type timezoneConverter struct{ *config.TimezoneConverter }

func (t timezoneConverter) Apply(r *shape.Record) error {
	if !holdsChange(r) {
		return nil
	}
	including := len(t.Include) > 0
	listed, matched := matchingFields(slices.Concat(t.Include, t.Exclude), r.Topic, textOf(r, r.Value.Field("source").Field("table")))
	if len(listed) == 0 && matched != including {
		return nil
	}
	for _, name := range []string{"before", "after", "source"} {
		names, s := fieldsIn(name, listed), r.Value.Field(name)
		if s.AlwaysNull() || name == "source" && len(names) == 0 {
			continue
		}
		fields := s.Fields()
		for i, f := range fields {
			convert := t.converterOf(f, name == "source")
			if convert != nil && (len(listed) == 0 || slices.Contains(names, f.Name) == including) {
				fields[i].Shape = converted(r, shape.Named(f.Name, f.Shape.OrDefault(t.Nulls)), f.Shape.Schema, convert)
			}
		}
		r.Value = withField(r.Value, name, s.WithFields(fields...))
	}
	return nil
}

// matchingFields returns the fields of the most specific rules that name the topic or the table.
func matchingFields(rules []config.TimezoneRule, topic, table string) (fields []string, matched bool) {
	for _, wanted := range [][2]string{{"topic", topic}, {"source", table}, {"", topic}, {"", table}} {
		for _, rule := range rules {
			if wanted != [2]string{rule.Scope, rule.Name} {
				continue
			}
			if matched = true; rule.Field != "" {
				fields = append(fields, rule.Field)
			}
		}
		if matched {
			break
		}
	}
	return fields, matched
}

// fieldsIn picks the fields of one of the envelope's structs. A bare name is in both images.
func fieldsIn(part string, fields []string) (names []string) {
	for _, field := range fields {
		prefix, name, dotted := strings.Cut(field, ".")
		if !dotted || prefix != "before" && prefix != "after" && prefix != "source" {
			prefix, name = "", field
		}
		if prefix == part || prefix == "" && part != "source" {
			names = append(names, name)
		}
	}
	return names
}

// converterOf returns nil for a field that holds no point in time.
func (t timezoneConverter) converterOf(f shape.Field, inSource bool) converter {
	if perSecond := map[string]int64{"ts_ms": 1e3, "ts_us": 1e6, "ts_ns": 1e9}[f.Name]; inSource && perSecond > 0 {
		return func(_ *shape.Row, v schemas.Value) (schemas.Value, error) {
			return schemas.IntValue(int64(v.Bits) + t.offsetAt(wholeSeconds(v, perSecond))*perSecond), nil
		}
	}
	if f.Shape.Schema.Name == schemas.DebeziumZonedTimestamp {
		return t.convertText
	}
	perSecond := ticksPerSecond(f.Shape.Schema)
	if perSecond == 0 {
		return nil
	}
	return func(_ *shape.Row, v schemas.Value) (schemas.Value, error) {
		return schemas.IntValue(int64(v.Bits) - t.offsetOfLocal(wholeSeconds(v, perSecond))*perSecond), nil
	}
}

func wholeSeconds(v schemas.Value, perSecond int64) int64 {
	n := int64(v.Bits)
	return (n - (n%perSecond+perSecond)%perSecond) / perSecond
}

var errNoISOTime = errors.New("its text is no ISO 8601 time; move this transform ahead of the one that changed it")

// convertText keeps the instant. Like Debezium, it takes the offset that the zone has at the text's own time of day.
func (t timezoneConverter) convertText(row *shape.Row, v schemas.Value) (schemas.Value, error) {
	instant, err := time.ParseInLocation(time.RFC3339Nano, borrowed(v.Bytes), time.UTC)
	if err != nil {
		return v, errNoISOTime
	}
	_, written := instant.Zone()
	offset := t.offsetOfLocal(instant.Unix() + int64(written))
	text := instant.UTC().Add(time.Duration(offset)*time.Second).AppendFormat(row.Buffer(), "2006-01-02T15:04:05.999999999")
	return row.Keep(schemas.KindText, appendOffset(text, offset)), nil
}

func appendOffset(dst []byte, seconds int64) []byte {
	if seconds == 0 {
		return append(dst, 'Z')
	}
	sign, layout := byte('+'), "15:04"
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	if seconds%60 != 0 {
		layout = time.TimeOnly
	}
	return time.Unix(seconds, 0).UTC().AppendFormat(append(dst, sign), layout)
}

func (t timezoneConverter) offsetAt(seconds int64) int64 {
	_, offset := time.Unix(seconds, 0).In(t.Zone).Zone()
	return int64(offset)
}

// offsetOfLocal gives a time on the zone's clocks that is skipped or repeated the offset from before the change, as Java does.
func (t timezoneConverter) offsetOfLocal(seconds int64) int64 {
	const day = millisPerDay / 1000
	earlier, later := t.offsetAt(seconds-day), t.offsetAt(seconds+day)
	if earlier == later {
		return earlier
	}
	return t.offsetAt(seconds - max(earlier, later))
}
