// Command demo starts MySQL with some rows, Kafka and binwire, changes the rows, and prints
// the events that it reads back from Kafka. It leaves nothing running.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/stack"
)

const topic = "shop.gmall.base_trademark"

const schema = `CREATE DATABASE gmall;
CREATE TABLE gmall.base_trademark (
  id       BIGINT       NOT NULL PRIMARY KEY,
  tm_name  VARCHAR(100) NOT NULL,
  logo_url VARCHAR(200)
);
INSERT INTO gmall.base_trademark VALUES (1, '华为', '/static/huawei.png'), (2, '小米', NULL)`

// existingRows counts those that the schema inserts.
const existingRows = 2

// changes are the statements to run, and how many records each one makes.
var changes = []struct {
	statement string
	records   int
}{
	{"INSERT INTO gmall.base_trademark VALUES (3, '联想', '/static/lenovo.png')", 1},
	{"UPDATE gmall.base_trademark SET logo_url = '/static/xiaomi.png' WHERE tm_name = '小米'", 1},
	{"DELETE FROM gmall.base_trademark WHERE tm_name = '华为'", 2},
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run() error {
	heading("Starting MySQL and Kafka")
	db, broker, err := stack.StartBoth(stack.MySQLConfig{}, stack.KafkaConfig{})
	if err != nil {
		return err
	}
	defer db.Close()
	defer broker.Close()
	fmt.Printf("MySQL is on %s, and Kafka on %s.\n\n%s\n", db.Addr(), broker.Addr(), schema)
	if err := db.Exec(schema); err != nil {
		return err
	}

	heading("Building and starting binwire")
	worker, err := stack.StartWorker(broker, stack.WorkerConfig{
		Properties: []string{"key.converter.schemas.enable=false", "value.converter.schemas.enable=false"},
	})
	if err != nil {
		return err
	}
	defer worker.Close()
	config := db.Connector("shop", "gmall")
	delete(config, "snapshot.mode") // The default reads the existing rows first.
	if err := register(worker, config); err != nil {
		return err
	}
	if err := showChanges(db, broker); err != nil {
		return err
	}

	heading("Done: stopping the servers and removing their data")
	return worker.Stop()
}

func register(worker *stack.Worker, config stack.Config) error {
	const name = "gmall"
	body, err := json.MarshalIndent(map[string]any{"name": name, "config": config}, "", "  ")
	if err != nil {
		return err
	}
	fmt.Printf("POST %s/connectors\n%s\n", worker.URL, body)
	return worker.Register(name, config)
}

func showChanges(db *stack.MySQL, broker *stack.Kafka) error {
	heading("The rows that the table already held")
	shown, err := showRecords(broker, 0, existingRows)
	if err != nil {
		return err
	}
	for _, change := range changes {
		time.Sleep(time.Second) // For the eye to keep up.
		heading(change.statement)
		if err := db.Exec(change.statement); err != nil {
			return err
		}
		if shown, err = showRecords(broker, shown, change.records); err != nil {
			return err
		}
	}
	return nil
}

// showRecords waits for more records than have been shown, prints them, and returns the new total.
func showRecords(broker *stack.Kafka, shown, more int) (int, error) {
	records, err := broker.Await(shown+more, topic)
	if err != nil {
		return 0, err
	}
	for _, record := range records[shown:] {
		if err := showRecord(record); err != nil {
			return 0, err
		}
	}
	return len(records), nil
}

func showRecord(record *kgo.Record) error {
	fmt.Printf("%s, offset %d, key %s\n", record.Topic, record.Offset, record.Key)
	if record.Value == nil {
		fmt.Println("null (a tombstone, which lets Kafka compact the key away)")
		return nil
	}
	value, err := fieldPerLine(record.Value)
	fmt.Printf("%s\n\n", value)
	return err
}

// fieldPerLine breaks a JSON object before each of its own fields, and leaves their text as it is.
func fieldPerLine(object []byte) ([]byte, error) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	var lines [][]byte
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		lines = append(lines, fmt.Appendf(nil, "  %q: %s", name, value))
	}
	return fmt.Appendf(nil, "{\n%s\n}", bytes.Join(lines, []byte(",\n"))), nil
}

func heading(text string) { fmt.Printf("\n==> %s\n\n", text) }
