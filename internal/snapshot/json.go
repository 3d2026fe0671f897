package snapshot

import (
	"errors"
	"fmt"

	gomysql "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/binwire/binwire/internal/mysql"
)

var errNeedsJSONTypes = errors.New("a document needs the types of its scalars")

// withJSONTypes runs a query, and runs it again with the types in its documents if one turns out to need them.
// They are dear, and MySQL 5.7 cannot list them.
func withJSONTypes(atOnce bool, query func(jsonTypes bool) error) error {
	if !atOnce {
		if err := query(false); !errors.Is(err, errNeedsJSONTypes) {
			return err
		}
	}
	err := query(true)
	if !atOnce && mysql.Code(err) == gomysql.ER_PARSE_ERROR {
		return fmt.Errorf("a JSON document has a number, a time or bytes whose type MySQL can tell only from version 8.0 on (%w); "+
			"upgrade the server, or leave the column out with column.exclude.list", err)
	}
	return err
}
