package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/takeover"
)

const convertersWayOn = "Give a Java worker's properties file as --from-properties, or name its converters and their options " +
	"with --set key.converter=CLASS, --set value.converter=CLASS and so on"

// carried is the config for binwire. A connector that names no converter has its worker's, which no REST call tells.
func (a *adoption) carried(ctx context.Context, theirs map[string]string) (map[string]string, error) {
	var converters takeover.Converters
	if a.there.peer != nil {
		converters = a.there.peer.Converters
	}
	properties, err := a.changed(withConverters(theirs, converters))
	if err != nil || names(properties, "key.converter") && names(properties, "value.converter") {
		return properties, err
	}
	if converters, err = a.observeConverters(ctx, properties); err != nil {
		return nil, err
	}
	return withConverters(properties, converters), nil
}

func names(properties map[string]string, converter string) bool {
	return strings.TrimSpace(properties[converter]) != ""
}

// withConverters adds those that the properties do not name. Options without their class had no effect, and must not gain one.
func withConverters(properties map[string]string, converters takeover.Converters) map[string]string {
	properties = maps.Clone(properties)
	for converter, settings := range converters {
		if !names(properties, converter) {
			maps.DeleteFunc(properties, func(key, _ string) bool { return strings.HasPrefix(key, converter+".") })
			maps.Copy(properties, settings)
		}
	}
	return properties
}

// observeConverters has binwire look at what Debezium has published.
func (a *adoption) observeConverters(ctx context.Context, properties map[string]string) (kept takeover.Converters, err error) {
	var written map[string]struct{ Topics []string }
	if err := a.there.do(ctx, http.MethodGet, "/topics", nil, &written); err != nil {
		// Connect's 403 says here that it tracks no topics, and not that it refuses the credentials.
		return nil, withStatus(exitFailure, fmt.Errorf("%w: its topics are not known: %w\n%s", takeover.ErrUnknownConverter, err, convertersWayOn))
	}
	err = a.here.do(ctx, http.MethodPost, "/converters", map[string]any{"config": properties, "topics": written[a.there.name].Topics}, &kept)
	if statusOf(err) == http.StatusUnprocessableEntity {
		return nil, fmt.Errorf("%w\n%s", err, convertersWayOn)
	}
	for _, converter := range slices.Sorted(maps.Keys(kept)) {
		a.say("Named the %s in the config, since binwire's workers have another than the one that wrote its topics.", converter)
	}
	return kept, err
}

// masked matches what proxies and REST extensions show in the place of a secret.
var masked = regexp.MustCompile(`(?i)^(\*{3,}|•{3,}|[\[<](hidden|redacted|masked)[\]>])$`)

// changed applies --set and --set-file.
func (a *adoption) changed(properties map[string]string) (map[string]string, error) {
	var hidden []string
	for key, value := range properties {
		if _, changed := a.changes[key]; !changed && masked.MatchString(value) && !strings.HasSuffix(key, "replacement") {
			hidden = append(hidden, key)
		}
	}
	if slices.Sort(hidden); hidden != nil {
		return nil, fmt.Errorf("%s hides the value of %s; give it in a file with --set-file, or with --set", a.there.base, strings.Join(hidden, " and of "))
	}
	prefix := topicPrefixOf(properties)
	for key, value := range a.changes {
		if properties[key] = value; value == "" {
			delete(properties, key)
		}
	}
	if topicPrefixOf(properties) != prefix {
		return nil, errors.New("topic.prefix keys the offset and names the topics, so it cannot change on the way")
	}
	return properties, nil
}

func readChanges(path string, assignments []string) (changes map[string]string, err error) {
	changes = map[string]string{}
	if path != "" {
		if changes, err = config.ReadProperties(path); err != nil {
			return nil, err
		}
	}
	for _, assignment := range assignments {
		key, value, assigns := strings.Cut(assignment, "=")
		if !assigns {
			return nil, usageErrorf("--set takes KEY=VALUE, or KEY= to remove a property")
		}
		changes[strings.TrimSpace(key)] = value
	}
	return changes, nil
}
