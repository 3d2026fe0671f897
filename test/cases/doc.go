// Package cases runs the traps in testdata through the real worker and Kafka, and lets the
// database server judge what an independent consumer reads.
//
// Each file is SQL for a database of its own, case_NN: a set-up, the line "-- stream", and
// more statements. A statement ends with a semicolon at the end of a line. Two connectors
// watch. One is started before the set-up, and has "followed" the tables' definitions through
// the binlog. The other is started after it, has "read" them from the server, and must
// publish the set-up's rows as a snapshot, in the same bytes as the stream would.
//
// After every statement the tables are read with SELECT. Each published row must be one that
// its table held, each key's events must chain, and replaying a topic must pass through every
// committed state of its table. Only DDL may change rows without events.
//
// A statement may be followed by the events that it causes, all of them for each table named:
//
//	UPDATE lamps SET level = -3;
//	-- => lamps u {"id":1,"level":-3}
//
// The object holds some fields of the row, as they are published: of "before" for a delete,
// and else of "after". Tombstones are implied. A word before the arrow limits the line to
// some connectors: followed, read or again. The other lines that have a meaning are:
//
//	-- server: KIND        mysql or mariadb; the other cannot run this SQL
//	-- since: VERSION      the oldest MySQL that can
//	-- own server          the case shares no server; the SQL up to "-- set-up" prepares it
//	-- config: KEY=VALUE…  properties of every connector
//	-- again: KEY=VALUE…   two more connectors have these properties too, and may not stop
//	-- signalled           one more connector is asked for its snapshot through the signal table
//	-- stops: WORD…        the task must fail and say these words, but not before this line
//	-- offline             the connectors are stopped from here to the end, and then resumed
//	-- diverged: TABLE…    the tables that the status must list as diverged; else it lists none
//	-- status: WORD…       the status must have these words
//	-- cascades: TABLE     foreign keys change this table, which only MySQL 9 logs; elsewhere it must be diverged
//
// Every case always runs: on the server that BINWIRE_TEST_SERVER names if it can, and else on
// one that can. Its test's name says which.
package cases
