package doctor

import (
	"regexp"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// quoteName serves for accounts too: unlike a string, it means the same under every sql_mode.
func quoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func quoteTable(id schemas.TableID) string { return quoteName(id.Database) + "." + quoteName(id.Name) }

var (
	grantWildcards = strings.NewReplacer(`\`, `\\`, `_`, `\_`, `%`, `\%`)
	optionEscapes  = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
	plainWord      = regexp.MustCompile(`^[\w./:=,@+-]+$`)
	plainName      = regexp.MustCompile(`^[\w-]+$`)
)

// quoteOption writes a value for my.cnf.
func quoteOption(value string) string {
	if plainName.MatchString(value) {
		return value
	}
	return `"` + optionEscapes.Replace(value) + `"`
}

// quoteWord writes one word for a POSIX shell.
func quoteWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// flag keeps a value that starts with a dash from being taken for the next flag.
func flag(name, value string) string {
	if strings.HasPrefix(value, "-") {
		return " --" + name + "=" + quoteWord(value)
	}
	return " --" + name + " " + quoteWord(value)
}

// expression writes a dotted name for a filter, in the way that people do where that is enough.
func expression(name string) string {
	if plainName.MatchString(strings.ReplaceAll(name, ".", "")) {
		return name
	}
	return config.Literal(name)
}
