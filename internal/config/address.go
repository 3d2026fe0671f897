package config

import (
	"errors"
	"math"
	"net"
	"net/netip"
	"net/url"
	"strings"
)

// IsLoopback reports whether host names this machine's loopback interface without the help of DNS.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func hostName(value string) (string, error) {
	if address, err := netip.ParseAddr(strings.Trim(value, "[]")); err == nil {
		return address.String(), nil
	}
	if value == "" || strings.ContainsAny(value, ":/@,\"'[] \t\r\n") {
		return "", errors.New("give one host name or address, without a scheme, port or quotes")
	}
	return value, nil
}

func brokerList(value string) ([]string, error) {
	var brokers []string
	for entry := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == ' ' }) {
		// Kafka's clients drop a listener's name, as in PLAINTEXT://kafka:9092.
		if _, address, ok := strings.Cut(entry, "://"); ok {
			entry = address
		}
		host, port, splitErr := net.SplitHostPort(entry)
		_, hostErr := hostName(host)
		_, portErr := between(1, math.MaxUint16)(port)
		if errors.Join(splitErr, hostErr, portErr) != nil {
			return nil, errBrokerList
		}
		brokers = append(brokers, entry)
	}
	if len(brokers) == 0 {
		return nil, errBrokerList
	}
	return brokers, nil
}

var errBrokerList = errors.New("list brokers as host:port, with commas between them")

// setListener needs rest.auth to be parsed already.
func setListener(w *Worker, value string) error {
	if strings.Contains(value, ",") {
		return errors.New("binwire does not support several listeners yet; keep one")
	}
	listener, err := url.Parse(strings.TrimSpace(value))
	if err == nil && listener.Scheme == "https" {
		return errors.New("binwire does not support HTTPS yet; use http:// on loopback, behind a proxy that ends TLS")
	}
	if err == nil {
		w.REST.Port, err = between(0, math.MaxUint16)(listener.Port())
	}
	if err != nil || listener.Scheme != "http" || listener.User != nil || strings.Trim(listener.Path, "/") != "" {
		return errors.New("write it as http://host:port")
	}
	if w.REST.Host = listener.Hostname(); w.REST.Host == "" {
		w.REST.Host = "127.0.0.1"
	}
	if !IsLoopback(w.REST.Host) && !w.REST.Open {
		return errors.New("the REST API has no authentication, so anyone who reaches this address could control the connectors; " +
			"listen on 127.0.0.1, or set rest.auth=none if the network is trusted")
	}
	return nil
}
