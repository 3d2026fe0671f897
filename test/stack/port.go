package stack

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

// Ports come from below the range that the kernel gives to outgoing connections, so none
// of those takes the port of a server that is down for a restart.
const firstPort, portCount = 21000, 1000

// spare holds the locks on the ports that belong to no one server.
var spare struct {
	sync.Mutex
	Server
}

func sparePort() (int, error) {
	spare.Lock()
	defer spare.Unlock()
	return spare.reservePort()
}

// FreeAddr returns a loopback address that stays this program's, as for a proxy that stops and starts.
func FreeAddr() (string, error) {
	port, err := sparePort()
	return loopback(port), err
}

// reservePort finds a free port, and locks it against other programs that use this package.
func (s *Server) reservePort() (int, error) {
	var err error
	for _, i := range rand.Perm(portCount) {
		if err = s.claimPort(firstPort + i); err == nil {
			return firstPort + i, nil
		}
	}
	return 0, fmt.Errorf("no free port from %d to %d: %w", firstPort, firstPort+portCount-1, err)
}

func (s *Server) claimPort(port int) error {
	held, err := lock("port-"+strconv.Itoa(port), ifFree)
	if err != nil {
		return err
	}
	probe, err := net.Listen("tcp", loopback(port))
	if err != nil {
		_ = held.Close()
		return err
	}
	s.ports = append(s.ports, held)
	return probe.Close()
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }
