package config

import (
	"fmt"
	"maps"
	"strings"
)

// Peer is what moving a connector needs of a Java worker's properties.
type Peer struct {
	Kafka        Kafka
	OffsetsTopic string
	// Converters holds, for key.converter, value.converter and header.converter, the class and its options.
	Converters map[string]map[string]string
}

// ReadPeer reads a Java worker's properties file. It passes over all that only running a worker would need.
func ReadPeer(path string) (*Peer, error) {
	given, err := ReadProperties(path)
	if err != nil {
		return nil, err
	}
	peer := &Peer{OffsetsTopic: strings.TrimSpace(given["offset.storage.topic"]), Converters: map[string]map[string]string{}}
	found := clientRows("", itself[Kafka]).parse(given, &peer.Kafka)
	peer.Kafka.checkLogin("", "", found)
	if err := found.err(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, converter := range []string{"key.converter", "value.converter", "header.converter"} {
		if isSet(given, converter) {
			peer.Converters[converter] = maps.Clone(given)
			maps.DeleteFunc(peer.Converters[converter], func(key, _ string) bool { return key != converter && !strings.HasPrefix(key, converter+".") })
		}
	}
	return peer, nil
}
