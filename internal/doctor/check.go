package doctor

import (
	"fmt"
	"slices"
	"strings"
)

// check collects what one goroutine finds out about one concern.
type check struct {
	id, title   string
	findings    []Finding
	notes, gaps []string
}

func newCheck(id, title string) *check { return &check{id: id, title: title} }

func (c *check) find(finding Finding) {
	finding.Check = c.id
	if more := len(finding.Subjects) - maxSubjects; more > 0 {
		finding.Subjects, finding.MoreSubjects = finding.Subjects[:maxSubjects], more
	}
	c.findings = append(c.findings, finding)
}

func (c *check) note(format string, arguments ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, arguments...))
}

// skip says why the check, or a part of it, could not run.
func (c *check) skip(format string, arguments ...any) {
	if gap := fmt.Sprintf(format, arguments...); !slices.Contains(c.gaps, gap) {
		c.gaps = append(c.gaps, gap)
	}
}

func skipAll(checks []*check, why string) {
	for _, c := range checks {
		c.skip("%s", why)
	}
}

func (c *check) has(level Level) bool {
	return slices.ContainsFunc(c.findings, func(f Finding) bool { return f.Level == level })
}

func (c *check) state() State {
	switch {
	case c.has(Fault):
		return State(Fault)
	case c.has(Warning):
		return State(Warning)
	case len(c.gaps) > 0:
		return Skipped
	}
	return Passed
}

func (c *check) detail() string {
	parts := slices.Clone(c.notes)
	for _, gap := range c.gaps {
		parts = append(parts, "not checked: "+gap)
	}
	return strings.Join(parts, "; ")
}
