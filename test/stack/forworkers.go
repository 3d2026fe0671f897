package stack

import (
	"flag"
	"strconv"
)

// StartForWorkers is StartBoth for the TestMain of a package whose tests each run workers of their own. It builds
// binwire first. Such tests mostly wait, so it lets more of them run at once than there are cores.
func StartForWorkers(testsAtOnce int, config KafkaConfig) (*MySQL, *Kafka, error) {
	if err := flag.Set("test.parallel", strconv.Itoa(testsAtOnce)); err != nil {
		return nil, nil, err
	}
	if _, err := Binary(); err != nil {
		return nil, nil, err
	}
	return StartBoth(MySQLConfig{}, config)
}
