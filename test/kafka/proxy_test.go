package kafka_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/binwire/binwire/test/stack"
)

// fate is what the proxy does with a request.
type fate int

const (
	deliver fate = iota
	loseRequest
	loseAnswer
	// loseAnswers delivers the request and those behind it, and answers none of them.
	loseAnswers
)

// proxy stands between a client and the broker, and puts its own address in the broker's answers.
type proxy struct {
	listener net.Listener

	mu         sync.Mutex
	decide     func(api kmsg.Key, request []byte) fate // may edit the request
	advertised int
	clients    []net.Conn
}

func startProxy(t *testing.T) *proxy {
	p := &proxy{listener: stack.Must(net.Listen("tcp", "127.0.0.1:0"))(t)}
	p.advertised = p.port()
	t.Cleanup(func() {
		_ = p.listener.Close()
		p.cutAll()
	})
	go func() {
		for {
			client, err := p.listener.Accept()
			if err != nil {
				return
			}
			p.mu.Lock()
			p.clients = append(p.clients, client)
			p.mu.Unlock()
			go p.relay(client)
		}
	}()
	return p
}

func (p *proxy) addr() string { return p.listener.Addr().String() }
func (p *proxy) port() int    { return p.listener.Addr().(*net.TCPAddr).Port }

// rule sets what becomes of requests from now on. It is called for one at a time; nil delivers all.
func (p *proxy) rule(decide func(api kmsg.Key, request []byte) fate) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.decide = decide
}

// always gives every request of one kind the same fate.
func (p *proxy) always(target kmsg.Key, verdict fate) {
	p.rule(func(api kmsg.Key, _ []byte) fate {
		if api == target {
			return verdict
		}
		return deliver
	})
}

func (p *proxy) advertise(port int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.advertised = port
}

func (p *proxy) cutAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, client := range p.clients {
		_ = client.Close()
	}
	p.clients = nil
}

func (p *proxy) relay(client net.Conn) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", broker.Addr())
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	for muted := false; ; {
		request, err := readFrame(client)
		if err != nil {
			return
		}
		api := kmsg.Key(binary.BigEndian.Uint16(request[4:]))
		verdict, port := p.judge(api, request)
		if verdict == loseRequest {
			return
		}
		answer, err := exchange(server, request)
		if err != nil || verdict == loseAnswer {
			return
		}
		if muted = muted || verdict == loseAnswers; muted {
			continue
		}
		if api == kmsg.Metadata || api == kmsg.FindCoordinator {
			answer = bytes.ReplaceAll(answer, wireAddress(broker.Port), wireAddress(port))
		}
		if _, err := client.Write(answer); err != nil {
			return
		}
	}
}

func (p *proxy) judge(api kmsg.Key, request []byte) (verdict fate, advertised int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.decide != nil {
		verdict = p.decide(api, request)
	}
	return verdict, p.advertised
}

func exchange(server net.Conn, request []byte) ([]byte, error) {
	if _, err := server.Write(request); err != nil {
		return nil, err
	}
	return readFrame(server)
}

func readFrame(from io.Reader) ([]byte, error) {
	frame := make([]byte, 4)
	if _, err := io.ReadFull(from, frame); err != nil {
		return nil, err
	}
	frame = append(frame, make([]byte, binary.BigEndian.Uint32(frame))...)
	_, err := io.ReadFull(from, frame[4:])
	return frame, err
}

func wireAddress(port int) []byte {
	return binary.BigEndian.AppendUint32([]byte("127.0.0.1"), uint32(port))
}
