package envelope

import (
	"errors"
	"fmt"
	"slices"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/shape"
	"github.com/binwire/binwire/schemas"
)

// outputs gives the output for each row of one kind of record, or nil for a row that a transform drops.
type outputs = shape.Plan[*output]

// An output is the compiled form of a record as the transforms have left it.
type output struct {
	topic                string
	partition, timestamp *shape.Shape
	// key and value are nil for null.
	key, value *program
	// headers has the values that are constant, and varying gives the others.
	headers []Header
	varying []varyingHeader
}

type varyingHeader struct {
	index   int
	shape   *shape.Shape
	program *program
}

// newOutputs takes a function that shapes the record as Debezium hands it to the transforms.
func (f *Format) newOutputs(shapeRecord func(*shape.Record)) *outputs {
	return shape.NewPlan(&f.branches, func(r *shape.Record) (*output, int, error) {
		shapeRecord(r)
		return f.finishOutput(r)
	})
}

// finishOutput transforms and compiles a record, and tells the size of the result.
func (f *Format) finishOutput(r *shape.Record) (*output, int, error) {
	if err := f.transform(r); err != nil || r.Dropped {
		return nil, 0, err
	}
	o, err := f.compileOutput(r)
	if err != nil {
		return nil, 0, err
	}
	return o, o.size(), nil
}

// size is about the bytes that o holds.
func (o *output) size() int {
	const headerBytes = 64
	size := len(o.topic) + o.key.size() + o.value.size()
	for _, header := range o.headers {
		size += headerBytes + len(header.Value)
	}
	for _, header := range o.varying {
		size += header.program.size()
	}
	return size
}

// transform applies the chain, and refuses a result that no converter or broker would take.
func (f *Format) transform(r *shape.Record) error {
	if err := f.chain.Apply(r); err != nil || r.Dropped || len(f.chain) == 0 {
		return err
	}
	if lacksValue(r.Key) || lacksValue(r.Value) {
		return errNullResult
	}
	// Even a topic that is unchanged: nothing has checked that of a table which a router might have moved.
	return f.settings.CheckRouted(r.Topic)
}

// lacksValue reports whether a constant null stands where the schema allows none.
func lacksValue(s *shape.Shape) bool {
	return s != nil && !s.Schemaless && (s.AlwaysNull() && !s.Schema.Optional || slices.ContainsFunc(s.Parts, lacksValue))
}

func (f *Format) compileOutput(r *shape.Record) (_ *output, err error) {
	o := &output{topic: r.Topic, partition: r.Partition, timestamp: r.Timestamp, headers: make([]Header, len(r.Headers))}
	if r.Key != nil {
		if o.key, err = f.compilePart(r.Topic, true, r.Key); err != nil {
			return nil, err
		}
	}
	if f.settings.Value.Encoding == config.CloudEventsEncoding {
		if err := toCloudEvent(r, &f.settings.Value); err != nil {
			return nil, err
		}
	}
	if r.Value != nil {
		if o.value, err = f.compilePart(r.Topic, false, r.Value); err != nil {
			return nil, err
		}
	}
	for i, header := range r.Headers {
		if o.headers[i].Key = header.Name; header.Shape.AlwaysNull() {
			continue
		}
		p, err := f.compileHeader(header.Shape)
		if err != nil {
			return nil, fmt.Errorf("header %s: %w", header.Name, err)
		}
		if len(p.steps) > 0 {
			o.varying = append(o.varying, varyingHeader{i, header.Shape, p})
		} else {
			o.headers[i].Value = []byte(p.head.Value() + p.tail)
		}
	}
	for _, p := range []*program{o.key, o.value} {
		if p != nil {
			o.headers = append(o.headers, p.headers...)
		}
	}
	return o, nil
}

// add adds the record of one kind that the change in hand gives, unless a transform drops it.
func (e *Encoder) add(role Role, kind *outputs) {
	o, err := kind.Run(&e.row)
	if e.refuse(err); o == nil || e.failure != nil {
		return
	}
	e.records = append(e.records, Record{})
	r := &e.records[len(e.records)-1]
	r.Topic, r.Role, r.Headers = o.topic, role, e.renderHeaders(o)
	if o.key != nil {
		r.Key = e.render(o.key)
	}
	if o.value != nil {
		r.Value = e.render(o.value)
	}
	if o.partition != nil {
		partition, set := e.place(o.partition)
		r.Partition, r.HasPartition = int32(partition), set
	}
	if o.timestamp != nil {
		r.Timestamp, r.HasTimestamp = e.place(o.timestamp)
	}
}

var errNegativePlace = errors.New("the transforms give it a negative partition, or a timestamp before 1970, which Kafka does not take; " +
	"take it from another column")

// place reads a record's partition or timestamp.
func (e *Encoder) place(s *shape.Shape) (_ int64, set bool) {
	value := e.row.Value(s)
	if value.Kind == schemas.KindNull {
		return 0, false
	}
	if int64(value.Bits) < 0 {
		e.refuse(errNegativePlace)
	}
	return int64(value.Bits), true
}

// refuse notes the first reason, if err is one, why the change cannot be published.
func (e *Encoder) refuse(err error) {
	if err != nil && e.failure == nil {
		e.failure = fmt.Errorf("cannot publish %s: %w", e.format.Describe(e.change), err)
	}
}

func (e *Encoder) renderHeaders(o *output) []Header {
	start := len(e.headers)
	e.headers = append(append(e.headers, o.headers...), Header{})
	headers := e.headers[start : len(e.headers)-1 : len(e.headers)]
	for _, h := range o.varying {
		if e.row.Value(h.shape).Kind != schemas.KindNull {
			headers[h.index].Value = e.render(h.program)
		}
	}
	return headers
}
