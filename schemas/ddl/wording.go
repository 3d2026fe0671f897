package ddl

import (
	"regexp"
	"slices"
	"strings"

	"github.com/binwire/binwire/schemas"
)

// unannounced matches the statements about no table for which Debezium publishes no record.
// It looks at the very start of the text, so a leading comment gets a statement published.
var unannounced = regexp.MustCompile(`(?i)^(GRANT|REVOKE|DELETE\s|FLUSH RELAY LOGS|(?-i:FLUSH PRIVILEGES$)|` +
	`(ANALYZE|OPTIMIZE|REPAIR)\s+((NO_WRITE_TO_BINLOG|LOCAL)\s+)?TABLE\s|` +
	`(CREATE|ALTER|DROP)\s+(OR\s+REPLACE\s+)?(ALGORITHM\s*=\s*\S+\s+)?(DEFINER\s*=\s*\S+\s+)?(SQL\s+SECURITY\s+\S+\s+)?` +
	`(USER\b|ROLE\b|TEMPORARY\s|(VIEW|FUNCTION|PROCEDURE|TRIGGER)\s))`)

// announced reports whether an Irrelevant statement, which begins with first, gets a record.
func announced(source string, first token) bool {
	return first.kind != tokenEnd && !unannounced.MatchString(strings.TrimSpace(source))
}

// holdsPassword looks, from first on, for the words that come before a password or its hash.
// MariaDB logs them as they were written, and a comment before them gets past unannounced.
func holdsPassword(rest lexer, first token) bool {
	for t := first; t.kind != tokenEnd; {
		next := rest.next()
		if t.is("IDENTIFIED") || t.is("PASSWORD") && (first.is("SET") || next.kind == tokenString) {
			return true
		}
		t = next
	}
	return false
}

func (p *parser) wholeText() string { return strings.TrimSpace(p.display(p.source)) }

// opening returns the statement from its first token up to the current one. Each table's record
// repeats that, so plain stands in for an opening that comments have made huge.
func (p *parser) opening(plain string) string {
	const longest = 1024
	fromStart := p.over(p.source)
	written := p.source[fromStart.next().start:p.token.start]
	if len(written) > longest {
		return plain
	}
	return p.display(written)
}

// wording returns the tokens between two offsets as Debezium's parser passes them on: without
// the comments around them, with strings in single quotes, and with backticks round the names
// that its grammar would take for keywords.
func (p *parser) wording(start, end int) string {
	if start >= end {
		return ""
	}
	tokens := p.over(p.source[start:end])
	tokens.versioned = true
	var out strings.Builder
	var previous token
	for t := tokens.next(); t.kind != tokenEnd && !t.is(";"); {
		next := tokens.next()
		out.WriteString(tokens.source[previous.end():t.start])
		if needsBackticks(previous, t, next) {
			out.WriteString(schemas.QuoteName(t.text))
		} else {
			out.WriteString(singleQuoted(t))
		}
		previous, t = t, next
	}
	return p.display(out.String())
}

// singleQuoted returns a token's text, with a double-quoted string put in single quotes.
func singleQuoted(t token) string {
	if t.kind != tokenString || t.text[0] != '"' {
		return t.text
	}
	return "'" + strings.ReplaceAll(t.text[1:len(t.text)-1], "'", "''") + "'"
}

var (
	troublesomeNames = strings.Fields(`AUTO CUME_DIST DENSE_RANK FIRST_VALUE JSON_TABLE LAG LAST_VALUE LEAD MANUAL
		NTH_VALUE NTILE OFFLINE ONLINE PARALLEL PERCENT_RANK QUALIFY RANK ROW_NUMBER TABLESAMPLE URL VECTOR`)
	wordsBeforeNames = strings.Fields(`ADD AFTER ALTER CHANGE CHECK COLUMN CONSTRAINT DATABASE DROP EXISTS INDEX
		KEY LIKE MODIFY ON PARTITION REFERENCES SCHEMA TABLE TO`)
)

func needsBackticks(previous, t, next token) bool {
	if !slices.ContainsFunc(troublesomeNames, t.is) {
		return false
	}
	_, beforeType := dataTypes[next.keyword()]
	return beforeType || next.is("NATIONAL") || slices.ContainsFunc(wordsBeforeNames, previous.is)
}
