package stack

import (
	"regexp"
	"strings"
)

var (
	delimiterCommand = regexp.MustCompile(`^(?i:DELIMITER)[ \t]+(\S+)`)
	lineComment      = regexp.MustCompile(`^(?:#.*|--(?:[ \t\r].*|(?m:$)))`)
)

// Statements splits a script as the mysql client does. It honours quotes, comments and
// DELIMITER lines, and drops the line comments that come before a statement.
func Statements(script string) []string {
	var statements []string
	delimiter := ";"
	for {
		script = strings.TrimSpace(script)
		if script == "" {
			return statements
		}
		if comment := lineComment.FindString(script); comment != "" {
			script = script[len(comment):]
		} else if command := delimiterCommand.FindStringSubmatch(script); command != nil {
			script, delimiter = script[len(command[0]):], command[1]
		} else {
			end := statementEnd(script, delimiter)
			if end > 0 {
				statements = append(statements, strings.TrimSpace(script[:end]))
			}
			script = strings.TrimPrefix(script[end:], delimiter)
		}
	}
}

func statementEnd(script, delimiter string) int {
	end := 0
	for end < len(script) && !strings.HasPrefix(script[end:], delimiter) {
		end += tokenLength(script[end:])
	}
	return end
}

// tokenLength measures the quoted text or comment that text starts with, or else one byte.
func tokenLength(text string) int {
	switch text[0] {
	case '\'', '"', '`':
		return quotedLength(text)
	case '#', '-':
		return max(1, len(lineComment.FindString(text)))
	case '/':
		if body, ok := strings.CutPrefix(text, "/*"); ok {
			_, rest, _ := strings.Cut(body, "*/")
			return len(text) - len(rest)
		}
	}
	return 1
}

func quotedLength(text string) int {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == quote:
			return i + 1
		case text[i] == '\\' && quote != '`':
			i++
		}
	}
	return len(text)
}
