package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/dlclark/regexp2/v2"
)

// matchTimeout is thousands of times what a sane expression needs, even on a starved machine.
var matchTimeout = 5 * time.Second

// pattern is a Java regular expression that matches whole names in any case.
type pattern struct {
	text    string
	matcher *regexp2.Regexp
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

func compilePattern(text string) (*regexp2.Regexp, error) {
	if err := checkDialect(text); err != nil {
		return nil, err
	}
	// RE2 mode gives \w, \d and \s their ASCII meaning, which is Java's.
	const options = regexp2.IgnoreCase | regexp2.RE2
	// Compiled alone first, because the anchors' group would balance a stray ")(".
	if _, err := regexp2.Compile(text, options); err != nil {
		return nil, err
	}
	matcher, err := regexp2.Compile(`\A(?:`+text+`)\z`, options)
	if err != nil {
		return nil, err
	}
	matcher.MatchTimeout = matchTimeout
	return matcher, nil
}

var (
	// javaEscape is an escape sequence that Java and regexp2 read alike.
	javaEscape = regexp.MustCompile(`(?s)^\\(Q.*?\\E|[xp]\{\w+\}|P\{\w+\}|[^A-Za-z]|[AbBdDkpPsSwWzZaefnrtux])`)
	repetition = regexp.MustCompile(`^\{\d+(,\d*)?\}`)
)

// checkDialect refuses what regexp2 would accept with another meaning than Java's.
func checkDialect(text string) error {
	inClass := false
	for rest := text; rest != ""; {
		length := 1
		switch {
		case rest[0] == '\\':
			if length = len(javaEscape.FindString(rest)); length == 0 {
				return fmt.Errorf("the escape %.2s is unfinished or not supported; spell out what it stands for", rest)
			}
		case inClass && (rest[0] == '[' || strings.HasPrefix(rest, "&&")):
			return errors.New("nested and intersected character classes are not supported; list the characters")
		case rest[0] == '[' || rest[0] == ']':
			inClass = rest[0] == '['
		case rest[0] == '{' && !inClass && !repetition.MatchString(rest):
			return errors.New(`a { starts no count; a comma ends an expression, so write {1\,3} for {1,3}`)
		}
		rest = rest[length:]
	}
	return nil
}
