package doctor

import (
	"regexp"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// schemas.QuoteName serves for accounts too: unlike a string, it means the same under every sql_mode.
// These find what schemas.QuoteName and quoteWord write.
const (
	quotedName   = "`(?:[^`]|``)*`"
	quotedWord   = `'(?:'\\''|[^'])*'`
	unquotedWord = `[\w./:=,@+-]+`
)

var (
	anyName        = regexp.MustCompile(quotedName)
	anyWord        = regexp.MustCompile(quotedWord + `|` + unquotedWord)
	grantWildcards = strings.NewReplacer(`\`, `\\`, `_`, `\_`, `%`, `\%`)
	optionEscapes  = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
	plainWord      = regexp.MustCompile(`^` + unquotedWord + `$`)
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

// rewriteNames changes the quoted names in a statement, and quotes them anew.
func rewriteNames(statement string, rewrite func(string) string) string {
	return anyName.ReplaceAllStringFunc(statement, func(quoted string) string {
		return schemas.QuoteName(rewrite(strings.ReplaceAll(quoted[1:len(quoted)-1], "``", "`")))
	})
}

// rewriteArguments changes the words that follow a command's name, and quotes them anew.
func rewriteArguments(command string, rewrite func(string) string) string {
	program, arguments, _ := strings.Cut(command, " ")
	return program + " " + anyWord.ReplaceAllStringFunc(arguments, func(word string) string {
		if word[0] == '\'' {
			word = strings.ReplaceAll(word[1:len(word)-1], `'\''`, "'")
		}
		return quoteWord(rewrite(word))
	})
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
