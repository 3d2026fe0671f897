package worker

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/binwire/binwire/envelope"
)

const (
	// recentLines bounds a RecentLog, and recentText the characters of each value in it.
	recentLines, recentText = 200, 2000
	// wantedRowKey is the attribute in which errors.log.include.messages asks for a row's values.
	wantedRowKey = "row"
)

// LogLine is one record of the log.
type LogLine struct {
	Time       time.Time      `json:"time"`
	Level      string         `json:"level"`
	Message    string         `json:"message"`
	Attributes []LogAttribute `json:"attributes"`
}

// LogAttribute is one of a LogLine's details.
type LogAttribute struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// RecentLog holds one connector's last lines. It is safe for concurrent use.
type RecentLog struct {
	mu    sync.Mutex
	lines []LogLine
}

// Lines returns them, the oldest first.
func (l *RecentLog) Lines() []LogLine {
	l.mu.Lock()
	defer l.mu.Unlock()
	return append([]LogLine{}, l.lines...)
}

func (l *RecentLog) add(record slog.Record, earlier []slog.Attr) {
	cut := func(text string) string { return fmt.Sprintf("%.*s", recentText, text) }
	line := LogLine{Time: record.Time.UTC(), Level: record.Level.String(), Message: cut(record.Message), Attributes: []LogAttribute{}}
	for _, attribute := range slices.AppendSeq(slices.Clip(earlier), record.Attrs) {
		line.Attributes = append(line.Attributes, LogAttribute{attribute.Key, cut(attribute.Value.Resolve().String())})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.lines) == recentLines {
		l.lines = slices.Delete(l.lines, 0, 1)
	}
	l.lines = append(l.lines, line)
}

// connectorLog is the handler of one connector's log. It leaves out the keys and values by which
// errors name a row, since a log is read by more people than a status, and keeps the last lines.
type connectorLog struct {
	slog.Handler
	recent     *RecentLog
	attributes []slog.Attr
}

func (h connectorLog) Handle(ctx context.Context, record slog.Record) error {
	clean := slog.NewRecord(record.Time, record.Level, envelope.WithoutValues(record.Message), record.PC)
	for attribute := range record.Attrs {
		text := attribute.Value.Resolve().String()
		if without := envelope.WithoutValues(text); without != text && attribute.Key != wantedRowKey {
			attribute = slog.String(attribute.Key, without)
		}
		clean.AddAttrs(attribute)
	}
	h.recent.add(clean, h.attributes)
	return h.Handler.Handle(ctx, clean)
}

func (h connectorLog) WithAttrs(attributes []slog.Attr) slog.Handler {
	return connectorLog{h.Handler.WithAttrs(attributes), h.recent, slices.Concat(h.attributes, attributes)}
}

func (h connectorLog) WithGroup(name string) slog.Handler {
	return connectorLog{h.Handler.WithGroup(name), h.recent, h.attributes}
}
