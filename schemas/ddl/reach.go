package ddl

import "github.com/binwire/binwire/schemas"

// Writes lists the tables whose rows a statement of the kind Write, or one that WritesRows, may have
// changed. If there may be others, untold says why, in words that can follow "writes".
func (c *Catalog) Writes(s *Statement) (tables []schemas.TableID, untold string) {
	for _, id := range s.Tables {
		tables = append(tables, c.fold(id))
	}
	if len(tables) == 0 {
		return nil, "tables that it does not name"
	}
	return tables, ""
}
