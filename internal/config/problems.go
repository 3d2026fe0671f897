package config

import (
	"fmt"
	"slices"
	"strings"
)

// Problem is one reason why properties are refused.
type Problem struct {
	Key string
	// Value is the value as given, masked if it is a secret.
	Value string
	// Cause says what is wrong and the way on.
	Cause string
	// Unquoted says that the value is left out, since the fault is in the key or in the server.
	Unquoted bool
	// Line is where the key stands in its file, or 0.
	Line int
}

// String gives the problem on one line.
func (p Problem) String() string {
	if p.Line > 0 {
		return fmt.Sprintf("line %d: %s", p.Line, p.describe())
	}
	return p.describe()
}

func (p Problem) describe() string {
	if p.Unquoted {
		return fmt.Sprintf("%.200s: %s", p.Key, p.Cause)
	}
	if p.Value == "" {
		return fmt.Sprintf("%.200s is not set: %s", p.Key, p.Cause)
	}
	return fmt.Sprintf("%.200s=%#.200q: %s%s", p.Key, p.Value, p.Cause, strayText(p.Value))
}

// strayText points out the habits of other formats, which a properties file takes as part of a value.
func strayText(value string) string {
	switch quote := value[:1]; {
	case len(value) > 1 && strings.Contains(`"'`, quote) && strings.HasSuffix(value, quote):
		return " (the quotes count as part of the value)"
	case strings.Contains(value, " #"):
		return " (a comment takes a line of its own)"
	}
	return ""
}

// Problems is the error for refused properties. It is sorted by key.
type Problems []Problem

func (problems Problems) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "configuration is invalid and contains the following %d error(s):", len(problems))
	for _, p := range problems {
		text.WriteString("\n" + p.String())
	}
	return text.String()
}

// findings collects what a parse has to say about the given properties.
type findings struct {
	given    map[string]string
	problems Problems
	unused   []string
}

func (f *findings) refuse(key, cause string) {
	value := strings.TrimSpace(f.given[key])
	if isSecret(key, value) {
		value = Mask
	}
	f.problems = append(f.problems, Problem{Key: shownKey(key), Value: value, Cause: cause})
}

func (f *findings) err() error {
	if len(f.problems) == 0 {
		return nil
	}
	slices.SortStableFunc(f.problems, func(a, b Problem) int { return strings.Compare(a.Key, b.Key) })
	return f.problems
}
