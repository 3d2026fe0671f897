package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Mask stands in for a secret.
const Mask = "********"

var (
	secretKey = regexp.MustCompile(`(?i)passw|passphrase|pwd|secret|token|credential|jaas\.config|user\.info|` +
		`(api|access|private|keystore)[._]?key`)
	// secretValue finds a password inside a URL or a connection string.
	secretValue = regexp.MustCompile(`(?i)://[^/@]*:.*@|password\s*=`)
	// destinationKey finds the properties that decide where, and how safely, secrets are sent.
	destinationKey = regexp.MustCompile(`(?i)\.(hostname|port|url|bootstrap\.servers|ssl\.mode)$`)
)

func isSecret(key, value string) bool {
	return value != "" && (secretKey.MatchString(key) || secretValue.MatchString(value))
}

// saltedKey finds what precedes the salt of a hashing mask, which stands in the property's name, even a misspelt one.
var saltedKey = regexp.MustCompile(`(?i)^.*?[._]salt[._]|^column\.mask\.hash\..*\.`)

// shownKey hides a salt.
func shownKey(key string) string {
	if name := saltedKey.FindString(key); name != "" {
		return name + Mask
	}
	return key
}

// shownKeys maps the name under which each property is shown to its own. Names that differ only in their salts get masks of different lengths.
func shownKeys(properties map[string]string) map[string]string {
	keys := make(map[string]string, len(properties))
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		shown := shownKey(key)
		for keys[shown] != "" {
			shown += "*"
		}
		keys[shown] = key
	}
	return keys
}

// Masked returns a copy of properties that is safe to show.
func Masked(properties map[string]string) map[string]string {
	masked := make(map[string]string, len(properties))
	for shown, key := range shownKeys(properties) {
		if masked[shown] = properties[key]; isSecret(shown, properties[key]) {
			masked[shown] = Mask
		}
	}
	return masked
}

// Unmasked returns a copy of given with each mask replaced by the stored secret, so that a config
// can be read, edited and written back. It refuses to do that for an edit that would send the
// secrets somewhere else, since whoever makes the edit could collect them there.
func Unmasked(given, stored map[string]string) (map[string]string, error) {
	found := &findings{given: given}
	unmasked := maps.Clone(given)
	moved, storedKeys := changedDestinations(given, stored), shownKeys(stored)
	for key, value := range given {
		switch {
		case strings.HasPrefix(key, saltedKey.FindString(key)+Mask):
			if delete(unmasked, key); storedKeys[key] == "" {
				found.refuse(key, "its name ends in the mask, and no salt is stored behind it; send the salt itself")
			}
			unmasked[storedKeys[key]] = value
		case value != Mask:
		case !isSecret(key, stored[key]):
			if isSecret(key, value) {
				found.refuse(key, "this is the mask, and no secret is stored behind it; send the secret itself")
			}
		case len(moved) > 0:
			found.refuse(key, "the stored secret is not reused when "+strings.Join(moved, ", ")+" changes; send the secret itself")
		default:
			unmasked[key] = stored[key]
		}
	}
	return unmasked, found.err()
}

func changedDestinations(given, stored map[string]string) []string {
	var changed []string
	for _, properties := range []map[string]string{given, stored} {
		for key := range properties {
			kept := given[key] == stored[key] || given[key] == Mask && isSecret(key, stored[key])
			if !kept && destinationKey.MatchString(key) {
				changed = append(changed, key)
			}
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}
