package takeover

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/binwire/binwire/schemas"
)

var (
	// typeModifiers are the words of a type's name that follow its length.
	typeModifiers = regexp.MustCompile(`( SIGNED| UNSIGNED| ZEROFILL| BINARY)*$`)
	nationalType  = regexp.MustCompile(`^(NATIONAL |NCHAR|NVARCHAR)`)
	// wholeLiteral is a default that has kept its quotes, after an introducer or the name of a type.
	wholeLiteral = regexp.MustCompile(`(?is)^(_\w+|DATE|TIME|TIMESTAMP)'.*'$`)
)

// createStatement words a description as DDL, in terms that every version of Debezium's parser knows.
func createStatement(id schemas.TableID, table *description) string {
	var elements []string
	for _, c := range table.Columns {
		elements = append(elements, schemas.QuoteName(c.Name)+" "+c.dataType()+c.attributes())
	}
	if len(table.Key) > 0 {
		elements = append(elements, "PRIMARY KEY ("+quoteNames(table.Key)+")")
	}
	text := "CREATE TABLE " + schemas.QuoteName(id.Database) + "." + schemas.QuoteName(id.Name) + " (\n  " + strings.Join(elements, ",\n  ") + "\n)"
	if table.Charset != nil {
		text += " DEFAULT CHARSET=" + statedCharset(*table.Charset)
	}
	return text
}

// statedCharset avoids the one name that early parsers lack.
func statedCharset(name string) string {
	if strings.EqualFold(name, "utf8mb3") {
		return "utf8"
	}
	return name
}

func (c column) dataType() string {
	modifiers := typeModifiers.FindString(c.TypeName)
	name, size := strings.TrimSuffix(c.TypeName, modifiers), ""
	switch {
	case name == "ENUM", name == "SET":
		size = "(" + strings.Join(c.Labels, ",") + ")"
	case c.Length != nil && c.Scale != nil:
		size = fmt.Sprintf("(%d,%d)", *c.Length, *c.Scale)
	case c.Length != nil:
		size = fmt.Sprintf("(%d)", *c.Length)
	}
	if c.Charset == nil || nationalType.MatchString(name) {
		return name + size + modifiers
	}
	return name + size + modifiers + " CHARACTER SET " + statedCharset(*c.Charset)
}

func (c column) attributes() string {
	text := " NOT NULL"
	if c.Optional {
		text = " NULL"
	}
	switch {
	case c.Default == nil:
	case wholeLiteral.MatchString(*c.Default):
		text += " DEFAULT " + *c.Default
	case c.TypeName == "BIT" && strings.Trim(*c.Default, "01") == "":
		text += " DEFAULT b'" + *c.Default + "'"
	default:
		text += " DEFAULT '" + *c.Default + "'"
	}
	switch {
	case !c.AutoIncremented:
	case c.TypeName == "TIMESTAMP", c.TypeName == "DATETIME":
		text += " ON UPDATE CURRENT_TIMESTAMP"
	default:
		text += " AUTO_INCREMENT"
	}
	if c.Comment != nil {
		text += " COMMENT '" + *c.Comment + "'"
	}
	return text
}

func quoteNames(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = schemas.QuoteName(name)
	}
	return strings.Join(quoted, ", ")
}
