package kafka

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/apiversions"
)

type versionRange struct{ oldest, newest int16 }

// spoken holds the versions of each request that this package is written for.
var spoken = map[protocol.ApiKey]versionRange{
	protocol.Produce:            {3, 8},
	protocol.Fetch:              {7, 11},
	protocol.ListOffsets:        {2, 5},
	protocol.Metadata:           {4, 8},
	protocol.OffsetCommit:       {2, 7},
	protocol.OffsetFetch:        {2, 5},
	protocol.FindCoordinator:    {1, 2},
	protocol.JoinGroup:          {5, 7},
	protocol.Heartbeat:          {3, 3},
	protocol.LeaveGroup:         {3, 3},
	protocol.SyncGroup:          {3, 4},
	protocol.SaslHandshake:      {1, 1},
	protocol.SaslAuthenticate:   {1, 1},
	protocol.ApiVersions:        {0, 0},
	protocol.CreateTopics:       {4, 5},
	protocol.InitProducerId:     {0, 4},
	protocol.AddPartitionsToTxn: {0, 3},
	protocol.EndTxn:             {0, 3},
	protocol.DescribeConfigs:    {1, 3},
}

// response is a broker's answer before it is decoded.
type response struct {
	broker  string
	api     protocol.ApiKey
	version int16
	frame   []byte
}

// body returns a cursor for the answers that kafka-go cannot decode.
func (r response) body() cursor { return cursor{rest: r.frame[frameHeaderSize:]} }

// pause is how long the broker will now leave the connection unread, for a quota on bytes read or partitions made.
// Its quota on requests costs about a second at most, and a producer sees to its own.
func (r response) pause() time.Duration {
	if r.api != protocol.Fetch && r.api != protocol.CreateTopics {
		return 0
	}
	body := r.body()
	if r.api == protocol.CreateTopics && r.version >= 5 {
		body.skipTags()
	}
	return time.Duration(body.int32()) * time.Millisecond
}

func (r response) malformed() error {
	return fmt.Errorf("the answer of Kafka broker %s to a %s request is malformed", r.broker, r.api)
}

func decode[R protocol.Message](r response) (R, error) {
	_, message, err := protocol.ReadResponse(bytes.NewReader(r.frame), r.api, r.version)
	decoded, ok := message.(R)
	if err != nil || !ok {
		return decoded, r.malformed()
	}
	return decoded, nil
}

// handshake learns which versions the broker offers.
func (c *conn) handshake(ctx context.Context) error {
	c.offered = map[int16]versionRange{int16(protocol.ApiVersions): spoken[protocol.ApiVersions]}
	raw, err := c.roundTrip(ctx, &apiversions.Request{}, 0)
	if err != nil {
		return err
	}
	answer, err := decode[*apiversions.Response](raw)
	if err != nil {
		return err
	}
	for _, api := range answer.ApiKeys {
		c.offered[api.ApiKey] = versionRange{api.MinVersion, api.MaxVersion}
	}
	return refused(raw.broker, answer.ErrorCode, "", "")
}

// version returns the newest version of a request that both sides speak.
func (c *conn) version(api protocol.ApiKey) (int16, error) {
	ours := spoken[api]
	theirs, offered := c.offered[int16(api)]
	version := min(ours.newest, theirs.newest)
	if !offered || version < max(ours.oldest, theirs.oldest) {
		return 0, fmt.Errorf("the Kafka broker %s offers none of the versions %d to %d of the %s request; "+
			"connect to a broker, not a controller, of Kafka 2.4 or later", c.origin.broker, ours.oldest, ours.newest, api)
	}
	return version, nil
}

func (c *conn) encode(request protocol.Message, id int32) (_ []byte, version int16, err error) {
	if own, isOwn := request.(topicIDRequest); isOwn {
		encoded, err := own.encode(c, id)
		return encoded, topicIDVersion, err
	}
	if version, err = c.version(request.ApiKey()); err != nil {
		return nil, 0, err
	}
	var encoded bytes.Buffer
	if err := protocol.WriteRequest(&encoded, version, id, c.clientID, request); err != nil {
		return nil, 0, fmt.Errorf("encode a %s request: %w", request.ApiKey(), err)
	}
	return encoded.Bytes(), version, nil
}

// appendRequestHeader leaves the request's length open.
func appendRequestHeader(out []byte, api protocol.ApiKey, version int16, id int32, clientID string) []byte {
	out = binary.BigEndian.AppendUint32(out, 0)
	out = binary.BigEndian.AppendUint16(out, uint16(api))
	out = binary.BigEndian.AppendUint16(out, uint16(version))
	out = binary.BigEndian.AppendUint32(out, uint32(id))
	return appendString(out, clientID)
}

// roundTrip sends a request and waits for its answer. If ctx ends first, so does the connection.
func (c *conn) roundTrip(ctx context.Context, request protocol.Message, hold time.Duration) (response, error) {
	id := c.correlationID()
	encoded, version, err := c.encode(request, id)
	if err != nil {
		return response{}, err
	}
	stop := context.AfterFunc(ctx, c.close)
	frame, err := c.send(id, net.Buffers{encoded}, hold).wait()
	if !stop() {
		c.close() // before the caller can offer it to someone else
	}
	return response{broker: c.origin.broker, api: request.ApiKey(), version: version, frame: frame}, err
}

// call makes one attempt at a request that the broker answers without delay.
func call[R protocol.Message](ctx context.Context, c *Client, broker string, request protocol.Message) (R, error) {
	return callHeld[R](ctx, c, broker, request, 0)
}

// callHeld makes one attempt at a request whose answer the broker may hold back for some time.
func callHeld[R protocol.Message](
	ctx context.Context, c *Client, broker string, request protocol.Message, hold time.Duration,
) (R, error) {
	raw, err := c.roundTrip(ctx, broker, request, hold)
	if err != nil {
		var none R
		return none, err
	}
	return decode[R](raw)
}

func milliseconds(d time.Duration) int32 { return int32(min(d.Milliseconds(), 1<<31-1)) }
