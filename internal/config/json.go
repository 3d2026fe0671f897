package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Definition is a connector as a user hands it in, not yet validated.
type Definition struct {
	Name string
	// Properties include the name.
	Properties map[string]string
	// InitialState counts only when the connector is created. Empty stands for StateRunning.
	InitialState InitialState
	// Lines is set if it was read from a file, and FromJSON if that holds JSON.
	Lines    Lines
	FromJSON bool
}

// InitialState is the state in which a connector is created.
type InitialState string

// The initial states.
const (
	StateRunning InitialState = "RUNNING"
	StatePaused  InitialState = "PAUSED"
	StateStopped InitialState = "STOPPED"
)

// Define names properties. As in Connect, the name is trimmed and has to agree with their own.
func Define(name string, properties map[string]string) (Definition, error) {
	return DefineExactly(trimName(name), properties)
}

// DefineExactly is Define for a name from a URL, which Connect does not trim.
func DefineExactly(name string, properties map[string]string) (Definition, error) {
	if own, ok := properties["name"]; ok && own != name && trimName(own) != name {
		return Definition{}, keyErrorf("name", "the name in the config (%.200s) does not match the connector's name (%.200s); make them equal", own, name)
	}
	named := maps.Clone(properties)
	named["name"] = name
	return Definition{Name: name, Properties: named}, nil
}

// trimName trims as Java does, so that a name may end in a space from beyond ASCII.
func trimName(name string) string {
	return strings.TrimFunc(name, func(r rune) bool { return r <= ' ' })
}

type jsonObject = map[string]json.RawMessage

// DecodeJSON is json.Unmarshal with errors for people. They never quote the text, which may hold secrets.
func DecodeJSON(text []byte, into any) error {
	if string(bytes.TrimSpace(text)) == "null" {
		return errors.New("expected a JSON object, not null")
	}
	err := json.Unmarshal(text, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("malformed JSON at line %d, byte %d: %w", lineAt(text, max(int(syntax.Offset)-1, 0)), syntax.Offset, err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return fmt.Errorf("expected a JSON object, not a JSON %s", mismatch.Value)
		}
		return keyErrorf(mismatch.Field, "%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	return err
}

// DecodeDefinition reads Connect's {"name", "config", "initial_state"}. The name, if there is one, comes even with an error.
func DecodeDefinition(text []byte) (Definition, error) {
	return decodeDefinition(text, false)
}

func decodeDefinition(text []byte, nameMayBeInside bool) (Definition, error) {
	var request struct {
		Name         json.RawMessage `json:"name"`
		Config       jsonObject      `json:"config"`
		InitialState string          `json:"initial_state"`
	}
	err := DecodeJSON(text, &request)
	name, _ := scalar(request.Name) // an empty one is refused later
	refused := Definition{Name: trimName(name)}
	state := InitialState(strings.ToUpper(request.InitialState))
	switch {
	case err != nil:
		return refused, err
	case request.Config == nil:
		return refused, errors.New(`there is no "config"; write {"name": "...", "config": {...}}`)
	case !slices.Contains([]InitialState{"", StateRunning, StatePaused, StateStopped}, state):
		return refused, keyErrorf("initial_state", "there is no initial_state %.200q; use RUNNING, PAUSED or STOPPED", request.InitialState)
	}
	properties, err := flatten(request.Config)
	if err = cmp.Or(refuseStrayFields(text), err); err != nil {
		return refused, err
	}
	if name == "" && nameMayBeInside {
		name = properties["name"]
	}
	definition, err := Define(name, properties)
	if err != nil {
		return refused, err
	}
	definition.InitialState = state
	return definition, nil
}

// refuseStrayFields finds a property that was put beside "config", where it would be lost.
func refuseStrayFields(text []byte) error {
	var fields jsonObject
	if err := DecodeJSON(text, &fields); err != nil {
		return err
	}
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if strings.Contains(field, ".") || field == "transforms" {
			return keyErrorf(field, `%q is outside "config"; move it inside`, shownKey(field))
		}
	}
	return nil
}

// DecodeProperties reads a flat JSON object of properties.
func DecodeProperties(text []byte) (map[string]string, error) {
	var object jsonObject
	if err := DecodeJSON(text, &object); err != nil {
		return nil, err
	}
	return flatten(object)
}

// Patch is a change to some of a connector's properties. A nil value removes its key.
type Patch map[string]*string

// DecodePatch reads a flat JSON object of properties and nulls.
func DecodePatch(text []byte) (Patch, error) {
	var object jsonObject
	if err := DecodeJSON(text, &object); err != nil {
		return nil, err
	}
	patch := Patch{}
	for key, raw := range object {
		if string(raw) == "null" {
			patch[key] = nil
			delete(object, key)
		}
	}
	properties, err := flatten(object)
	for key, value := range properties {
		patch[key] = &value
	}
	return patch, err
}

func decodeConnectorJSON(text []byte) (Definition, error) {
	var object jsonObject
	if err := DecodeJSON(text, &object); err != nil {
		return Definition{}, err
	}
	if _, wrapped := object["config"]; wrapped {
		return decodeDefinition(text, true)
	}
	properties, err := flatten(object)
	if err != nil {
		return Definition{}, err
	}
	return Define(properties["name"], properties)
}

func flatten(object jsonObject) (map[string]string, error) {
	properties := make(map[string]string, len(object))
	var problems []error
	for _, key := range slices.Sorted(maps.Keys(object)) {
		value, isScalar := scalar(object[key])
		switch {
		case isScalar:
			properties[key] = value
		case object[key][0] == '{' && key == "config":
			problems = append(problems, errors.New(`the properties are wrapped in "config"; send that object alone`))
		default:
			problems = append(problems, keyErrorf(key, "%q has to be a string, a number or a boolean; write a list as one string with commas", shownKey(key)))
		}
	}
	return properties, errors.Join(problems...)
}

// scalar gives a string's text, or a number or a boolean as it was written.
func scalar(raw json.RawMessage) (text string, ok bool) {
	switch {
	case len(raw) == 0 || bytes.IndexAny(raw[:1], "{[n") == 0:
		return "", false
	case raw[0] == '"':
		err := json.Unmarshal(raw, &text)
		return text, err == nil
	}
	return string(raw), true
}
