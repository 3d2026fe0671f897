package e2e

import (
	"testing"

	"github.com/binwire/binwire/test/stack"
)

// TestRefusedChange puts a change that binwire cannot publish between two that it can.
// It must publish the first, stop at the second however often it is restarted, and lose
// nothing else once the user has taken the way on.
func TestRefusedChange(t *testing.T) {
	t.Parallel()
	configure := func(key, value string) func(*pipeline, stack.Offset) {
		return func(p *pipeline, _ stack.Offset) { p.reconfigure(stack.Config{key: value}) }
	}
	for _, c := range []struct {
		name, change string
		phrases      []string
		wayOn        func(p *pipeline, afterChange stack.Offset)
		want         []int
	}{
		{
			name:    "minimal image",
			change:  "SET binlog_row_image = MINIMAL; UPDATE shop.item SET rev = 1 WHERE id = 1",
			phrases: []string{"shop.item", "binlog_row_image=FULL", "mysql-bin.", "offset"},
			wayOn:   (*pipeline).moveOffset,
			want:    []int{1, 2, 4},
		},
		{
			name:    "statement",
			change:  "SET binlog_format = STATEMENT;" + insert(3),
			phrases: []string{"shop.item", "statement.events.handling.mode=warn", "mysql-bin."},
			wayOn:   configure("statement.events.handling.mode", "warn"),
			want:    []int{1, 2, 4},
		},
		{
			name:    "large record",
			change:  "INSERT INTO shop.item VALUES (3, 0, REPEAT('x', 2000000))",
			phrases: []string{"shop.item", "producer.override.max.request.size", "mysql-bin."},
			wayOn:   configure("producer.override.max.request.size", "3000000"),
			want:    []int{1, 2, 3, 4},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := streaming(t, setup{})
			p.exec(insert(2) + c.change)
			afterChange := stack.Offset{Partition: map[string]any{"server": p.prefix}, Offset: p.binlogEnd()}
			p.exec(insert(4))
			p.expectCause(connector, "FAILED", c.phrases...)
			p.expectItems(1, 2)

			p.whileStopped("")
			p.expectCause(connector, "FAILED", c.phrases...)
			p.expectItems(1, 2)

			c.wayOn(p, afterChange)
			p.expectItems(c.want...)
		})
	}
}

func (p *pipeline) moveOffset(to stack.Offset) {
	p.t.Helper()
	p.check(p.worker.StopConnector(connector))
	p.check(p.worker.SetOffset(connector, to))
	p.check(p.worker.Resume(connector))
}
