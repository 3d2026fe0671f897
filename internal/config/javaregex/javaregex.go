// Package javaregex compiles regular expressions with the meaning that java.util.regex gives them.
//
// The matching is regexp2's, whose dialect is that of .NET. So each expression is rewritten into
// the few constructs that both read alike, with its flags, escapes and classes spelled out.
//
// An [Expression] does not change, and any goroutine may use it and what it compiles to.
package javaregex

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dlclark/regexp2/v2"
)

// Flags is a set of the flags that (?idmsuxU) turns on, in that order.
type Flags uint8

// The flags, under Java's names. CaseInsensitive covers only ASCII letters, unless UnicodeCase is set too.
const (
	CaseInsensitive Flags = 1 << iota
	UnixLines
	Multiline
	DotAll
	UnicodeCase
	Comments
	UnicodeClasses
)

const (
	flagLetters = "idmsuxU"
	maxDepth    = 100
)

// Expression is a Java regular expression, rewritten for regexp2.
type Expression struct {
	text string
	// Groups has the name, or "", of each capturing group. Group 0 is the whole match.
	Groups []string
}

// Parse reads an expression under the flags that Pattern.compile would be given.
func Parse(text string, flags Flags) (Expression, error) {
	p := &parser{rest: quotation.ReplaceAllStringFunc(text, unquote), flags: flags, groups: []string{""}}
	rewritten := p.alternatives()
	if p.rest != "" {
		p.fail(`a ) closes no group; write \) for the character`)
	}
	return Expression{rewritten, p.groups}, p.err
}

// Whole compiles the expression to match as Matcher.matches does.
func (e Expression) Whole() (*regexp2.Regexp, error) {
	return regexp2.Compile(`\A(?:` + e.text + `)\z`)
}

// Anywhere compiles the expression to match as Matcher.find does.
func (e Expression) Anywhere() (*regexp2.Regexp, error) { return regexp2.Compile(e.text) }

// quotation also finds the other escapes, so that \\Q starts none.
var quotation = regexp.MustCompile(`(?s)\\Q.*?(\\E|$)|\\.`)

func unquote(escape string) string {
	quoted, isQuotation := strings.CutPrefix(escape, `\Q`)
	if !isQuotation {
		return escape
	}
	var text strings.Builder
	for _, r := range strings.TrimSuffix(quoted, `\E`) {
		text.WriteString(spell(r))
	}
	return text.String()
}

// parser reads from rest. Its methods return regexp2's text for what they have read.
type parser struct {
	rest   string
	flags  Flags
	groups []string
	depth  int
	err    error
}

// fail keeps the first error, and ends the reading.
func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	p.rest = ""
}

func (p *parser) has(flag Flags) bool { return p.flags&flag != 0 }

var commentary = regexp.MustCompile(`^([ \t-\r]|#[^\n\r]*)+`)

// next reports whether one of the prefixes is next, comments aside.
func (p *parser) next(prefixes ...string) bool {
	if p.has(Comments) {
		p.scan(commentary)
	}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(p.rest, prefix) })
}

func (p *parser) take(prefix string) bool {
	if !p.next(prefix) {
		return false
	}
	p.rest = p.rest[len(prefix):]
	return true
}

// scan takes what an anchored expression matches, and returns its groups.
func (p *parser) scan(token *regexp.Regexp) []string {
	groups := token.FindStringSubmatch(p.rest)
	if groups != nil {
		p.rest = p.rest[len(groups[0]):]
	}
	return groups
}

// nest counts a group or class, until the function that it returns is called.
func (p *parser) nest() (leave func()) {
	if p.depth++; p.depth > maxDepth {
		p.fail("groups and classes nest more than %d deep; flatten them", maxDepth)
	}
	return func() { p.depth-- }
}

func (p *parser) alternatives() string {
	var text strings.Builder
	for !p.next(")") && p.rest != "" {
		if p.take("|") {
			text.WriteByte('|')
		} else if !p.setFlags(")") {
			text.WriteString(p.repeated(p.atom()))
		}
	}
	return text.String()
}

var flagChange = regexp.MustCompile(`^\(\?([` + flagLetters + `]*)(?:-([` + flagLetters + `]*))?`)

// setFlags takes a (?on-off that is followed by end.
func (p *parser) setFlags(end string) bool {
	change := flagChange.FindStringSubmatch(p.rest)
	if change == nil || !strings.HasPrefix(p.rest[len(change[0]):], end) {
		return false
	}
	p.rest, p.flags = p.rest[len(change[0])+len(end):], (p.flags|flagsNamed(change[1]))&^flagsNamed(change[2])
	return true
}

func flagsNamed(letters string) (flags Flags) {
	for _, letter := range letters {
		flags |= 1 << strings.IndexRune(flagLetters, letter)
		if letter == 'U' {
			flags |= UnicodeCase
		}
	}
	return flags
}

var quantifier = regexp.MustCompile(`^([*+?]|\{\d+(,\d*)?\})`)

func (p *parser) repeated(atom string) string {
	if !p.next("*", "+", "?", "{") {
		return atom
	}
	count := p.scan(quantifier)
	if count == nil {
		p.fail(`a { starts no count; where a comma ends an expression, write {1\,3} for {1,3}`)
		return ""
	}
	loop := "(?:" + atom + ")" + count[0]
	switch {
	case p.take("?"):
		return loop + "?"
	case p.take("+"):
		return "(?>" + loop + ")"
	}
	return loop
}

func (p *parser) atom() string {
	switch {
	case p.next("*", "+", "?"):
		p.fail(`a %.1s has nothing to repeat; write .* for any text`, p.rest)
		return ""
	case p.next("{"): // Java repeats the empty text
		return ""
	case p.next("("):
		return p.group()
	case p.take("["):
		return p.class()
	case p.take("."):
		if p.has(DotAll) {
			return anyCharacter
		}
		return "[^" + p.lineEnds() + "]"
	case p.take("^"):
		return p.lineStart()
	case p.take("$"):
		return p.lineEnd(p.has(Multiline))
	}
	if text, found := p.wideEscape(); found {
		return text
	}
	if text, found := p.namedClass(); found {
		return text
	}
	r := p.character()
	return p.span(r, r)
}

var groupStart = regexp.MustCompile(`^\((?:(\?(?:[=!>]|<[=!]))|\?<([A-Za-z][A-Za-z0-9]*)>)?`)

func (p *parser) group() string {
	defer p.nest()()
	outer, opening := p.flags, "(?:"
	if !p.setFlags(":") {
		start := p.scan(groupStart)
		if start == nil {
			return ""
		}
		opening = "(" + start[1]
		if name := start[2]; name != "" && slices.Contains(p.groups, name) {
			p.fail("two groups are named %s; rename one", name)
		} else if start[1] == "" {
			p.groups = append(p.groups, name)
		}
		if p.next("?") {
			p.fail("Java knows no group that starts with (%.3s; a name is written (?<name>, in letters and digits", p.rest)
		}
	}
	body := p.alternatives()
	if !p.take(")") {
		p.fail(`a ( is not closed; write \( for the character`)
	}
	p.flags = outer
	return opening + body + ")"
}
