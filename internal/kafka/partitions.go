package kafka

// AllPartitions lists, in order, the partitions of a topic that has count of them.
func AllPartitions(topic string, count int32) []TopicPartition {
	partitions := make([]TopicPartition, count)
	for i := range count {
		partitions[i] = TopicPartition{topic, i}
	}
	return partitions
}
