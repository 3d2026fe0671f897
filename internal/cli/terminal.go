package cli

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/term"
)

// eraseRest clears a terminal's line from the cursor on.
const eraseRest = "\x1b[K"

// printable escapes what a terminal would obey, and not show. The result is one line.
func printable(text string) string { return escapeHidden(text, asInGo) }

// printableLines is printable for text that has lines of its own.
func printableLines(text string) string { return escapeHidden(text, exceptNewline(asInGo)) }

// printableJSON does the same to JSON, whose value stays as it is: only a string can hold such characters.
func printableJSON(text string) string { return escapeHidden(text, exceptNewline(asInJSON)) }

// escapeHidden replaces control, bidirectional and invisible characters. Bytes that are not UTF-8 become U+FFFD.
func escapeHidden(text string, escape func(rune) string) string {
	const nonJoiner, joiner = '\u200c', '\u200d' // part of Persian words, and of many emoji
	var shown strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || r == nonJoiner || r == joiner {
			shown.WriteRune(r)
		} else {
			shown.WriteString(escape(r))
		}
	}
	return shown.String()
}

func asInGo(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") }

func asInJSON(r rune) (escaped string) {
	for _, unit := range utf16.AppendRune(nil, r) {
		escaped += fmt.Sprintf(`\u%04x`, unit)
	}
	return escaped
}

func exceptNewline(escape func(rune) string) func(rune) string {
	return func(r rune) string {
		if r == '\n' {
			return "\n"
		}
		return escape(r)
	}
}

// escapingWriter passes on what escape makes of each write, which has to end between two characters.
type escapingWriter struct {
	out    io.Writer
	escape func(string) string
}

func (w escapingWriter) Write(text []byte) (int, error) {
	if _, err := io.WriteString(w.out, w.escape(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// guardText protects a terminal from data whose bytes a file or a pipe has to get exactly.
func guardText(out io.Writer) io.Writer { return guard(out, printableLines) }

// guardJSON is guardText for lines of JSON.
func guardJSON(out io.Writer) io.Writer { return guard(out, printableJSON) }

func guard(out io.Writer, escape func(string) string) io.Writer {
	if !isTerminal(out) {
		return out
	}
	return escapingWriter{out, escape}
}

func isTerminal(out io.Writer) bool {
	file, isFile := out.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

var plainWord = regexp.MustCompile(`^[\w.][\w.-]*$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
