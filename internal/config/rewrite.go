package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dlclark/regexp2/v2"

	"github.com/binwire/binwire/internal/config/javaregex"
)

// rewrite changes the names that a Java regular expression matches whole, as Matcher.replaceFirst does.
// The zero rewrite changes none.
type rewrite struct {
	text         string
	groups       []string
	whole, first *regexp2.Regexp
	replacement  string
	pieces       []piece
	// filter takes the failure of an expression that backtracks too much, so that nothing is published on a guess.
	filter *Filter
}

// piece is a part of a replacement: some text, or else a group.
type piece struct {
	text  string
	group int
}

func (r *rewrite) compile(text string, filter *Filter) error {
	expression, err := javaregex.Parse(text, 0)
	if err == nil {
		r.first, err = timed(expression.Anywhere())
	}
	if err == nil {
		r.whole, err = timed(expression.Whole())
	}
	if err != nil {
		return fmt.Errorf("it is not a usable regular expression: %w", err)
	}
	r.text, r.groups, r.filter = text, expression.Groups, filter
	return nil
}

func (r *rewrite) parseReplacement() error {
	switch {
	case r.whole == nil:
		return nil
	case r.replacement == "":
		return errors.New("it is required beside its regular expression; write the new text, with $1 for the first group")
	}
	for rest := r.replacement; rest != ""; {
		next, length := piece{text: rest[:1]}, 1
		switch {
		case rest == `\`:
			return errors.New(`it ends in a backslash; write \\ for one`)
		case rest[0] == '\\':
			next, length = piece{text: rest[1:2]}, 2
		case rest[0] == '$':
			if next, length = r.reference(rest); next.group < 0 {
				return errors.New(`a $ names no group of the regular expression; write $1 or ${name} for a group, and \$ for the sign`)
			}
		}
		r.pieces, rest = append(r.pieces, next), rest[length:]
	}
	return nil
}

// reference reads the ${name} or $number that text starts with. A number takes as many digits as still name a group.
func (r *rewrite) reference(text string) (_ piece, length int) {
	if end := strings.IndexByte(text, '}'); strings.HasPrefix(text, "${") && end > len("${") {
		return piece{group: slices.Index(r.groups, text[2:end])}, end + 1
	}
	group, groups := -1, len(r.groups)
	for length = 1; length < len(text) && '0' <= text[length] && text[length] <= '9'; length++ {
		longer := 10*max(group, 0) + int(text[length]-'0')
		if longer >= groups {
			break
		}
		group = longer
	}
	return piece{group: group}, length
}

// literals is the replacement without its groups.
func (r *rewrite) literals() string {
	var text strings.Builder
	for _, p := range r.pieces {
		text.WriteString(p.text)
	}
	return text.String()
}

// apply returns name itself unless it matches, or if nothing would be left of it.
func (r *rewrite) apply(name string) (_ string, matched bool) {
	if r.whole == nil {
		return name, false
	}
	var match *regexp2.Match
	matched, err := r.whole.MatchString(name)
	if matched {
		match, err = r.first.FindStringMatch(name)
	}
	if err != nil {
		err = gaveUpMatching(strategyKey, r.text, name)
		r.filter.failure.CompareAndSwap(nil, &err)
	}
	if match == nil {
		return name, false
	}
	var text strings.Builder
	for _, p := range r.pieces {
		if text.WriteString(p.text); p.text == "" {
			text.WriteString(match.GroupByNumber(p.group).String())
		}
	}
	// The first match starts the name, but a reluctant expression can end it early.
	return cmp.Or(text.String()+name[len(match.String()):], name), true
}
