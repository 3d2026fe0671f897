package lab

import (
	"bytes"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/stack"
)

// People is a table with a secret in each column that Masks hides.
const People = `CREATE TABLE person (id INT PRIMARY KEY, card VARCHAR(40) NOT NULL, phone VARCHAR(20), story TEXT, pin VARCHAR(20));
	INSERT INTO person VALUES (1, 'secret1', 'secret2', 'long secret3', 'secret4'), (2, 'secret5', 'secret6', 'long secret7', 'secret8')`

// Masks hide a column of People in each way.
var Masks = stack.Config{
	"column.mask.hash.SHA-256.with.salt.pepper": "LAB.person.card", "column.mask.with.3.chars": "LAB.person.phone",
	"column.truncate.to.4.chars": "LAB.person.story", "column.exclude.list": "LAB.person.pin",
}

// MaskLater publishes People in the clear, adds Masks to some settings, and wants no secret in the records of a repair.
func MaskLater(t *testing.T, servers Servers, settings stack.Config) {
	t.Helper()
	l := New(t, servers, People).Connect(settings)
	l.Restart(Masks.With(settings))
	l.Tamper("DELETE FROM person WHERE id = 2")
	l.Mends("different person id=1 card phone story", "extra person id=2")
	repairs := 0
	stack.Check(t, l.Broker.Scan(stack.Committed, func(r *kgo.Record) {
		if r.Value == nil || r.Headers[len(r.Headers)-1].Key != "__binwire.repair" {
			return
		}
		if repairs++; bytes.Contains(r.Value, []byte("secret")) {
			t.Errorf("the repair has published %q", r.Value)
		}
	}, l.Topic("person")))
	if repairs != 2 {
		t.Errorf("the topic has %d values of the repair", repairs)
	}
}
