package javaregex

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	anyCharacter = `[\s\S]`
	notInCRLF    = `(?!(?<=\r)\n)`
)

// spell writes a character so that Java and regexp2 take it literally, in a class or outside.
func spell(r rune) string { return fmt.Sprintf(`\x{%x}`, r) }

func (p *parser) lineEnds() string {
	if p.has(UnixLines) {
		return `\n`
	}
	return `\n\r\x85\u2028\u2029`
}

// atLineBreak keeps a place from being in the middle of a line's end.
func (p *parser) atLineBreak(place string) string {
	if p.has(UnixLines) {
		return place
	}
	return place + notInCRLF
}

func (p *parser) lineStart() string {
	if !p.has(Multiline) {
		return `\A`
	}
	return p.atLineBreak(`(?<![^` + p.lineEnds() + `])(?!\z)`)
}

func (p *parser) lineEnd(ofAnyLine bool) string {
	switch {
	case ofAnyLine:
		return p.atLineBreak(`(?![^` + p.lineEnds() + `])`)
	case p.has(UnixLines):
		return `(?=\n?\z)`
	}
	return p.atLineBreak(`(?=(?:\r\n|[` + p.lineEnds() + `])?\z)`)
}

var (
	namedReference    = regexp.MustCompile(`^\\k<(\w+)>`)
	numberedReference = regexp.MustCompile(`^\\([1-9])`)
)

// wideEscape takes an escape that does not stand for one character, and so has no place in a class.
func (p *parser) wideEscape() (text string, found bool) {
	word := "[" + p.members("Word") + "]"
	switch {
	case p.take(`\A`), p.take(`\G`):
		return `\A`, true
	case p.take(`\z`):
		return `\z`, true
	case p.take(`\Z`):
		return p.lineEnd(false), true
	case p.take(`\R`):
		return `(?:\r\n|[` + verticalSpace + `])`, true
	case p.take(`\b`):
		return fmt.Sprintf(`(?:(?<=%s)(?!%[1]s)|(?<!%[1]s)(?=%[1]s))`, word), true
	case p.take(`\B`):
		return fmt.Sprintf(`(?:(?<=%s)(?=%[1]s)|(?<!%[1]s)(?!%[1]s))`, word), true
	}
	group := p.reference()
	if group > 0 && p.has(CaseInsensitive) {
		return fmt.Sprintf(`(?i:\%d)`, group), true
	}
	return fmt.Sprintf(`(?:\%d)`, group), group != 0
}

// reference takes a back reference and returns its group, or 0. A number takes as many digits as still name a group.
func (p *parser) reference() (group int) {
	if name := p.scan(namedReference); name != nil {
		if group = slices.Index(p.groups, name[1]); group < 0 {
			p.fail("no group before %s has that name; name one with (?<%s>", name[0], name[1])
		}
	} else if digit := p.scan(numberedReference); digit != nil {
		group = int(digit[1][0] - '0')
		for p.rest != "" && '0' <= p.rest[0] && p.rest[0] <= '9' && 10*group+int(p.rest[0]-'0') < len(p.groups) {
			group, p.rest = 10*group+int(p.rest[0]-'0'), p.rest[1:]
		}
	}
	return group
}

var (
	octalEscape   = regexp.MustCompile(`^\\0([0-3][0-7]{2}|[0-7]{1,2})`)
	hexEscape     = regexp.MustCompile(`^\\(?:x([[:xdigit:]]{2})|x\{0*([[:xdigit:]]{1,6})\}|u([[:xdigit:]]{4}))`)
	lowSurrogate  = regexp.MustCompile(`^\\u([dD][c-fC-F][[:xdigit:]]{2})`)
	controlEscape = regexp.MustCompile(`^\\c([[:ascii:]])`)
	letterEscape  = regexp.MustCompile(`^\\([tnrfae])`)
	otherEscape   = regexp.MustCompile(`^\\([[:alnum:]]|$)`)
)

// character takes one character, plain or escaped.
func (p *parser) character() rune {
	if octal := p.scan(octalEscape); octal != nil {
		return number(octal[1], 8)
	}
	if hex := p.scan(hexEscape); hex != nil {
		return p.codePoint(number(hex[1]+hex[2]+hex[3], 16))
	}
	if control := p.scan(controlEscape); control != nil {
		return rune(control[1][0] ^ 64)
	}
	if letter := p.scan(letterEscape); letter != nil {
		return rune("\t\n\r\f\a\x1b"[strings.Index("tnrfae", letter[1])])
	}
	if other := p.scan(otherEscape); other != nil {
		p.fail("the escape %s is unfinished, out of place or not supported; spell out what it stands for", other[0])
	}
	p.rest = strings.TrimPrefix(p.rest, `\`)
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

// codePoint completes the first half of a surrogate pair.
func (p *parser) codePoint(r rune) rune {
	if r > unicode.MaxRune {
		p.fail("there is no character %s; the last is %s", spell(r), spell(unicode.MaxRune))
	} else if utf16.IsSurrogate(r) {
		if low := p.scan(lowSurrogate); low != nil {
			return utf16.DecodeRune(r, number(low[1], 16))
		}
	}
	return r
}

func number(digits string, base int) rune {
	n, _ := strconv.ParseInt(digits, base, 32) // the escapes' expressions allow no more than fits
	return rune(n)
}
