package config

import (
	"slices"
	"testing"
)

func TestSideTopicsAreThoseThatTheTransformsGive(t *testing.T) {
	c, err := ParseConnector(map[string]string{
		"name": "shop", "connector.class": MySQLConnector, "topic.prefix": "shop",
		"database.hostname": "db", "database.user": "cdc", "database.server.id": "7",
		"heartbeat.interval.ms": "1000", "notification.enabled.channels": "sink", "notification.sink.topic.name": "notes",
		"transforms": "route", "transforms.route.type": "org.apache.kafka.connect.transforms.RegexRouter",
		"transforms.route.regex": "(.+)", "transforms.route.replacement": "eu.$1",
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if have, want := c.SideTopics(), []string{"eu.shop", "eu.__debezium-heartbeat.shop", "eu.notes"}; !slices.Equal(have, want) {
		t.Errorf("the topics are %q, want %q", have, want)
	}
}
