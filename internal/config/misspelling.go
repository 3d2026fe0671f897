package config

import (
	"strings"
	"unicode"
)

var filterKinds = []string{"database", "table", "column"}

// maxTypos is how many letters a key may be away from a filter's or mask's and still be taken for it.
const maxTypos = 2

// refuseMisspeltFilters refuses unknown keys that were meant as a filter, mask or truncation. Left unused,
// such a key would publish the very data that it was to keep back.
func refuseMisspeltFilters(found *findings) {
	for _, key := range found.unused {
		// JSON has no comments, so people disable a key with a mark such as # or _ before it.
		if _, known := connectorTable.named(key); known || strings.IndexAny(strings.TrimSpace(key), "#_/!-") == 0 {
			continue
		}
		written := letters(key)
		for _, prefix := range []string{"debezium", "source"} { // as Debezium Server and Flink CDC write keys
			written = strings.TrimPrefix(written, prefix)
		}
		if meant := nearestFilter(written); meant != "" {
			found.refuse(key, "there is no such property, and without its filter everything would be published; did you mean "+meant+"?")
		} else if resemblesMask(strings.TrimPrefix(written, "database")) {
			found.refuse(key, errMisspeltMask.Error())
		}
	}
}

var maskStarts = []string{
	"columnmask", "columntrunc", "columnhash", "maskcolumn", "truncatecolumn", "hashcolumn",
	"maskwithchars", "maskhash", "truncatetochars",
}

// resemblesMask reports whether a key's letters start much as those of a mask or a truncation.
func resemblesMask(written string) bool {
	for _, start := range maskStarts {
		for length := len(start) - maxTypos; length <= min(len(start)+maxTypos, len(written)); length++ {
			if editDistance(written[:length], start) <= maxTypos {
				return true
			}
		}
	}
	return strings.Contains(written, "withsalt")
}

// nearestFilter returns the filter key that a key's letters are a near miss of, if any.
func nearestFilter(written string) string {
	nearest, least := "", maxTypos+1
	for _, kind := range filterKinds {
		for _, list := range [][2]string{{"include", "whitelist"}, {"exclude", "blacklist"}} {
			verb, old := list[0], list[1]
			for _, spelling := range []string{kind + verb + "list", kind + verb, kind + old, verb + kind + "list", verb + kind} {
				if d := editDistance(written, spelling); d < least {
					nearest, least = kind+"."+verb+".list", d
				}
			}
		}
	}
	return nearest
}

func letters(key string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

// editDistance is Levenshtein's, over bytes.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
