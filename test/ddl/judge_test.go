package ddl_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
	"github.com/binwire/binwire/test/stack"
)

// facts maps the name of a database, table, column or index to a description of it.
type facts map[string]string

// serverFacts describes the test's databases from information_schema alone.
func (f *follower) serverFacts() facts {
	const ours = ` LIKE 'd\_%'`
	defaultKind := `WHEN extra NOT LIKE '%DEFAULT_GENERATED%' THEN 'literal'`
	if f.server.IsMariaDB() {
		defaultKind = `WHEN column_default REGEXP '^([-0-9\']|[bxX]\')' THEN 'literal'`
	}
	found := facts{}
	for _, sql := range []string{
		`SELECT schema_name, default_character_set_name FROM information_schema.schemata WHERE schema_name` + ours,
		`SELECT CONCAT(table_schema, '.', table_name), CONCAT_WS(' ', SUBSTRING_INDEX(table_collation, '_', 1), table_type, table_comment)
		 FROM information_schema.tables WHERE table_type <> 'VIEW' AND table_schema` + ours,
		`SELECT CONCAT(constraint_schema, '.', table_name, ' cascade ', constraint_name), 'yes' FROM information_schema.referential_constraints
		 WHERE CONCAT(update_rule, delete_rule) REGEXP 'CASCADE|SET' AND constraint_schema` + ours,
		`SELECT CONCAT(table_schema, '.', table_name), 'view' FROM information_schema.tables WHERE table_type = 'VIEW' AND table_schema` + ours,
		`SELECT CONCAT(table_schema, '.', table_name, ' unique ', index_name),
		   CONCAT(GROUP_CONCAT(IFNULL(column_name, '') ORDER BY seq_in_index), IF(MAX(index_type) = 'HASH', ' hashed', ''))
		 FROM information_schema.statistics WHERE NOT non_unique AND table_schema` + ours + ` AND (table_schema, table_name, IFNULL(column_name, '')) NOT IN (
		   SELECT table_schema, table_name, column_name FROM information_schema.columns WHERE generation_expression = 'ROW END' AND table_schema` + ours + `)
		 GROUP BY table_schema, table_name, index_name`,
		`SELECT CONCAT(table_schema, '.', table_name, ' column ', ROW_NUMBER() OVER (PARTITION BY table_schema, HEX(table_name) ORDER BY ordinal_position)),
		   CONCAT_WS(' ', column_name,
		     CASE WHEN data_type LIKE '%text' THEN 'text' WHEN data_type LIKE '%blob' THEN 'blob'
		       WHEN data_type REGEXP '^(geom|line|poly|multi)' THEN 'geometry' ELSE data_type END,
		     CASE WHEN data_type REGEXP 'char|binary' THEN character_maximum_length
		       WHEN data_type IN ('bit', 'decimal') OR column_type LIKE 'float(%' THEN numeric_precision ELSE 0 END,
		     IF(data_type = 'decimal', numeric_scale, IFNULL(datetime_precision, 0)),
		     IF(data_type IN ('enum', 'set'), CONCAT(IFNULL(character_set_name, 'binary'), ' ', REGEXP_SUBSTR(column_type, '[(].*[)]')), IFNULL(character_set_name, '')),
		     CONCAT('unsigned=', column_type REGEXP 'unsigned( zerofill)?$'), CONCAT('null=', is_nullable = 'YES'),
		     CONCAT('default=', CASE WHEN column_default IS NULL THEN 'none'
		       ` + defaultKind + `
		       WHEN UPPER(column_default) LIKE 'CURRENT_TIMESTAMP%' THEN 'now' ELSE 'none' END),
		     CONCAT('compressed=', column_type LIKE '%COMPRESSED%'), column_comment)
		 FROM information_schema.columns WHERE table_schema` + ours + ` AND (table_schema, table_name) IN (
		   SELECT table_schema, table_name FROM information_schema.tables WHERE table_type NOT IN ('VIEW', 'SEQUENCE') AND table_schema` + ours + `)`,
	} {
		for _, row := range f.ask(sql) {
			found[row[0]] = row[1]
		}
	}
	return found
}

// catalogFacts describes a catalog in the words of serverFacts.
func catalogFacts(catalog *ddl.Catalog) facts {
	found := facts{}
	for _, definition := range catalog.Definitions() {
		table := definition.Table
		switch {
		case strings.HasPrefix(definition.ID.Name, "\x00"): // a trigger or routine
		case definition.Program != nil:
			found[definition.ID.String()] = "view"
		case table == nil:
			found[definition.ID.Database] = definition.Charset
		case table.Unknown != "":
			found[table.ID.String()] = "unknown: " + table.Unknown
		default:
			addTableFacts(found, table)
		}
	}
	return found
}

func addTableFacts(found facts, table *schemas.Table) {
	kind := "BASE TABLE"
	if table.RowEnd != "" {
		kind = "SYSTEM VERSIONED"
	} else if table.Sequence {
		kind = "SEQUENCE"
	}
	found[table.ID.String()] = table.Charset + " " + kind + " " + table.Comment
	keyIsUnique := len(table.Key) == 0
	for _, index := range table.Indexes {
		if index.Unique {
			found[table.ID.String()+" unique "+index.Name] = strings.Join(index.Columns, ",") + map[bool]string{true: " hashed"}[index.Hashed]
			keyIsUnique = keyIsUnique || !slices.ContainsFunc(index.Columns, func(c string) bool { return !slices.Contains(table.Key, c) })
		}
	}
	if !keyIsUnique {
		found[table.ID.String()+" key"] = fmt.Sprint("not unique: ", table.Key)
	}
	for _, key := range table.ForeignKeys {
		if key.Cascades {
			found[table.ID.String()+" cascade "+key.Name] = "yes"
		}
	}
	for i, column := range slices.DeleteFunc(slices.Clone(table.Columns), func(c schemas.Column) bool { return c.Hidden || table.Sequence }) {
		found[fmt.Sprint(table.ID, " column ", i+1)] = columnFact(column)
	}
}

var labelEscaper = strings.NewReplacer(`'`, `''`, `\`, `\\`, "\n", `\n`)

func columnFact(c schemas.Column) string {
	text := c.Charset
	if len(c.Labels) > 0 {
		quoted := make([]string, len(c.Labels))
		for i, label := range c.Labels {
			quoted[i] = "'" + labelEscaper.Replace(label) + "'"
		}
		text += " (" + strings.Join(quoted, ",") + ")"
	}
	kind := "none"
	if c.Declaration().Default != nil {
		if kind = "literal"; *c.Declaration().Default == "1970-01-01 00:00:00" { // Debezium's word for CURRENT_TIMESTAMP
			kind = "now"
		}
	}
	bit := map[bool]int{true: 1}
	return fmt.Sprintf("%s %s %d %d %s unsigned=%d null=%d default=%s compressed=%d %s",
		c.Name, c.Type, c.Length, c.Scale, text, bit[c.Unsigned], bit[c.Nullable], kind, bit[c.Compressed], c.Comment)
}

// differences compares a catalog with the server.
func (f *follower) differences(catalog *ddl.Catalog) string {
	server, ours := f.serverFacts(), catalogFacts(catalog)
	for name, fact := range server {
		if ours[name] == fact {
			delete(ours, name)
			delete(server, name)
		}
	}
	return cmp.Diff(server, ours)
}

// checkOtherRoutes checks the two other ways to a catalog: from SHOW CREATE TABLE, and from stored JSON.
func (f *follower) checkOtherRoutes() {
	f.t.Helper()
	read, _, err := ddl.ReadServer(querier(f.judge), notBuiltIn)
	stack.Check(f.t, err)
	if diff := f.differences(read); diff != "" {
		f.t.Errorf("ReadServer (-server +catalog):\n%s", diff)
	}
	var stored []schemas.Definition
	stack.Check(f.t, json.Unmarshal(stack.Must(json.Marshal(f.stored))(f.t), &stored))
	if diff := cmp.Diff(f.catalog.Definitions(), ddl.NewCatalog(false, stored).Definitions()); diff != "" {
		f.t.Errorf("replay of the stored definitions (-followed +replayed):\n%s", diff)
	}
}
