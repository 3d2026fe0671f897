package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// providerReference is ${provider:key} or ${provider:path:key}. Other text between ${ and } is just text.
var providerReference = regexp.MustCompile(`\$\{([\w.-]+):(?:([^}:]*):)?([^}]*)\}`)

// HasReference reports whether a provider would fill in a part of value.
func HasReference(value string) bool { return providerReference.MatchString(value) }

// maxReferences bounds the files that one config makes the worker read.
const maxReferences = 1000

// Resolve returns a copy of properties with each ${...} reference filled in by the worker's providers.
// The copy must be neither stored nor shown. The error is [Problems]; a value with a problem stays as it was given.
func (w *Worker) Resolve(properties map[string]string) (map[string]string, error) {
	resolved, found := w.Providers.resolve(properties), &findings{}
	resolved.report(found)
	return resolved.properties, found.err()
}

// resolution is a config with its references filled in.
type resolution struct {
	providers         Providers
	given, properties map[string]string
	// failures tell, by key, why a value could not be filled in.
	failures map[string]error
	// values has what each reference stands for, and room is how many more bytes may be filled in.
	values map[string]string
	room   int
	// provided is as in [Connector].
	provided Provided
}

func (providers Providers) resolve(given map[string]string) *resolution {
	r := &resolution{
		providers: providers, given: given, properties: maps.Clone(given),
		failures: map[string]error{}, values: map[string]string{}, room: MaxBytes,
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		// A name is stored and shown in too many places for it to be a secret, and it is the same on all workers.
		if key == "name" {
			continue
		}
		filled := providerReference.ReplaceAllStringFunc(given[key], func(reference string) string { return r.fill(key, reference) })
		if r.failures[key] == nil {
			r.properties[key] = filled
		}
	}
	return r
}

func (r *resolution) fill(key, reference string) string {
	if r.failures[key] != nil {
		return ""
	}
	value, err := r.lookUp(reference)
	if r.room -= len(value); r.room < 0 {
		err = ErrTooLarge
	}
	if err != nil {
		r.failures[key] = fmt.Errorf("%.200s cannot be filled in: %w", reference, err)
		return ""
	}
	if !isSecretKey(key) {
		r.provided = r.provided.with(value, reference)
	}
	return value
}

func (r *resolution) lookUp(reference string) (string, error) {
	if value, known := r.values[reference]; known {
		return value, nil
	}
	parts := providerReference.FindStringSubmatch(reference)
	switch p := r.providers[parts[1]]; {
	case p == nil:
		return "", errors.New("the worker has no such provider; name it in the worker's config.providers, or write the value itself")
	case len(r.values)+len(r.failures) >= maxReferences:
		return "", fmt.Errorf("a config takes up to %d different references", maxReferences)
	default:
		value, err := p.lookUp(parts[2], parts[3])
		if err == nil {
			r.values[reference] = value
		}
		return value, err
	}
}

// report puts the references back into the findings about the filled-in config, and adds the
// references that failed, unless their property is unused anyway.
func (r *resolution) report(found *findings) {
	found.given = r.given
	problems := found.problems
	found.problems = nil
	for _, problem := range problems {
		switch {
		case r.failures[problem.Key] != nil:
		case r.properties[problem.Key] != r.given[problem.Key]:
			found.refuse(problem.Key, r.conceal(problem))
		default:
			// A missing key may be named after a provided value, as transforms.ALIAS.type is.
			if _, given := r.given[problem.Key]; !given {
				problem.Key = r.provided.Conceal(problem.Key)
			}
			problem.Cause = r.provided.Conceal(problem.Cause)
			found.problems = append(found.problems, problem)
		}
	}
	for key, err := range r.failures {
		if !slices.Contains(found.unused, shownKey(key)) {
			found.refuse(key, err.Error())
		}
	}
}

// conceal gives the cause of a problem with a provided value. Between quotes, a cause may hold any part of the value.
func (r *resolution) conceal(problem Problem) string {
	cause := r.provided.Conceal(problem.Cause)
	if strings.ContainsAny(cause, "\"`") {
		return "the value that the provider gives is not valid here; to see why, validate the config with the value itself"
	}
	return cause
}
