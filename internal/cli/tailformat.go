package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/schemas"
)

var tailFormats = map[string]func(context.Context, connector.Capture, io.Writer) error{
	"json": func(ctx context.Context, c connector.Capture, out io.Writer) error {
		return c.WriteRecords(ctx, out, connector.ValueLines)
	},
	"record": func(ctx context.Context, c connector.Capture, out io.Writer) error {
		return c.WriteRecords(ctx, out, appendRecord)
	},
	"simple": func(ctx context.Context, c connector.Capture, out io.Writer) error {
		return c.Write(ctx, out, appendSimple)
	},
	"table": func(ctx context.Context, c connector.Capture, out io.Writer) error {
		return c.Each(ctx, (&tablePrinter{out: impatient{ctx, out}}).print)
	},
}

// impatient gives up a write when ctx ends. Each waits for its function, so a reader that has paused would keep tail from stopping.
type impatient struct {
	ctx context.Context
	out io.Writer
}

func (w impatient) Write(text []byte) (int, error) {
	written, own := make(chan error, 1), bytes.Clone(text)
	go func() {
		_, err := w.out.Write(own)
		written <- err
	}()
	select {
	case err := <-written:
		if err != nil {
			return 0, err
		}
		return len(text), nil
	case <-w.ctx.Done():
		return 0, w.ctx.Err()
	}
}

func appendSimple(dst []byte, e *envelope.Event) ([]byte, error) {
	dst = appendQuoted(append(dst, `{"database":`...), e.Database)
	dst = appendQuoted(append(dst, `,"table":`...), e.Table)
	dst = appendQuoted(append(dst, `,"operation":`...), e.Op.String())
	return append(e.Row().AppendJSON(append(dst, `,"data":`...)), "}\n"...), nil
}

func appendRecord(dst []byte, r *envelope.Record) ([]byte, error) {
	dst = appendQuoted(append(dst, `{"topic":`...), r.Topic)
	dst = appendPart(append(dst, `,"key":`...), r.Key)
	dst = append(appendPart(append(dst, `,"value":`...), r.Value), `,"headers":{`...)
	for i, header := range r.Headers {
		if i > 0 {
			dst = append(dst, ',')
		}
		if dst = append(appendQuoted(dst, header.Key), ':'); header.Value == nil {
			dst = append(dst, "null"...)
		} else {
			dst = appendQuoted(dst, string(header.Value))
		}
	}
	return append(dst, "}}\n"...), nil
}

// appendPart quotes a key or value that a converter has written as something other than JSON.
func appendPart(dst, part []byte) []byte {
	switch {
	case part == nil:
		return append(dst, "null"...)
	case json.Valid(part):
		return append(dst, part...)
	}
	return appendQuoted(dst, string(part))
}

func appendQuoted(dst []byte, text string) []byte {
	return schemas.AppendJSONText(dst, strings.ToValidUTF8(text, "\ufffd"))
}
