package config

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/dlclark/regexp2/v2"

	"github.com/binwire/binwire/internal/config/javaregex"
)

// matchTimeout is thousands of times what a sane expression needs, even on a starved machine.
var matchTimeout = 5 * time.Second

// pattern is a Java regular expression that matches whole names in any case.
type pattern struct {
	text    string
	matcher *regexp2.Regexp
	// ending is how every matching name ends, as far as that is plain to see. It spares
	// a list of thousands of names from running each expression on each table.
	ending string
}

var spelledOut = regexp.MustCompile(`^(?:[\w.]|\\\.)*?(\w*)$`)

func newPattern(text string, matcher *regexp2.Regexp) pattern {
	p := pattern{text: text, matcher: matcher}
	if parts := spelledOut.FindStringSubmatch(text); parts != nil {
		p.ending = parts[1]
	}
	return p
}

func (p *pattern) matches(name string) (bool, error) {
	if !strings.EqualFold(name[max(len(name)-len(p.ending), 0):], p.ending) {
		return false, nil
	}
	return p.matcher.MatchString(name)
}

// Literal returns a filter list that matches exactly name, case included.
func Literal(name string) string {
	var list strings.Builder
	for _, r := range name {
		if r < unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			fmt.Fprintf(&list, `\x%02x`, r)
		} else {
			list.WriteRune(r)
		}
	}
	return "(?-i:" + list.String() + ")"
}

// splitPatterns cuts a list at each comma that has no backslash before it, as Debezium does.
func splitPatterns(list string) []string {
	var texts []string
	add := func(text string) {
		if text = strings.TrimSpace(text); text != "" {
			texts = append(texts, strings.ReplaceAll(text, `\,`, ","))
		}
	}
	start := 0
	for i := 0; i < len(list); i++ {
		switch list[i] {
		case '\\':
			i++
		case ',':
			add(list[start:i])
			start = i + 1
		}
	}
	add(list[start:])
	return texts
}

func compilePattern(text string, flags javaregex.Flags) (*regexp2.Regexp, error) {
	expression, err := javaregex.Parse(text, flags)
	if err != nil {
		return nil, err
	}
	return timed(expression.Whole())
}

func timed(matcher *regexp2.Regexp, err error) (*regexp2.Regexp, error) {
	if err == nil {
		matcher.MatchTimeout = matchTimeout
	}
	return matcher, err
}

// backtracking is the cause, and the way on, for an expression that has run out of time.
const backtracking = "backtracks too much; rewrite it without nested repetition such as (a+)+"

func gaveUpMatching(key, expression, name string) error {
	return fmt.Errorf("%s: gave up matching %#q against %q, because it %s", key, expression, name, backtracking)
}

// JoinPatterns writes expressions as the value of a list.
func JoinPatterns(expressions []string) string {
	escaped := make([]string, len(expressions))
	for i, expression := range expressions {
		escaped[i] = strings.ReplaceAll(expression, ",", `\,`)
	}
	return strings.Join(escaped, ",")
}
