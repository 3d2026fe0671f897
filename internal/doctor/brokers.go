package doctor

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
)

// brokers is the examination of the Kafka clusters that a connector and its worker use.
type brokers struct {
	*draft
	reach, acls, topics *check
	// Two of these are one if their settings are equal. signals is nil without that channel.
	worker, producer, admin, signals *client
	clients                          []*client
}

// client is one set of brokers and credentials.
type client struct {
	*kafka.Client
	settings config.Kafka
	// prefix starts the keys that would set it.
	prefix                string
	bootstrap, advertised []kafka.Contact
	// usable says that some broker answers at its advertised address, and no question has failed since.
	usable bool
}

func newBrokers(d *draft) *brokers {
	return &brokers{draft: d, reach: newCheck("kafka", "Kafka connection"), acls: newCheck("kafka-acls", "Kafka's ACLs"), topics: newCheck("kafka-topics", "Topics and size limit")}
}

func (b *brokers) checks() []*check { return []*check{b.reach, b.acls, b.topics} }

func (b *brokers) client(prefix string, settings config.Kafka) *client {
	settings.ClientID = ""
	if i := slices.IndexFunc(b.clients, func(c *client) bool { return reflect.DeepEqual(c.settings, settings) }); i >= 0 {
		return b.clients[i]
	}
	c := &client{Client: kafka.NewClient(kafka.Options{Cluster: settings, ClientID: "binwire-doctor"}), settings: settings, prefix: prefix}
	b.clients = append(b.clients, c)
	return c
}

// contact has to be followed by examine, which closes the clients.
func (b *brokers) contact(ctx context.Context) {
	switch {
	case b.WorkerErr != nil:
		skipAll(b.checks(), "first put right the worker's properties")
		return
	case b.Worker == nil:
		skipAll(b.checks(), "name the worker's properties with --worker")
		return
	}
	b.worker = b.client("", b.Worker.Kafka)
	if why := b.lacks(kafkaKeys); why != "" {
		skipAll(b.checks()[1:], "the connector's own topics: "+why)
	} else {
		b.producer = b.client(b.prefixOf("producer."), b.settings.Clients.Producer)
		b.admin = b.client(b.prefixOf("admin."), b.settings.Clients.Admin)
		if b.settings.Signals.FromKafka {
			b.signals = b.client("signal.consumer.", b.settings.Signals.Kafka.Cluster)
		}
	}
	var attempts sync.WaitGroup
	for _, c := range b.clients {
		attempts.Go(func() { c.bootstrap, c.advertised = c.Reach(ctx, reachWait) })
	}
	attempts.Wait()
	for _, c := range b.clients {
		b.checkContacts(c)
	}
}

// prefixOf tells whether the connector or the worker sets a kind of client.
func (b *brokers) prefixOf(kind string) string {
	for key := range b.Properties {
		if strings.HasPrefix(key, kind+"override.") {
			return kind + "override."
		}
	}
	return kind
}

func answered(contact kafka.Contact) bool { return contact.Err == nil }

func (b *brokers) checkContacts(c *client) {
	for _, contact := range c.bootstrap {
		if finding := c.contactFinding(contact); !answered(contact) {
			if contact.Obstacle == kafka.Unreachable && slices.ContainsFunc(c.bootstrap, answered) {
				finding.Level = Warning
			}
			b.reach.find(finding)
		}
	}
	for _, contact := range c.advertised {
		if answered(contact) {
			continue
		}
		finding := c.contactFinding(contact)
		if contact.Obstacle == kafka.Unreachable {
			finding = c.listenerFinding(contact)
		}
		b.reach.find(finding)
	}
	if c.usable = slices.ContainsFunc(c.advertised, answered); c.usable {
		b.reach.note("%s behind %s, as %s", count(len(c.advertised), "broker"), c.address(), c.who())
	} else {
		skipAll(b.checks()[1:], "there is no connection to Kafka at "+strings.Join(c.settings.Brokers, ","))
	}
}

func (c *client) contactFinding(contact kafka.Contact) Finding {
	switch contact.Obstacle {
	case kafka.Untrusted:
		return fromError(KafkaTLS, c.prefix+"ssl.truststore.location", contact.Err)
	case kafka.LoginFailed:
		return fromError(KafkaLogin, c.prefix+"sasl.jaas.config", contact.Err)
	case kafka.Unreachable:
		return fromError(KafkaUnreachable, c.prefix+"bootstrap.servers", contact.Err)
	}
	return Finding{}
}

func (c *client) listenerFinding(contact kafka.Contact) Finding {
	finding := fromError(KafkaListener, "", contact.Err)
	finding.Message = fmt.Sprintf("The cluster answers at %s, but sends its clients on to broker %d at %s. %s", c.address(), contact.ID, contact.Address, finding.Message)
	finding.Fix = fix(fmt.Sprintf("In the advertised.listeners of broker %d, give this listener a host and port that can be reached from here, and restart the broker.", contact.ID))
	if len(c.advertised) == 1 { // then that address is the broker's own
		finding.Fix.Advice += " Put the listener's name in place of <listener>, and keep the other entries:"
		finding.Fix.Steps = []Step{property(BrokerProperty, "advertised.listeners", "<listener>://"+c.address())}
	}
	return finding
}

// address is the first of the bootstrap addresses that answers.
func (c *client) address() string {
	return c.bootstrap[max(slices.IndexFunc(c.bootstrap, answered), 0)].Address
}

// command starts one of Kafka's scripts, which an administrator has to run.
func (c *client) command(script string) string {
	command := script + flag("bootstrap-server", c.address())
	if c.settings.Protocol.Encrypts() || c.settings.Protocol.LogsIn() {
		command += " --command-config admin.properties"
	}
	return command
}

// ask puts a question to a client that is there and still usable, and reports whether it was answered.
func (b *brokers) ask(c *client, question func() error) bool {
	if c == nil || !c.usable {
		return false
	}
	if err := question(); err != nil {
		c.usable = false
		skipAll(b.checks()[1:], err.Error())
	}
	return c.usable
}

// examine takes the topics of the captured tables, if they are known.
func (b *brokers) examine(ctx context.Context, tableTopics []string, known bool) {
	for _, c := range b.clients {
		defer c.Close()
	}
	if b.worker == nil {
		return
	}
	uses := b.workerUses()
	if b.producer != nil {
		if !known {
			skipAll(b.checks()[1:], "the tables' topics, which MySQL has to name")
		} else if slices.Contains(tableTopics, "") {
			skipAll(b.checks()[1:], "the topics that the transforms choose for each row")
		}
		uses = append(uses, b.connectorUses(tableTopics)...)
	}
	var denials denials
	b.checkGroups(ctx, &denials)
	uses = slices.DeleteFunc(uses, func(u *use) bool { return !b.ask(u.user, func() error { return u.look(ctx) }) })
	for _, u := range uses {
		b.ask(u.creator, func() error { return u.rehearse(ctx) })
		b.noteDenials(u, &denials)
	}
	denials.report(b.acls)
	b.checkTopics(uses)
	b.checkCoordinators(ctx)
}
