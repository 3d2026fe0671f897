package stack

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// KafkaScripts writes kafka-acls.sh and kafka-configs.sh into a directory. They run Kafka's own tools.
func KafkaScripts(dir string) error {
	for script, class := range map[string]string{"kafka-acls.sh": "org.apache.kafka.tools.AclCommand", "kafka-configs.sh": "org.apache.kafka.tools.ConfigCommand"} {
		command, err := kafkaCommand(nil, class)
		if err != nil {
			return err
		}
		text := "#!/bin/sh\nexec '" + strings.Join(command, "' '") + "' \"$@\"\n"
		if err := os.WriteFile(filepath.Join(dir, script), []byte(text), 0o700); err != nil {
			return err
		}
	}
	return nil
}

// AddProperties adds to or overrides the broker's properties, from its next start on.
func (k *Kafka) AddProperties(properties ...string) error {
	file := filepath.Join(k.Dir, "server.properties")
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return writeLines(file, append([]string{string(text)}, properties...)...)
}

// RemoveOption takes an option from mysqld, from its next start on.
func (db *MySQL) RemoveOption(option string) {
	db.command = slices.DeleteFunc(db.command, func(given string) bool { return given == option })
}
