// Package registry gets the ids of Avro schemas from a schema registry, through Confluent's API or Apicurio's own.
//
// A record is unreadable, or reads as other values, under the id of a schema of another layout. So an id that was looked up
// rather than registered is used only if its schema has the layout of ours.
//
// Any goroutine may use a Client, which makes one request at a time. It retries nothing but tries each URL in turn.
package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/binwire/binwire/internal/certs"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// ErrUnavailable is wrapped by a failure that may pass by itself.
var ErrUnavailable = errors.New("the schema registry is unavailable")

const registerOne = "register a version that matches, or turn auto-registration on"

// Client asks one registry, at any of its URLs. It remembers no ids.
type Client struct {
	settings *config.Registry

	mu sync.Mutex
	// servers is empty before the first request. The one that answered last comes first.
	servers []server
}

// A server is one URL of a registry.
type server struct {
	api
	// url has no password.
	url string
}

// api is what the two dialects have in common. A refusal is a *statusError.
type api interface {
	register(ctx context.Context, s subject, schema string) (id int64, err error)
	find(ctx context.Context, s subject, schema string) (id int64, found string, err error)
	latest(ctx context.Context, s subject) (id int64, schema string, err error)
	read(ctx context.Context, id int64) (schema string, err error)
	// list asks for little, to see that a registry answers.
	list(ctx context.Context) error
}

// A subject is what the versions of a schema are kept under. Only Apicurio's own API has groups.
type subject struct{ group, name string }

func (s subject) String() string { return strings.TrimPrefix(s.group+"/"+s.name, "/") }

// New returns a client. It does no I/O.
func New(settings *config.Registry) *Client { return &Client{settings: settings} }

// ID returns the id of the schema of a topic's keys or values. It registers the schema, if the settings allow that.
func (c *Client) ID(ctx context.Context, topic string, isKey bool, schema schemas.Avro) (int64, error) {
	subject, err := c.subjectOf(topic, isKey, schema.Record)
	if err != nil {
		return 0, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.connectLocked(); err != nil {
		return 0, err
	}
	var outages []string
	for i, s := range c.servers {
		id, err := c.resolve(ctx, s, subject, schema.Text)
		switch {
		case err == nil:
			c.servers[0], c.servers[i] = s, c.servers[0]
			return id, nil
		case ctx.Err() != nil:
			return 0, context.Cause(ctx)
		case !isOutage(err):
			return 0, c.explain(s, subject, err)
		}
		outages = append(outages, fmt.Sprintf("%s: %v", s.url, causeOf(err)))
	}
	return 0, fmt.Errorf("%w, so subject %s has to wait: %s", ErrUnavailable, subject, strings.Join(outages, "; "))
}

// Schema returns the text of the schema that has an id.
func (c *Client) Schema(ctx context.Context, id int64) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.connectLocked(); err != nil {
		return "", err
	}
	var failure error
	for _, s := range c.servers {
		schema, err := s.read(ctx, id)
		if err == nil || ctx.Err() != nil {
			return schema, context.Cause(ctx)
		}
		if failure = cmp.Or(failure, fmt.Errorf("the schema registry at %s gives no schema for id %d: %w", s.url, id, causeOf(err))); !isOutage(err) {
			break
		}
	}
	return "", failure
}

func (c *Client) connectLocked() (err error) {
	if c.servers == nil {
		if c.servers, err = newServers(c.settings); err != nil {
			return fmt.Errorf("prepare the connection to the schema registry: %w", err)
		}
	}
	return nil
}

func (c *Client) subjectOf(topic string, isKey bool, record string) (subject, error) {
	settings, s := c.settings, subject{name: topic}
	switch part := map[bool]string{true: "key", false: "value"}[isKey]; {
	case settings.Strategy == config.ByTopic:
		s.name += "-" + part
	case settings.Strategy == config.ByBareTopic:
	case record == "":
		return s, fmt.Errorf("the subject strategy needs a record's name, and the %s of topic %s is no record, or is optional; use the strategy that goes by topic", part, topic)
	default:
		if dot := strings.LastIndexByte(record, '.'); settings.Apicurio && dot >= 0 {
			s.group, record = record[:dot], record[dot+1:]
		}
		if s.name = record; settings.Strategy == config.ByTopicAndRecord {
			s.name = topic + "-" + record
		}
	}
	return subject{cmp.Or(settings.Group, s.group), cmp.Or(settings.Artifact, s.name)}, nil
}

func (c *Client) resolve(ctx context.Context, server api, s subject, schema string) (int64, error) {
	if c.settings.Registers {
		return server.register(ctx, s, schema)
	}
	if !c.settings.UsesLatest {
		return lookUp(ctx, server, s, schema)
	}
	id, latest, err := server.latest(ctx, s)
	if err != nil {
		return 0, err
	}
	difference := compareLayouts(schema, latest)
	if difference == nil {
		return id, nil
	}
	// The rows from before a DDL still need their own version.
	if id, err = lookUp(ctx, server, s, schema); statusOf(err) == http.StatusNotFound {
		return 0, fmt.Errorf("its latest version cannot hold these records: %w; %s", difference, registerOne)
	}
	return id, err
}

// lookUp does not take a registry's word that two schemas are the same: Apicurio's canonical form sorts a record's fields.
func lookUp(ctx context.Context, server api, s subject, schema string) (int64, error) {
	id, found, err := server.find(ctx, s, schema)
	if err != nil {
		return 0, err
	}
	if difference := compareLayouts(schema, found); difference != nil {
		return 0, fmt.Errorf("the version that it takes for this schema cannot hold these records: %w; %s", difference, registerOne)
	}
	return id, nil
}

func (c *Client) explain(s server, subject subject, err error) error {
	wayOn := ""
	switch status := statusOf(err); {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		wayOn = "; check the converter's credentials, and what they allow"
	case status == http.StatusConflict:
		wayOn = "; relax the subject's compatibility level, and restart the connector"
	case status == http.StatusNotFound && !c.settings.Registers:
		wayOn = "; register the schema, or turn auto-registration on, and restart the connector"
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed, status/100 == 3, errors.Is(err, errNoRegistry):
		wayOn = "; check the converter's URL"
	case certs.IsRefusal(err):
		wayOn = "; check the converter's trust store, and its key store if the registry asks for a certificate"
	}
	return fmt.Errorf("the schema registry at %s gives no id for subject %s: %w%s", s.url, subject, causeOf(err), wayOn)
}
