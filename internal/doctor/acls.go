package doctor

import (
	"cmp"
	"context"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"slices"
	"strings"

	"github.com/binwire/binwire/connector/kafkasink"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/internal/signals"
)

// A resource is what an ACL is for. Its kind is the flag of kafka-acls.sh.
type resource struct {
	kind, name string
	prefixed   bool
}

func (r resource) String() string {
	if r.prefixed {
		return r.kind + " " + r.name + "*"
	}
	return r.kind + " " + r.name
}

// A denial is the operations that a client lacks on a resource.
type denial struct {
	id     ID
	client *client
	resource
	operations []string
}

type denials []*denial

func (ds *denials) add(id ID, c *client, r resource, operation string) {
	i := slices.IndexFunc(*ds, func(d *denial) bool { return d.id == id && d.client == c && d.resource == r })
	if i < 0 {
		i, *ds = len(*ds), append(*ds, &denial{id: id, client: c, resource: r})
	}
	(*ds)[i].operations = distinct(append((*ds)[i].operations, operation))
}

func (b *brokers) checkGroups(ctx context.Context, denied *denials) {
	try := func(c *client, may func(context.Context, string) (bool, error), name string, r resource, operation string) {
		b.ask(c, func() error {
			allowed, err := may(ctx, name)
			if err == nil && !allowed {
				denied.add(KafkaACL, c, r, operation)
			}
			return err
		})
	}
	try(b.worker, b.worker.MayJoin, b.Worker.Group, resource{kind: "group", name: b.Worker.Group}, "Read")
	if b.producer != nil && b.Worker.ExactlyOnce {
		id := kafkasink.TransactionalID(b.Worker.Group, b.settings.Name)
		try(b.producer, b.producer.MayTransact, id, resource{kind: "transactional-id", name: id}, "Write")
	}
	if b.signals != nil {
		shared := b.settings.Signals.Kafka.Group
		try(b.signals, b.signals.MayJoin, signals.OwnGroup(b.settings), resource{"group", shared, true}, "Read")
	}
}

// noteDenials follows the table in docs/security.md.
func (b *brokers) noteDenials(u *use, denied *denials) {
	for _, name := range u.names {
		access, topic := u.access[name], b.topicResource(u, name)
		if !access.Write && u.purpose != forSignals {
			denied.add(KafkaACL, u.user, topic, "Write")
		}
		switch {
		case access.Read:
		case u.purpose != forEvents:
			denied.add(KafkaACL, u.user, topic, "Read")
		case !b.Worker.ExactlyOnce:
			denied.add(KafkaReadBack, u.user, topic, "Read")
		}
		if errors.Is(u.creations[name].Err, kafka.ErrDenied) {
			denied.add(KafkaACL, u.creator, topic, "Create")
		}
	}
}

// topicResource covers the tables that are yet to be made, too.
func (b *brokers) topicResource(u *use, name string) resource {
	if u.purpose == forEvents {
		if prefix := b.settings.Format.TopicPrefix + b.settings.Format.TopicDelimiter; strings.HasPrefix(name, prefix) {
			return resource{"topic", prefix, true}
		}
	}
	return resource{kind: "topic", name: name}
}

func (ds denials) report(c *check) {
	for _, finding := range []Finding{
		{ID: KafkaACL, Level: Fault, Message: "Kafka denies what the worker or the connector needs.", Fix: fix("Add the ACLs. Create is needless for a topic that is made beforehand.")},
		{
			ID: KafkaReadBack, Level: Warning, Message: "The connector may not read its topics back, so after a crash it may repeat changes, as Debezium does.",
			Fix: fix("Add the ACLs."),
		},
	} {
		own := slices.DeleteFunc(slices.Clone(ds), func(d *denial) bool { return d.id != finding.ID })
		if len(own) == 0 {
			continue
		}
		finding.Subjects = mapped(own, func(d *denial) string {
			return d.client.who() + " lacks " + strings.Join(d.operations, ", ") + " on " + d.String()
		})
		if slices.ContainsFunc(own, func(d *denial) bool { return d.client.settings.Mechanism == config.AWSMSKIAM }) {
			finding.Fix.Advice = "Amazon MSK ignores ACLs for an IAM identity. Allow the like kafka-cluster actions in its policy: " +
				"DescribeTopic with ReadData, WriteData or CreateTopic; DescribeGroup and AlterGroup; DescribeTransactionalId and AlterTransactionalId."
		} else {
			finding.Fix.Steps = own.commands()
			finding.Fix.Advice += " A Deny wins over them. admin.properties stands for an administrator's login, and PRINCIPAL for a name that only the broker knows."
		}
		c.find(finding)
	}
}

// commands puts into one those resources that differ in nothing else.
func (ds denials) commands() (steps []Step) {
	at := map[string]int{}
	for _, d := range ds {
		command := d.client.command("kafka-acls.sh") + " --add" + d.client.principalFlag()
		for _, operation := range d.operations {
			command += flag("operation", operation)
		}
		if d.prefixed {
			command += flag("resource-pattern-type", "prefixed")
		}
		if _, known := at[command+d.kind]; !known {
			at[command+d.kind], steps = len(steps), append(steps, Step{Kind: Shell, Text: command})
		}
		steps[at[command+d.kind]].Text += flag(d.kind, d.name)
	}
	return steps
}

func (c *client) who() string { return cmp.Or(c.principal(), "the client") }

func (c *client) principalFlag() string {
	if principal := c.principal(); principal != "" {
		return flag("allow-principal", principal)
	}
	return ` --allow-principal "User:${PRINCIPAL:?}"`
}

// principal is the client's name under the broker's default rules, or empty if a token decides it.
func (c *client) principal() string {
	settings := &c.settings
	if settings.Protocol.LogsIn() {
		user := settings.Login.Options["username"]
		if user == "" || strings.EqualFold(settings.Login.Options["tokenauth"], "true") {
			return ""
		}
		return "User:" + user
	}
	secure, err := settings.TLS.Config()
	if !settings.Protocol.Encrypts() || err != nil || len(secure.Certificates) == 0 {
		return "User:ANONYMOUS"
	}
	// Java keeps the certificate's own order of the name's parts, which pkix.Name does not.
	var subject pkix.RDNSequence
	if leaf, err := x509.ParseCertificate(secure.Certificates[0].Certificate[0]); err == nil {
		if _, err := asn1.Unmarshal(leaf.RawSubject, &subject); err == nil {
			return "User:" + subject.String()
		}
	}
	return ""
}
