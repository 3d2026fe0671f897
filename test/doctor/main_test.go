package doctor

import (
	"testing"

	"github.com/binwire/binwire/test/doctor/clinic"
	"github.com/binwire/binwire/test/stack"
)

var (
	db     *stack.MySQL
	broker *stack.Kafka
)

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		db, broker, err = stack.StartBoth(stack.MySQLConfig{}, stack.KafkaConfig{})
		return err
	})
}

// shop makes a database with the tables orders and people, and returns a case that captures it.
func shop(t *testing.T, name string) *clinic.Case {
	stack.Check(t, db.Exec("CREATE DATABASE "+name+"; USE "+name+`;
		CREATE TABLE orders (id INT PRIMARY KEY); CREATE TABLE people (id BIGINT PRIMARY KEY, email VARCHAR(40), ssn CHAR(9), note TEXT);
		INSERT INTO people VALUES (9007199254740993, 'ann@example.com', '078051120', '<b>née</b>')`))
	return clinic.New(t, db, name)
}
