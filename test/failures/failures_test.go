package failures

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/binwire/binwire/test/stack"
)

const exactlyOnce = "exactly.once.source.support=enabled"

// smallSegments makes a topic refuse a batch of over 1 MiB, although its max.message.bytes allows it.
var smallSegments = map[string]*string{"segment.bytes": new("1048576"), "max.message.bytes": new("5000000")}

var largeRequests = stack.Config{"producer.override.max.request.size": "5000000"}

func TestARowThatCannotBePublishedStopsUntilThereAreDeadLetters(t *testing.T) {
	for name, c := range map[string]struct {
		topic  map[string]*string
		config stack.Config
		worker []string
		row    string
		wayOn  string
	}{
		"unconvertible": {config: stack.Config{"column.exclude.list": `.*\.id`}, row: misdated(2), wayOn: "event.converting.failure.handling.mode"},
		"tolerated":     {config: stack.Config{"errors.tolerance": "all"}, row: misdated(2), wayOn: "2026-02-31"},
		"request":       {config: stack.Config{"event.processing.failure.handling.mode": "warn"}, row: noisy(2, 900), wayOn: "max.request.size"},
		"topic":         {topic: map[string]*string{"max.message.bytes": new("20000")}, row: noisy(2, 30), wayOn: "allows 20000"},
		"broker":        {topic: smallSegments, config: largeRequests, row: noisy(2, 900), wayOn: "the broker has refused"},
		"transactional": {worker: []string{exactlyOnce}, topic: smallSegments, config: largeRequests, row: noisy(2, 900), wayOn: "the broker has refused"},
	} {
		t.Run(name, func(parent *testing.T) {
			t := newTrial(parent, "stop_"+name, c.worker...)
			t.createTopic(c.topic)
			t.register(c.config)
			t.exec(good(1), c.row, good(3))
			t.expectStop(t.name+".item (id=2) at ", "GTID", c.wayOn, "errors.deadletterqueue.topic.name", "set its offset")

			stack.Check(t, t.worker.Update(t.name, t.config.With(c.config).With(t.tolerant())))
			t.expectLetters(2)
			t.exec(good(4))
			t.expectRows(1, 3, 4)
			t.awaitStatus("dead-letter topic")
		})
	}
}

func TestADeadLetterTellsOfItsRowAndCause(parent *testing.T) {
	t := newTrial(parent, "letter")
	t.register(t.tolerant().With(stack.Config{
		"errors.deadletterqueue.context.headers.enable": "true", "errors.log.enable": "true", "errors.log.include.messages": "true",
		"column.mask.with.3.chars": ".*secret",
	}))
	t.exec(misdated(1), good(2), "UPDATE item SET id = 3, pad = "+noise(900)+" WHERE id = 2", good(4))
	letters := t.expectLetters(1, 3)
	t.expectRows(2, 4) // neither half of the change of key

	whole := func(r *kgo.Record) string { return fmt.Sprintf("%s %s", r.Value, r.Headers) }
	expectPhrases(t, whole(letters[0]), `"after":{"day":"2026-02-31","id":"1","pad":"0x00ff"}`, `"withheld":["secret"]`, `"op":"c"`, `"gtid":"`,
		"{__binwire.error.cause cannot publish letter.item (id=1)", "{__binwire.error.table letter.item}", "{__binwire.error.position ",
		"{__connect.errors.topic letter.letter.item}", "{__connect.errors.connector.name letter}", "{__connect.errors.stage VALUE_CONVERTER}")
	expectPhrases(t, whole(letters[1]), `"before":{"day":null,"id":"2","pad":null}`, `"too_large":["after.pad"]`, "{__connect.errors.stage KAFKA_PRODUCE}")
	expectPhrases(t, t.worker.Log(), "0x00ff", "(id=?)")
	if strings.Contains(whole(letters[0])+t.worker.Log(), "hunter2") {
		t.Error("a masked value is in the dead letter or the log")
	}
}

func TestATombstoneThatFailsLeavesItsDeleteAcrossKills(parent *testing.T) {
	t := newTrial(parent, "tombstone")
	t.register(t.tolerant().With(stack.Config{
		"include.schema.changes": "false", "errors.deadletterqueue.context.headers.enable": "true", "errors.log.include.messages": "true",
		"transforms":             "unwrap,mask",
		"transforms.unwrap.type": "io.debezium.transforms.ExtractNewRecordState", "transforms.unwrap.delete.tombstone.handling.mode": "rewrite-with-tombstone",
		"transforms.mask.type": "org.apache.kafka.connect.transforms.MaskField$Value", "transforms.mask.fields": "secret",
	}))
	const rounds, perRound = 3, 100
	var rows []int
	for round := range rounds + 1 {
		stack.Must(t.worker.AwaitTask(t.name, "RUNNING"))(t)
		written := make(chan error)
		var statements []string
		for id := round * perRound; id < (round+1)*perRound; id++ {
			statements, rows = append(statements, fmt.Sprintf("INSERT INTO item (id, secret) VALUES (%d, 'hunter2'); DELETE FROM item", id)), append(rows, id, id)
		}
		go func() { written <- db.Exec(t.script(statements)) }()
		if round < rounds {
			stack.Must(broker.Await(round*perRound+1, t.name+"-dead"))(t)
			t.worker.Kill()
			stack.Check(t, t.worker.Start())
		}
		stack.Check(t, <-written)
	}
	t.expectRows(rows...)
	letters := stack.Must(broker.Await(len(rows)/2, t.name+"-dead"))(t)
	first := fmt.Sprintf("%s %s", letters[0].Value, letters[0].Headers)
	expectPhrases(t, first, "only the tombstone fails", `"withheld":["secret"]`, "{__connect.errors.stage TRANSFORMATION}")
	if leaks := strings.Contains(first+t.worker.Log(), "hunter2"); leaks || len(letters) != len(rows)/2 {
		t.Errorf("there are %d letters for %d deletes; the masked value is shown: %t", len(letters), len(rows)/2, leaks)
	}
}

func TestARowThatIsPassedOverMarksItsTableForGood(parent *testing.T) {
	t := newTrial(parent, "passed")
	t.register(stack.Config{"event.processing.failure.handling.mode": "skip"})
	t.exec(good(1), misdated(2), good(3))
	t.expectRows(1, 3)
	stack.Check(t, t.worker.Stop())
	stack.Check(t, t.worker.Start())
	t.exec(good(4))
	t.expectRows(1, 3, 4)
	t.awaitStatus("passed.item (id=2)")
}

func TestKillsRepeatNoRowAndNoDeadLetter(t *testing.T) {
	for name, properties := range map[string][]string{"idempotent": nil, "transactional": {exactlyOnce}} {
		t.Run(name, func(parent *testing.T) {
			t := newTrial(parent, "kill_"+name, properties...)
			t.createTopic(smallSegments)
			t.register(t.tolerant().With(largeRequests).With(stack.Config{"provide.transaction.metadata": "true"}))
			random := rand.New(rand.NewPCG(1, 2))
			var rows, letters []int
			const rounds, perRound = 4, 150
			for round := range rounds {
				var statements []string
				for id := round * perRound; id < (round+1)*perRound; id++ {
					switch {
					case id%perRound == 100:
						statements, letters = append(statements, noisy(id, 900)), append(letters, id)
					case random.IntN(4) == 0:
						statements, letters = append(statements, misdated(id)), append(letters, id)
					default:
						statements, rows = append(statements, good(id)), append(rows, id)
					}
				}
				// The kill comes between two checkpoints, while rows are being written.
				written := make(chan error)
				stack.Must(t.worker.AwaitTask(t.name, "RUNNING"))(t)
				go func() { written <- db.Exec(t.script(statements)) }()
				time.Sleep(time.Duration(50+random.IntN(250)) * time.Millisecond)
				t.worker.Kill()
				stack.Check(t, <-written)
				stack.Check(t, t.worker.Start())
			}
			t.exec(good(rounds*perRound), misdated(rounds*perRound+1))
			t.expectLetters(append(letters, rounds*perRound+1)...)
			t.expectRows(append(rows, rounds*perRound)...)
		})
	}
}

func TestARecreatedTopicIsNoticedThoughRefilled(parent *testing.T) {
	t := newTrial(parent, "recreated")
	t.register(nil)
	t.exec(good(1))
	t.expectRows(1)
	stack.Check(t, t.worker.StopConnector(t.name))

	admin := stack.Must(broker.Admin())(t)
	defer admin.Close()
	stack.Must(admin.DeleteTopic(t.Context(), t.topic()))(t)
	t.createTopic(nil)
	client := stack.Must(broker.Client())(t)
	defer client.Close()
	for range 2 {
		stack.Check(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: t.topic(), Key: []byte(`{"id":1}`)}).FirstErr())
	}
	stack.Check(t, t.worker.Resume(t.name))
	t.awaitStatus("Kafka lost records of topic " + t.topic())
}

func TestATopicThatStopsKeepingOurCompressionRefusesNoRow(parent *testing.T) {
	t := newTrial(parent, "recompressed")
	t.createTopic(map[string]*string{"max.message.bytes": new("100000")})
	t.register(nil)
	ids := []int{0}
	t.exec(good(0))
	t.expectRows(0)
	// The rows compress a hundredfold, so a batch that the topic takes as it is holds far more than its limit.
	write := func() {
		t.exec(fmt.Sprintf("INSERT INTO item (id, pad) WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 899) "+
			"SELECT %d + i, REPEAT('x', 2000) FROM n", len(ids)), noisy(len(ids)+900, 60))
		for range 901 {
			ids = append(ids, len(ids))
		}
		t.expectRows(ids...)
	}
	write()
	admin := stack.Must(broker.Admin())(t)
	defer admin.Close()
	stack.Must(admin.AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "compression.type", Value: new("uncompressed")}}, t.topic()))(t)
	write()
	write()
	if log := t.worker.Log(); !strings.Contains(log, "a batch of ") {
		t.Errorf("the broker has refused no batch:\n%s", log)
	}
}
