package schemas

// Definition is what one statement made of one table or database. Replaying
// definitions in order, the last for each ID winning, rebuilds a catalog.
type Definition struct {
	// ID has an empty Name for a database.
	ID      TableID `json:"id"`
	Dropped bool    `json:"dropped,omitempty"`
	Table   *Table  `json:"table,omitempty"`
	// Charset is a database's default character set.
	Charset string `json:"charset,omitempty"`
	// DeclaredCharset is Charset as the DDL spelled it.
	DeclaredCharset string `json:"declared_charset,omitempty"`
	// Program is set, in place of Table, for a view, trigger or stored routine. A view shares the
	// tables' names. The Name of the others begins with a NUL and their kind, as no table's can.
	Program *Program `json:"program,omitempty"`
}

// Program is what a view, trigger or stored routine can do to rows.
type Program struct {
	// On is the table of a trigger.
	On TableID `json:"on,omitzero"`
	// Events names those of INSERT, UPDATE and DELETE that fire a trigger. If it is empty, any may.
	Events string `json:"events,omitempty"`
	// Writes lists the tables and views that it changes.
	Writes []TableID `json:"writes,omitempty"`
	// Reads lists those that it selects from.
	Reads []TableID `json:"reads,omitempty"`
	// Calls lists procedures, and whatever may be a stored function, under their IDs as Definitions.
	Calls []TableID `json:"calls,omitempty"`
	// Unknown says why those lists are not known.
	Unknown string `json:"unknown,omitempty"`
}
