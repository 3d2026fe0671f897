package config

import (
	"maps"
	"strings"
	"testing"
)

func TestKeysKnowTheirLines(t *testing.T) {
	for content, want := range map[string]Lines{
		"# a=1\\\r\n\r\n a = 1,\\\r\n b=2\r\nc:3\rd\\\\\ne 5\nend=\\ ":       {"a": 3, "c": 5, `d\\`: 6, "e": 7, "end": 8},
		"{\"config\":\r\n{\"a\": \"b\",\n\n\"b\"\n: 1, \"x.salt.s\": true}}": {"config": 1, "a": 2, "b": 4, "x.salt." + Mask: 5},
	} {
		if have, err := DecodeConnector(strings.NewReader(content)); err != nil || !maps.Equal(have.Lines, want) {
			t.Errorf("%q gives %v, %v", content, have.Lines, err)
		}
	}
}

func TestAWorkersProblemsNameTheirLines(t *testing.T) {
	_, err := ReadWorker(save(t, "\ufeff# ours\r\ngroup.id=a\r\n\r\nsecurity.protocol=TELNET\r\n"))
	if err == nil || !strings.Contains(err.Error(), "\nline 4: security.protocol=`TELNET`") || !strings.Contains(err.Error(), "\nbootstrap.servers is not set") {
		t.Error(err)
	}
}
