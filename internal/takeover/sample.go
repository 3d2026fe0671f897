package takeover

import (
	"bytes"
	"context"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/internal/mysql"
)

const (
	// sampleDepth is how many offsets are read at the end of each topic.
	sampleDepth = 8
	// No further topic is read once a sample has one of these sizes.
	maxSampleRecords, maxSampleBytes = 2000, 16 << 20
)

// sample returns the last records of each topic's longest partition. A topic that is missing has none.
func sample(ctx context.Context, cluster config.Kafka, topics []string) (records []kafka.Record, err error) {
	err = withClient(ctx, cluster, func(ctx context.Context, client *kafka.Client, progress func()) error {
		counts, err := client.PartitionCounts(ctx, topics)
		size := 0
		for topic, count := range counts {
			if err != nil || len(records) >= maxSampleRecords || size >= maxSampleBytes {
				break
			}
			err = readEnd(ctx, client, topic, count, func(r *kafka.Record) error {
				kept := kafka.Record{Key: bytes.Clone(r.Key), Value: bytes.Clone(r.Value)}
				for _, header := range r.Headers {
					kept.Headers = append(kept.Headers, kafka.Header{Key: header.Key, Value: bytes.Clone(header.Value)})
				}
				records, size = append(records, kept), size+len(r.Key)+len(r.Value)
				return nil
			})
			progress()
		}
		return err
	})
	return records, err
}

func readEnd(ctx context.Context, client *kafka.Client, topic string, count int32, visit func(*kafka.Record) error) error {
	ends, err := client.EndOffsets(ctx, kafka.AllPartitions(topic, count))
	if err != nil {
		return err
	}
	var longest kafka.TopicPartition
	for partition, end := range ends {
		if end > ends[longest] {
			longest = partition
		}
	}
	return client.Read(ctx, longest, ends[longest]-sampleDepth, ends[longest], kafka.Uncommitted, visit)
}

// decimalColumns names the captured columns whose form decimal.format decides.
func decimalColumns(ctx context.Context, settings *config.Connector) (map[string]bool, error) {
	names := map[string]bool{}
	if settings.Format.Types.Decimal != config.DecimalPrecise {
		return names, nil
	}
	conn, err := mysql.Dial(ctx, settings.Database)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	rows, err := conn.Query("SELECT table_schema, table_name, column_name FROM information_schema.columns WHERE data_type = 'decimal'")
	for _, row := range rows {
		if settings.Filter.Table(row[0], row[1]) {
			names[row[0]+"."+row[1]+"."+row[2]], names[row[2]] = true, true
		}
	}
	return names, err
}
