package kafka

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/produce"
)

const (
	// produceSize bounds a request of several batches, far below a broker's socket.request.max.bytes.
	produceSize = 4 << 20
	// usualRequestLimit is the default of that setting.
	usualRequestLimit = 100 << 20
	// allReplicas is acks=all.
	allReplicas = 0xffff
	// nullString is the length of a string that is null.
	nullString = 0xffff
)

// flight is one produce request. It has at most one batch of each partition.
type flight struct {
	lanes    []*lane
	batches  []*Batch // of lanes, in the same order
	started  time.Time
	link     *conn
	exchange *exchange
	response response // lacks its frame until the exchange is done
}

// outcome is what became of one batch in a flight.
type outcome struct {
	baseOffset int64
	err        error
}

// produceEncoder writes produce requests for one connection. Unlike kafka-go's, it does not copy the batches.
type produceEncoder struct {
	link            *conn
	version         int16
	transactionalID string
	framing         []byte // everything in the last request but its batches
}

func newProduceEncoder(link *conn, transactionalID string) (*produceEncoder, error) {
	version, err := link.version(protocol.Produce)
	return &produceEncoder{link: link, version: version, transactionalID: transactionalID}, err
}

func (e *produceEncoder) send(f *flight) {
	id := e.link.correlationID()
	f.response = response{broker: e.link.origin.broker, api: protocol.Produce, version: e.version}
	f.link, f.exchange = e.link, e.link.send(id, e.encode(id, f.batches), 0)
}

func (e *produceEncoder) encode(id int32, batches []*Batch) net.Buffers {
	batches = slices.SortedFunc(slices.Values(batches), func(a, b *Batch) int { return cmp.Compare(a.Topic, b.Topic) })
	out := e.appendHeader(e.framing[:0], id)
	topicCountAt := len(out)
	out = binary.BigEndian.AppendUint32(out, 0)

	cuts := make([]int, len(batches)) // where in the framing each batch goes
	payload, partitionCountAt := 0, 0
	for i, batch := range batches {
		if i == 0 || batch.Topic != batches[i-1].Topic {
			increment(out[topicCountAt:])
			out = appendString(out, batch.Topic)
			partitionCountAt = len(out)
			out = binary.BigEndian.AppendUint32(out, 0)
		}
		increment(out[partitionCountAt:])
		out = binary.BigEndian.AppendUint32(out, uint32(batch.Partition))
		out = binary.BigEndian.AppendUint32(out, uint32(batch.Size()))
		cuts[i], payload = len(out), payload+batch.Size()
	}
	binary.BigEndian.PutUint32(out, uint32(len(out)-4+payload))
	e.framing = out

	request, from := make(net.Buffers, 0, 2*len(batches)), 0
	for i, batch := range batches {
		request, from = append(request, out[from:cuts[i]], batch.wire), cuts[i]
	}
	return request
}

// appendHeader writes what comes before the topics, with the request's length left open.
func (e *produceEncoder) appendHeader(out []byte, id int32) []byte {
	out = appendRequestHeader(out, protocol.Produce, e.version, id, e.link.clientID)
	if e.transactionalID == "" {
		out = binary.BigEndian.AppendUint16(out, nullString)
	} else {
		out = appendString(out, e.transactionalID)
	}
	out = binary.BigEndian.AppendUint16(out, allReplicas)
	return binary.BigEndian.AppendUint32(out, uint32(milliseconds(brokerTimeout)))
}

func appendString(out []byte, s string) []byte {
	return append(binary.BigEndian.AppendUint16(out, uint16(len(s))), s...)
}

func increment(count []byte) { binary.BigEndian.PutUint32(count, binary.BigEndian.Uint32(count)+1) }

// outcomes waits for the flight's answer and returns an outcome for each of its lanes.
func (f *flight) outcomes() []outcome {
	answered, err := f.answers()
	outcomes := make([]outcome, len(f.lanes))
	for i, l := range f.lanes {
		var found bool
		if outcomes[i], found = answered[l.partition]; !found {
			outcomes[i].err = cmp.Or(err, f.response.malformed())
		}
	}
	return outcomes
}

func (f *flight) answers() (map[TopicPartition]outcome, error) {
	var err error
	if f.response.frame, err = f.exchange.wait(); err != nil {
		// So large a batch travels alone. A broker has no error code for it, and may just as well be down.
		if size := f.batches[0].Size(); size > usualRequestLimit {
			err = fmt.Errorf("%w; a broker also hangs up unless its socket.request.max.bytes is above this batch's %d bytes", err, size)
		}
		return nil, err
	}
	answer, err := decode[*produce.Response](f.response)
	if err != nil {
		return nil, err
	}
	if answer.ThrottleTimeMs > 0 {
		f.link.throttled(time.Duration(answer.ThrottleTimeMs) * time.Millisecond)
	}
	answered := make(map[TopicPartition]outcome, len(f.lanes))
	for _, topic := range answer.Topics {
		for _, partition := range topic.Partitions {
			message := partition.ErrorMessage
			if len(partition.RecordErrors) > 0 {
				message = cmp.Or(partition.RecordErrors[0].BatchIndexErrorMessage, message)
			}
			answered[TopicPartition{topic.Topic, partition.Partition}] = outcome{
				baseOffset: partition.BaseOffset,
				err:        refused(f.response.broker, partition.ErrorCode, message, aclWrite),
			}
		}
	}
	return answered, nil
}
