package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// treatment is what binwire does with a property.
type treatment int

const (
	honoured treatment = iota
	unused
	refused
)

// A property is a row of a table that fills settings of type S.
type property[S any] struct {
	// keys are the names that the row covers. A * stands for any text.
	keys      []string
	treatment treatment
	// about is an honoured property's meaning, the reason for an unused one, or what a refused
	// one asks for.
	about string

	// parser, fallback and required belong to honoured properties.
	parser   parser[S]
	fallback string
	required bool
	// blank, if set, is what a key that is given without a value stands for.
	blank string
	// each takes the parser's place in a row with a wildcard. It is called for every key that the row covers, in order.
	each func(settings *S, key, value string) error

	// harmless lists the values of a refused property that mean what binwire does anyway.
	harmless []string
	// wayOn replaces the usual advice for a refused property.
	wayOn string

	// moot, if set, tells when the other properties leave this one unused.
	moot func(given map[string]string) bool
}

func honour[S any](key, fallback, about string, p parser[S]) property[S] {
	return property[S]{keys: []string{key}, about: about, parser: p, fallback: fallback}
}

func require[S any](key, about string, p parser[S]) property[S] {
	return property[S]{keys: []string{key}, about: about, parser: p, required: true}
}

// honourEach is for the properties that carry an argument in their name.
func honourEach[S any](wildcard, about string, set func(settings *S, key, value string) error) property[S] {
	return property[S]{keys: []string{wildcard}, about: about, each: set}
}

func ignore[S any](reason string, keys ...string) property[S] {
	return property[S]{keys: keys, treatment: unused, about: reason}
}

func refuse[S any](feature string, keys ...string) property[S] {
	return property[S]{keys: keys, treatment: refused, about: feature}
}

func (p property[S]) unless(harmless ...string) property[S] {
	p.harmless = harmless
	return p
}

func (p property[S]) blankMeans(value string) property[S] {
	p.blank = value
	return p
}

func (p property[S]) advise(wayOn string) property[S] {
	p.wayOn = wayOn
	return p
}

func (p property[S]) mootIf(moot func(given map[string]string) bool) property[S] {
	p.moot = moot
	return p
}

func (p property[S]) isMoot(given map[string]string) bool {
	return p.moot != nil && p.moot(given)
}

// refusal says why a refused property cannot have value, or nothing if it can.
func (p property[S]) refusal(value string) string {
	value = strings.TrimSpace(value)
	if slices.ContainsFunc(p.harmless, func(h string) bool { return strings.EqualFold(h, value) }) {
		return ""
	}
	wayOn := "remove the property"
	switch {
	case p.wayOn != "":
		wayOn = p.wayOn
	case len(p.harmless) > 0:
		wayOn += ", or set it to " + p.harmless[0]
	}
	return fmt.Sprintf("binwire does not support %s yet; %s", p.about, wayOn)
}

// A table lists the properties that fill settings of type S.
type table[S any] []property[S]

// named finds the row that spells out key.
func (t table[S]) named(key string) (property[S], bool) {
	return t.first(func(k string) bool { return k == key })
}

// find finds the row that spells out key, or else the first whose wildcard covers it.
func (t table[S]) find(key string) (property[S], bool) {
	if p, ok := t.named(key); ok {
		return p, true
	}
	return t.first(func(k string) bool { return covers(k, key) })
}

func (t table[S]) first(matches func(key string) bool) (property[S], bool) {
	for _, p := range t {
		if slices.ContainsFunc(p.keys, matches) {
			return p, true
		}
	}
	return property[S]{}, false
}

func covers(wildcard, key string) bool {
	prefix, suffix, ok := strings.Cut(wildcard, "*")
	rest, hasPrefix := strings.CutPrefix(key, prefix)
	return ok && hasPrefix && strings.HasSuffix(rest, suffix)
}

// parse fills settings from the given properties and the table's defaults. A blank value counts
// as not given.
func (t table[S]) parse(given map[string]string, settings *S) *findings {
	found := &findings{given: given}
	for _, p := range t {
		if p.treatment == honoured && p.each == nil && !p.isMoot(given) {
			p.fill(p.keys[0], settings, found)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		p, known := t.find(key)
		switch {
		case !isSet(given, key):
		case !known, p.treatment == unused, p.isMoot(given):
			found.unused = append(found.unused, shownKey(key))
		case p.each != nil:
			p.parser.set = func(settings *S, value string) error { return p.each(settings, key, strings.TrimSpace(value)) }
			p.fill(key, settings, found)
		case p.treatment == refused:
			if why := p.refusal(given[key]); why != "" {
				found.refuse(key, why)
			}
		}
	}
	return found
}

func (p property[S]) fill(key string, settings *S, found *findings) {
	value := found.given[key]
	if !isSet(found.given, key) {
		value = p.fallback
		if _, given := found.given[key]; given && p.blank != "" {
			value = p.blank
		}
	}
	switch {
	case value == "" && p.required:
		found.refuse(key, "it is required; set it to "+p.about)
	case value == "":
	default:
		if err := p.parser.set(settings, value); err != nil {
			found.refuse(key, err.Error())
		}
	}
}

func isSet(given map[string]string, key string) bool {
	return strings.TrimSpace(given[key]) != ""
}

// isSetTo reports whether a property has a value, in any case.
func isSetTo(given map[string]string, key, value string) bool {
	return strings.EqualFold(strings.TrimSpace(given[key]), value)
}

// isBlank reports whether an option is given as the empty text, which for some is a value.
func isBlank(found *findings, option string) bool {
	_, given := found.given[option]
	return given && !isSet(found.given, option)
}
