package worker

import (
	"testing"

	"github.com/binwire/binwire/internal/kafka"
)

func TestPlaceKeepsTheLatestOwner(t *testing.T) {
	for owner, claims := range map[string][3]string{
		"a:1": {`{"owned_in":0}`, `{"owned_in":0}`, `{"owned_in":0}`},
		"b:1": {`{"owned_in":3}`, `{"owned_in":4}`, `{"owned_in":0}`},
		"c:1": {``, `not JSON`, `{"owned_in":1}`},
	} {
		assignments := place([]kafka.GroupMember{
			{ID: "3", InstanceID: "c:1", Metadata: []byte(claims[2])},
			{ID: "1", InstanceID: "a:1", Metadata: []byte(claims[0])},
			{ID: "2", InstanceID: "b:1", Metadata: []byte(claims[1])},
		})
		for _, member := range []string{"1", "2", "3"} {
			if have := string(assignments[member]); have != `{"owner":"`+owner+`"}` {
				t.Errorf("with %q, member %s is told %s", claims, member, have)
			}
		}
	}
}
