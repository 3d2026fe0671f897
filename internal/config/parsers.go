package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A parser stores one property's value in settings of type S.
type parser[S any] struct {
	// accepts lists the values, where there are few.
	accepts []string
	// set's error names the cause and the way on, but not the value, which may be a secret.
	set func(settings *S, value string) error
}

// into makes a parser that stores what read makes of the value, less the space around it.
func into[S, T any](field func(*S) *T, read func(string) (T, error), accepts ...string) parser[S] {
	return parser[S]{accepts, func(settings *S, value string) error {
		parsed, err := read(strings.TrimSpace(value))
		if err == nil {
			*field(settings) = parsed
		}
		return err
	}}
}

// check makes a parser that stores nothing.
func check[S, T any](read func(string) (T, error), accepts ...string) parser[S] {
	return into(func(*S) *T { return new(T) }, read, accepts...)
}

// checkOneOf is check for one of names, in any case.
func checkOneOf[S any](names ...string) parser[S] { return check[S](oneOf(names...), names...) }

// anyText accepts a value that is read elsewhere, together with the properties that it depends on.
func anyText[S any]() parser[S] { return parser[S]{set: func(*S, string) error { return nil }} }

// readElsewhere is anyText for the keys of a wildcard.
func readElsewhere[S any](*S, string, string) error { return nil }

// itself is the field of a table that fills the whole of its settings.
func itself[S any](settings *S) *S { return settings }

func text[S any](field func(*S) *string) parser[S] {
	return into(field, func(value string) (string, error) { return value, nil })
}

// choice accepts one of values, in any case.
func choice[S any, T ~string](field func(*S) *T, values ...T) parser[S] {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	return into(field, func(value string) (T, error) {
		name, err := oneOf(names...)(value)
		return T(name), err
	}, names...)
}

// toggle accepts on, which sets the field, or one of off.
func toggle[S any](field func(*S) *bool, on string, off ...string) parser[S] {
	names := append([]string{on}, off...)
	return into(field, func(value string) (bool, error) {
		name, err := oneOf(names...)(value)
		return name == on, err
	}, names...)
}

func boolean[S any](field func(*S) *bool) parser[S] {
	return toggle(field, "true", "false")
}

// later makes p refuse values that are valid in Debezium or Connect as not supported yet.
func (p parser[S]) later(wayOn string, values ...string) parser[S] {
	return parser[S]{p.accepts, func(settings *S, value string) error {
		if name, err := oneOf(values...)(strings.TrimSpace(value)); err == nil {
			return fmt.Errorf("binwire does not support %s yet; %s", name, wayOn)
		}
		return p.set(settings, value)
	}}
}

func oneOf(names ...string) func(string) (string, error) {
	return func(value string) (string, error) {
		i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, value) })
		if i < 0 {
			return "", errors.New("use " + strings.Join(names, " or "))
		}
		return names[i], nil
	}
}

func between[T int | uint32](least, most T) func(string) (T, error) {
	return func(value string) (T, error) {
		n, err := strconv.ParseInt(value, 10, 64)
		if err != nil || n < int64(least) || n > int64(most) {
			return 0, fmt.Errorf("use a whole number from %d to %d", least, most)
		}
		return T(n), nil
	}
}

// brokerCount reads a number of replicas, or of a storage topic's partitions.
func brokerCount(value string) (int, error) { return countOrDefault(math.MaxInt16, value) }

func partitionCount(value string) (int, error) { return countOrDefault(math.MaxInt32, value) }

// countOrDefault also takes -1, which asks for the broker's default.
func countOrDefault(most int, value string) (int, error) {
	n, err := between(-1, most)(value)
	if err != nil || n == 0 {
		return 0, fmt.Errorf("use a whole number from 1 to %d, or -1 for the broker's default", most)
	}
	return n, nil
}

func milliseconds(least int) func(string) (time.Duration, error) {
	return func(value string) (time.Duration, error) {
		n, err := between(least, math.MaxInt32)(value)
		return time.Duration(n) * time.Millisecond, err
	}
}

var topicCharacters = regexp.MustCompile(`^[a-zA-Z0-9._-]+$`)

// topicName reads a topic's name, or a part of one.
func topicName(value string) (string, error) {
	if len(value) > maxTopicName || !topicCharacters.MatchString(value) {
		return "", errors.New("a topic's name takes up to 249 ASCII letters, digits, dots, underscores and hyphens; use only those")
	}
	return value, nil
}

// lookUp reads one of names as the value in the same place.
func lookUp[T any](names []string, values ...T) func(string) (T, error) {
	return func(given string) (value T, err error) {
		name, err := oneOf(names...)(given)
		if err == nil {
			value = values[slices.Index(names, name)]
		}
		return value, err
	}
}
