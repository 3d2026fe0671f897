// Package stack runs real servers for tests, the demo and the benchmark: MySQL, MariaDB,
// Kafka, Kafka Connect with Debezium, and binwire's own worker.
//
// Each is installed on first use under the user's cache directory, which takes a conda
// client, and apt for MariaDB, but not root; a JDK and Maven are installed too if the machine
// has none. It listens on a free loopback port and keeps its data in a temporary directory.
// Close ends it and removes that data; so does the death of the program that started it,
// whatever the cause.
//
// The database is MySQL 8.4, unless a test names its Version or the environment variable
// BINWIRE_TEST_SERVER names another: 8.0, 9 or mariadb.
//
// A package shares its servers through TestMain:
//
//	func TestMain(m *testing.M) {
//		stack.Main(m, func() (err error) {
//			db, broker, err = stack.StartBoth(stack.MySQLConfig{}, stack.KafkaConfig{})
//			return err
//		})
//	}
//
// A test owns a server through Use, which also shows the server's log if the test fails:
//
//	worker := stack.Use(stack.StartWorker(broker, stack.WorkerConfig{}))(t)
//	stack.Check(t, db.Exec("CREATE DATABASE shop; CREATE TABLE shop.item (id INT PRIMARY KEY)"))
//	stack.Check(t, worker.Register("shop", db.Connector("prefix", "shop")))
//	stack.Check(t, db.Exec("INSERT INTO shop.item VALUES (1)"))
//	records := stack.Must(broker.Await(1, "prefix.shop.item"))(t)
//
// StartBrokers starts a cluster, and Build makes a binary with other flags, for WorkerConfig.
//
// Every server can be stopped, killed, frozen and started again on its port; see Server.
// Every wait is bounded by Patience. The servers are started afresh by each run, so run
// tests that use binwire's binary with -count=1: go test cannot see that it has changed.
package stack
