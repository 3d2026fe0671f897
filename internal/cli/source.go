package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"
)

const sourceForm = "mysql://user[:password]@host[:port]/db[.table]"

// source is what a mysql:// URL names.
type source struct {
	user, password string
	host, port     string
	// table is empty for a whole database.
	database, table string
}

// parseSource reads a URL in sourceForm. Its errors repeat nothing of the text, because in a
// malformed URL any part may be a piece of the password.
func parseSource(text string) (source, error) {
	address, err := url.Parse(text)
	if err != nil || strings.ContainsAny(text, "?#") {
		return source{}, malformedSource(errEscaping)
	}
	path := strings.Trim(cmp.Or(address.RawPath, address.EscapedPath()), "/")
	database, table, hasTable := strings.Cut(path, ".")
	s := source{user: address.User.Username(), host: address.Hostname(), port: address.Port()}
	s.password, _ = address.User.Password()
	var databaseErr, tableErr error
	s.database, databaseErr = url.PathUnescape(database)
	s.table, tableErr = url.PathUnescape(table)
	switch {
	case address.Scheme != "mysql" || address.Opaque != "":
		err = errors.New("it does not start with mysql://")
	case strings.ContainsAny(path, "@/") || databaseErr != nil || tableErr != nil:
		err = errEscaping
	case s.user == "":
		err = errors.New("it names no user")
	case s.host == "":
		err = errors.New("it names no host")
	case s.database == "":
		err = errors.New("it names no database")
	case hasTable && s.table == "":
		err = errors.New("it names no table after the dot")
	case strings.ContainsFunc(s.database+s.table, func(r rune) bool { return r >= utf8.RuneError }):
		err = errors.New("a name is not UTF-8, or holds a character such as an emoji, which MySQL does not allow there")
	default:
		return s, nil
	}
	return source{}, malformedSource(err)
}

var errEscaping = errors.New("a part is malformed; the port is a number, and in a password or name, write % as %25, " +
	"/ as %2F, ? as %3F, # as %23, @ as %40 and a space as %20")

func malformedSource(cause error) error {
	return fmt.Errorf("the URL is not %s: %w", sourceForm, cause)
}
