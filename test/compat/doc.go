// Package compat runs the same SQL past real Debezium and past binwire, and requires the same
// topics, partitions, keys, values and headers, byte for byte. It sets aside only the clocks,
// the run id, the header __binwire.id, and the partition and order of records with no key,
// which Kafka's producer scatters.
//
// Both run each of several configurations at once, into one broker. A RegexRouter
// puts Debezium's topics under a prefix, which changes no byte of a record.
//
// # Scripts
//
// Every testdata/*.sql is run, in the order of the names, on MySQL 8.4 with GTIDs, on MySQL 9 without,
// and on MariaDB. One whose name starts with mysql_ or ddl_ is only for MySQL, with mysql9_ only for
// MySQL 9, and with mariadb_ only for MariaDB. A script is SQL as the mysql client reads it, in two parts:
//
//	CREATE DATABASE shop;             -- runs before the connectors start
//	CREATE TABLE shop.item (id INT);
//	-- stream
//	INSERT INTO shop.item VALUES (1); -- runs once they are all streaming
//
// Each part has a session of its own, with no default database. A script makes its own databases,
// whose names start with its file's name. Those that start with ddl_ are captured only in the
// default handling modes, and those that start with departures only where binwire is
// given the options that bring Debezium's behaviour back.
//
// A statement that stops Debezium, or on which binwire departs from it with no such option,
// does not belong in a script: see differences_test.go and departures_test.go.
//
// After a failure, `go test -artifacts` keeps the records of both sides.
package compat
