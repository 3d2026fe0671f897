package doctor

import (
	"fmt"
	"slices"
)

// maxSubjects bounds the names in a finding, and the steps that are one for each.
const maxSubjects = 20

// Report is the outcome of an examination.
type Report struct {
	Faults   int       `json:"faults"`
	Warnings int       `json:"warnings"`
	Checks   []Outcome `json:"checks"`
	// Findings are in the order of the checks.
	Findings []Finding `json:"findings"`
}

// Outcome is that of one check.
type Outcome struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	State State  `json:"state"`
	// Detail says what was seen, and what could not be checked.
	Detail string `json:"detail,omitempty"`
}

// State is Passed, Skipped, or the level of a check's worst finding.
type State string

// A check without findings is Skipped if any part of it could not run.
const (
	Passed  State = "passed"
	Skipped State = "skipped"
)

// newReport passes every text through conceal.
func newReport(checks []*check, conceal func(string) string) *Report {
	report := &Report{Findings: []Finding{}}
	for _, c := range checks {
		report.Checks = append(report.Checks, Outcome{c.id, c.title, c.state(), conceal(c.detail())})
		for _, finding := range c.findings {
			report.Findings = append(report.Findings, finding.concealed(conceal))
			if finding.Level == Fault {
				report.Faults++
			} else {
				report.Warnings++
			}
		}
	}
	return report
}

func (f Finding) concealed(conceal func(string) string) Finding {
	f.Message, f.Fix.Advice = conceal(f.Message), conceal(f.Fix.Advice)
	blanks := false
	f.Subjects, f.Fix.Steps = mapped(f.Subjects, conceal), mapped(f.Fix.Steps, func(step Step) Step {
		shown := step.concealed(conceal)
		blanks = blanks || shown != step && step.Kind != ConnectorProperty
		return shown
	})
	if blanks {
		f.Fix.Advice = "First put each config provider's value in place of its ${...}. " + f.Fix.Advice
	}
	return f
}

// concealed keeps a reference inside its quotes: a shell would take a bare one for a variable, and leave it out.
func (s Step) concealed(conceal func(string) string) Step {
	switch s.Kind {
	case SQL:
		s.Text = rewriteNames(s.Text, conceal)
	case Shell:
		s.Text = rewriteArguments(s.Text, conceal)
	default:
		s.Text, s.Value = conceal(s.Text), conceal(s.Value)
	}
	return s
}

// mapped never returns nil.
func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// count gives a number with its noun, which takes a plain s.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
