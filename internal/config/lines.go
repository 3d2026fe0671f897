package config

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Lines gives the line of a file on which each key stands. Its keys are as a [Problem] shows them.
type Lines map[string]int

// Locate gives the [Problems] in err their lines, and returns err.
func (l Lines) Locate(err error) error {
	problems, _ := errors.AsType[Problems](err)
	for i := range problems {
		problems[i].Line = l[problems[i].Key]
	}
	if about, is := errors.AsType[keyError](err); is && l[about.key] > 0 {
		return fmt.Errorf("line %d: %w", l[about.key], err)
	}
	return err
}

// keyError is a fault in the form of one key of a file.
type keyError struct {
	key string
	error
}

func keyErrorf(key, format string, arguments ...any) error {
	return keyError{shownKey(key), fmt.Errorf(format, arguments...)}
}

// jsonLines finds the names of objects' members, at any depth.
func jsonLines(text []byte) Lines {
	lines, line, counted := Lines{}, 1, 0
	decoder := jsontext.NewDecoder(bytes.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return lines
		}
		if kind, read := decoder.StackIndex(decoder.StackDepth()); kind == '{' && read%2 == 1 {
			end := int(decoder.InputOffset())
			line, counted = line+bytes.Count(text[counted:end], []byte("\n")), end
			lines[shownKey(token.String())] = line
		}
	}
}

// propertySpace is what Java passes over in a properties file.
const propertySpace = " \t\f"

// propertyLines finds the keys of a properties file whose lines all end in \n. It refuses a continuation that stray
// spaces have broken, where Java would cut the value short without a word.
func propertyLines(text string) (Lines, error) {
	lines, continued, all := Lines{}, false, strings.Split(text, "\n")
	for i, line := range all[:len(all)-1] {
		if line = strings.TrimLeft(line, propertySpace); !continued {
			if line == "" || line[0] == '#' || line[0] == '!' {
				continue
			}
			lines[shownKey(line[:strings.IndexAny(line+"=", "=:"+propertySpace)])] = i + 1
		}
		continued = endsInEscape(line)
		if !continued && endsInEscape(strings.TrimRight(line, propertySpace)) && strings.TrimSpace(all[i+1]) != "" {
			return nil, fmt.Errorf(`line %d has spaces after its last \, so it does not go on in the next; remove them, or write a space as \u0020`, i+1)
		}
	}
	return lines, nil
}

func endsInEscape(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }
