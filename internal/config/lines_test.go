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
	_, err := ReadWorker(save(t, "\ufeff# ours\r\ngroup.id=a\r\n\r\nsecurity.protocol=\"SSL\"\r\nsession.timeout.ms=9000 # short\r\n"))
	for _, part := range []string{"\nline 4: security.protocol=", "the quotes count", "\nline 5: session", "a line of its own", "\nbootstrap.servers is not set"} {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%q is missing from %v", part, err)
		}
	}
}
