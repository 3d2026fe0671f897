package cases

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/binwire/binwire/test/stack"
)

// script is one file of testdata. The package's comment describes its lines.
type script struct {
	name, database string
	version        stack.Version
	ownServer      bool
	signalled      bool
	config, again  stack.Config

	preparation, setUp, stream []*statement

	stopWords, statusWords, diverged []string
	cascades                         string
}

// unloggedCascade is the table that foreign keys change without row events, or "".
func (s *script) unloggedCascade() string {
	if s.version.AtLeast(stack.MySQL9) {
		return ""
	}
	return s.cascades
}

type statement struct {
	sql      string
	expected []expectation
	// mayStop is set from the line "stops" on, and offline from the line "offline" on.
	mayStop, offline bool
}

// expectation is an event that a statement must cause.
type expectation struct {
	scope, table, op string
	fields           map[string]json.RawMessage
}

var (
	expectationLine = regexp.MustCompile(`^-- (?:(followed|read|again) )?=> (.+?) ([cudt])(?: (\{.*\}))?$`)
	directiveLine   = regexp.MustCompile(`^-- ([a-z-]+|own server)(?:: (.+))?$`)
)

// scriptReader holds what the lines so far mean for the next.
type scriptReader struct {
	*script
	section *[]*statement
	next    statement
}

func readScript(path string) (*script, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	name := strings.TrimSuffix(filepath.Base(path), ".sql")
	number, _, _ := strings.Cut(name, "-")
	s := &script{name: name, database: "case_" + number, version: stack.DefaultVersion()}
	reader := scriptReader{script: s, section: &s.setUp}
	for i, line := range strings.Split(string(text), "\n") {
		if err := reader.line(line); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
	}
	if len(s.stream) == 0 || reader.next.sql != "" {
		return nil, fmt.Errorf("%s has no stream, or ends inside a statement", path)
	}
	return s, nil
}

func (r *scriptReader) line(line string) error {
	if match := directiveLine.FindStringSubmatch(line); match != nil {
		return r.directive(match[1], match[2])
	}
	switch {
	case strings.HasPrefix(line, "--") && strings.Contains(line, "=>"):
		return r.expectation(line)
	case strings.HasPrefix(line, "--"), line == "":
	case strings.HasSuffix(line, ";"):
		whole := r.next
		whole.sql += strings.TrimSuffix(line, ";")
		*r.section, r.next.sql = append(*r.section, &whole), ""
	default:
		r.next.sql += line + "\n"
	}
	return nil
}

func (r *scriptReader) expectation(line string) error {
	match := expectationLine.FindStringSubmatch(line)
	if match == nil || len(*r.section) == 0 {
		return fmt.Errorf("%q is no event of a statement", line)
	}
	e := expectation{scope: match[1], table: match[2], op: match[3]}
	if match[4] != "" {
		if err := json.Unmarshal([]byte(match[4]), &e.fields); err != nil {
			return err
		}
	}
	last := (*r.section)[len(*r.section)-1]
	last.expected = append(last.expected, e)
	return nil
}

func (r *scriptReader) directive(name, value string) error {
	words := strings.Fields(value)
	switch name {
	case "server":
		if value == "mariadb" {
			r.version = stack.MariaDB
		} else if r.version == stack.MariaDB {
			r.version = stack.MySQL84
		}
	case "since":
		if oldest := stack.Version(value); !r.version.AtLeast(oldest) {
			r.version = oldest
		}
	case "own server":
		r.ownServer, r.section = true, &r.preparation
	case "set-up":
		r.section = &r.setUp
	case "stream":
		r.section = &r.stream
	case "config":
		r.config = properties(words)
	case "again":
		r.again = properties(words)
	case "signalled":
		r.signalled = true
	case "stops":
		r.stopWords, r.next.mayStop = words, true
	case "offline":
		r.next.offline = true
	case "diverged":
		r.diverged = words
	case "status":
		r.statusWords = words
	case "cascades":
		r.cascades = value
	default:
		return fmt.Errorf("unknown directive %q", name)
	}
	return nil
}

func properties(words []string) stack.Config {
	config := stack.Config{}
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		config[key] = value
	}
	return config
}
