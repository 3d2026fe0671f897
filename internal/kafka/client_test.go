package kafka

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/binwire/binwire/internal/config"
)

// test/kafka has a real broker. This one stands for those that cannot be had there.
type standIn struct {
	address *net.TCPAddr
	release *kversion.Versions
	// amend changes an answer, in which the broker leads partition 0 of the topic "t". The calls come one at a time.
	amend func(kmsg.Response)
	mu    sync.Mutex
}

func startStandIn(t *testing.T, release *kversion.Versions, amend func(kmsg.Response)) config.Kafka {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	s := &standIn{address: listener.Addr().(*net.TCPAddr), release: release, amend: amend}
	go func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			go s.serve(socket)
		}
	}()
	return config.Kafka{Brokers: []string{s.address.String()}}
}

func (s *standIn) serve(socket net.Conn) {
	defer func() { _ = socket.Close() }()
	for {
		var size uint32
		if binary.Read(socket, binary.BigEndian, &size) != nil {
			return
		}
		request := make([]byte, size)
		if _, err := io.ReadFull(socket, request); err != nil {
			return
		}
		header := cursor{rest: request}
		answer := s.answer(header.int16(), header.int16())
		frame := append(make([]byte, 4), header.take(4)...)
		if answer.IsFlexible() {
			frame = append(frame, 0)
		}
		frame = answer.AppendTo(frame)
		binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
		if _, err := socket.Write(frame); err != nil {
			return
		}
	}
}

func (s *standIn) answer(key, version int16) kmsg.Response {
	answer := kmsg.ResponseForKey(key)
	answer.SetVersion(version)
	switch answer := answer.(type) {
	case *kmsg.ApiVersionsResponse:
		s.release.EachMaxKeyVersion(func(key, newest int16) {
			answer.ApiKeys = append(answer.ApiKeys, kmsg.ApiVersionsResponseApiKey{ApiKey: key, MaxVersion: newest})
		})
	case *kmsg.MetadataResponse:
		answer.Brokers = []kmsg.MetadataResponseBroker{{Host: s.address.IP.String(), Port: int32(s.address.Port)}}
		answer.Topics = []kmsg.MetadataResponseTopic{{Topic: new("t"), Partitions: make([]kmsg.MetadataResponseTopicPartition, 1)}}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.amend(answer)
	return answer
}

func connectTo(t *testing.T, cluster config.Kafka) (context.Context, *Client) {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	t.Cleanup(cancel)
	client := NewClient(Options{Cluster: cluster})
	t.Cleanup(client.Close)
	return ctx, client
}

func TestAQuotasPauseIsSatOut(t *testing.T) {
	const pause = 200 * time.Millisecond
	batch, fetches := peerBatch(t, kmsg.RecordBatch{}, codecs[0], 2, smallRecords()), 0
	ctx, client := connectTo(t, startStandIn(t, kversion.Stable(), func(answer kmsg.Response) {
		switch answer := answer.(type) {
		case *kmsg.CreateTopicsResponse:
			answer.ThrottleMillis = milliseconds(pause)
		case *kmsg.FetchResponse:
			if fetches++; fetches == 2 {
				answer.Topics = []kmsg.FetchResponseTopic{{Topic: "t", Partitions: []kmsg.FetchResponseTopicPartition{{HighWatermark: 2, RecordBatches: batch}}}}
			} else {
				answer.ThrottleMillis = milliseconds(pause)
			}
		}
	}))
	var got []Record
	started := time.Now()
	if err := client.Read(ctx, TopicPartition{Topic: "t"}, 0, 2, Committed, collectInto(&got)); err != nil || len(got) != 2 || time.Since(started) < pause {
		t.Errorf("read %d records in %v: %v", len(got), time.Since(started), err)
	}
	started = time.Now()
	if _, err := client.roundTrip(ctx, client.bootstrap[0], TopicSpec{}.request([]string{"u"}, nil), 0); err != nil || time.Since(started) < pause {
		t.Errorf("created a topic in %v: %v", time.Since(started), err)
	}

	ctx, cancel := context.WithTimeout(ctx, 5*pause)
	defer cancel()
	if err := client.Read(ctx, TopicPartition{Topic: "t"}, 0, 2, Committed, collectInto(&got)); err == nil || !strings.Contains(err.Error(), "consumer_byte_rate") {
		t.Errorf("a read that is always throttled: %v", err)
	}
}

func TestKafka24IsTheOldestThatOffersEveryRequest(t *testing.T) {
	for release, suffices := range map[*kversion.Versions]bool{
		kversion.V0_10_0(): false, kversion.V1_1_0(): false, kversion.V2_3_0(): false,
		kversion.V2_4_0(): true, kversion.V3_0_0(): true, kversion.Stable(): true,
	} {
		ctx, client := connectTo(t, startStandIn(t, release, func(kmsg.Response) {}))
		link, err := client.dial(ctx, client.bootstrap[0])
		if err != nil {
			t.Fatal(err)
		}
		lacking := 0
		for api := range spoken {
			if _, err := link.version(api); err != nil {
				if lacking++; retriable(err) || !strings.Contains(err.Error(), "Kafka 2.4 or later") {
					t.Errorf("%s: %v", release.VersionGuess(), err)
				}
			}
		}
		if suffices != (lacking == 0) {
			t.Errorf("%s lacks %d requests", release.VersionGuess(), lacking)
		}
	}
}

func TestALoginIsRetriedOnlyIfItWasRefusedForItsRate(t *testing.T) {
	for reason, passes := range map[string]bool{"[74909301]: Too many connects": true, "[74909301]: Access denied": false} {
		logins := 0
		cluster := startStandIn(t, kversion.Stable(), func(answer kmsg.Response) {
			if answer, is := answer.(*kmsg.SASLAuthenticateResponse); is {
				if logins++; logins == 1 {
					answer.ErrorCode, answer.ErrorMessage = 58, &reason
				}
			}
		})
		cluster.Protocol, cluster.Mechanism = config.SASLPlaintext, config.Plain
		cluster.Login.Options = map[string]string{"username": "me", "password": "dummy"}
		ctx, client := connectTo(t, cluster)
		if _, err := client.ClusterID(ctx); passes != (err == nil) {
			t.Errorf("%s: %v", reason, err)
		}
	}
}
