package config

import (
	"errors"
	"fmt"

	"github.com/binwire/binwire/internal/config/javaregex"
)

// Names is a list of Java regular expressions, which match whole names in any case.
type Names struct {
	// key is the property that gave the list.
	key      string
	patterns []pattern
}

// parseNames reads a list with commas between its expressions.
func parseNames(key, list string) (Names, error) {
	names, err := NewNames(key, splitPatterns(list)...)
	if err == nil && names.Empty() {
		err = errors.New("it lists nothing; add a regular expression or remove the property")
	}
	return names, err
}

// NewNames takes each expression whole, commas and all.
func NewNames(key string, expressions ...string) (Names, error) {
	names := Names{key: key}
	for _, text := range expressions {
		matcher, err := compilePattern(text, javaregex.CaseInsensitive)
		if err != nil {
			return Names{}, fmt.Errorf("%#q is not a usable regular expression: %w", text, err)
		}
		names.patterns = append(names.patterns, newPattern(text, matcher))
	}
	return names, nil
}

// Empty reports whether the list has no expression.
func (n Names) Empty() bool { return len(n.patterns) == 0 }

// Matches reports whether any expression matches name.
func (n Names) Matches(name string) (bool, error) {
	i, err := n.index(name)
	return i >= 0, err
}

// index returns the place in the list of the first expression that matches name, or -1.
func (n Names) index(name string) (int, error) {
	for i, p := range n.patterns {
		if matched, err := p.matches(name); err != nil {
			return -1, gaveUpMatching(n.key, p.text, name)
		} else if matched {
			return i, nil
		}
	}
	return -1, nil
}
