//go:build peers

package avro_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/linkedin/goavro/v2"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/binwire/binwire/test/stack"
	"github.com/binwire/binwire/test/verify/lab"
)

var (
	servers  lab.Servers
	registry *stack.Registry
)

func TestMain(m *testing.M) {
	stack.Main(m, func() (err error) {
		var starting errgroup.Group
		starting.Go(func() (err error) {
			registry, err = stack.StartRegistry()
			return err
		})
		starting.Go(func() (err error) {
			if servers.DB, servers.Broker, err = stack.StartBoth(stack.MySQLConfig{}, stack.KafkaConfig{Properties: []string{"num.partitions=3"}}); err == nil {
				servers.Worker, err = stack.StartWorker(servers.Broker, stack.WorkerConfig{})
			}
			return err
		})
		return starting.Wait()
	})
}

// items has no default that goavro refuses.
var items = strings.Replace(lab.Items, "NOT NULL DEFAULT 1.50", "NOT NULL DEFAULT (1.50)", 1)

// The tests run one at a time, since the registry's database fails when two register schemas at once.
func TestAvroIsReadAndRepairedAcrossDDL(t *testing.T) {
	inHeaders := registry.ApicurioAvro()
	for _, converter := range []string{"key", "value"} {
		prefix := converter + ".converter.apicurio.registry."
		inHeaders[prefix+"headers.enabled"], inHeaders[prefix+"as-confluent"], inHeaders[prefix+"use-id"] = "true", "false", "globalId"
	}
	for name, settings := range map[string]stack.Config{
		"confluent": registry.ConfluentAvro(), "apicurio": registry.ApicurioAvro(), "ids in headers": inHeaders,
		"null": registry.ConfluentAvro().With(lab.Unwrap("tombstone")), "rewrite": inHeaders.With(lab.Unwrap("rewrite")),
	} {
		t.Run(name, func(t *testing.T) {
			l := lab.New(t, servers, items).Connect(settings)
			l.Exec(lab.Changes)
			l.Tamper(lab.Tampering)
			if l.Mends(lab.Tampered...); name == "apicurio" {
				wantCleanChangelog(t, l)
			}
			l.Exec(strings.Join(lab.Alterations, "; "))
			l.AfterAlterations("price", "note")
		})
	}
}

func TestAnAvroRepairDoesNotPublishWhatIsMaskedByNow(t *testing.T) {
	lab.MaskLater(t, servers, registry.ConfluentAvro())
}

// wantCleanChangelog has goavro read the topic, whose records name their schemas by content id.
func wantCleanChangelog(t *testing.T, l *lab.Lab) {
	t.Helper()
	codecs, rows := map[uint32]*goavro.Codec{}, map[string]any{}
	stack.Check(t, l.Broker.Scan(stack.Committed, func(r *kgo.Record) {
		if r.Value == nil {
			return
		}
		id := binary.BigEndian.Uint32(r.Value[1:])
		if codecs[id] == nil {
			answer := stack.Must(http.Get(fmt.Sprintf("%s/ids/contentIds/%d/", registry.ApicurioURL(), id)))(t)
			defer func() { _ = answer.Body.Close() }()
			codecs[id] = stack.Must(goavro.NewCodec(string(stack.Must(io.ReadAll(answer.Body))(t))))(t)
		}
		decoded, rest, err := codecs[id].NativeFromBinary(r.Value[5:])
		change, _ := decoded.(map[string]any)
		if err != nil || len(rest) > 0 || !reflect.DeepEqual(change["before"], rows[string(r.Key)]) {
			t.Errorf("%v follows %v (%v)", change, rows[string(r.Key)], err)
		}
		rows[string(r.Key)] = change["after"]
	}, l.Topic("item")))
}
