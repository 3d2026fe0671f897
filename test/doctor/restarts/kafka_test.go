//go:build peers

package restarts

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/binwire/binwire/internal/doctor"
	"github.com/binwire/binwire/test/doctor/clinic"
	"github.com/binwire/binwire/test/stack"
)

const plainModule = "org.apache.kafka.common.security.plain.PlainLoginModule required "

func TestABrokerWithACLs(t *testing.T) {
	t.Parallel()
	c := start(t, stack.MySQLConfig{})
	astray := "127.0.0.1:" + clinic.ClosedPort(t)
	broker := stack.Use(stack.StartKafka(stack.KafkaConfig{
		Listeners: []stack.Listener{{Name: "LOGIN", Protocol: "SASL_SSL", Advertised: astray}},
		Properties: []string{
			"ssl.keystore.type=PEM", "ssl.keystore.location=" + store("server-both.pem"), "sasl.enabled.mechanisms=PLAIN",
			"listener.name.login.plain.sasl.jaas.config=" + plainModule + `user_root="root-secret" user_cdc="cdc-secret";`,
			"authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer", "super.users=User:ANONYMOUS;User:root",
			"transaction.state.log.replication.factor=3",
		},
	}))(t)
	c.WithWorker(broker, "acls")
	login := func(user, password string) string {
		return plainModule + `username="` + user + `" password="` + password + `";`
	}
	c.Worker = c.Worker.With(stack.Config{
		"bootstrap.servers": broker.Listeners["LOGIN"], "security.protocol": "SASL_SSL", "sasl.mechanism": "PLAIN", "sasl.jaas.config": login("root", "wrong-secret"),
		"group.id": "-it's $(a) group", "exactly.once.source.support": "enabled",
	})
	c.Connector["name"] = "orders"
	stack.Check(t, stack.KafkaScripts(c.Dir))
	stack.Check(t, os.WriteFile(filepath.Join(c.Dir, "admin.properties"), []byte("security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nssl.truststore.type=PEM\n"+
		"ssl.endpoint.identification.algorithm=\nssl.truststore.location="+store("ca.pem")+"\nsasl.jaas.config="+login("root", "root-secret")), 0o600))

	c.Correct(doctor.KafkaTLS, doctor.Fault, store("ca.pem"))
	c.Correct(doctor.KafkaLogin, doctor.Fault, login("root", "root-secret"))
	// The advice is to keep the other entries.
	others := regexp.MustCompile(`advertised.listeners=(.*,)LOGIN`).FindSubmatch(stack.Must(os.ReadFile(filepath.Join(broker.Dir, "server.properties")))(t))
	c.Blanks = []string{"<listener>", string(others[1]) + "LOGIN"}
	c.Cure(doctor.KafkaListener, doctor.Fault, astray)
	c.Cure(doctor.KafkaCoordinator, doctor.Fault, "transaction.state.log.replication.factor=1")

	admin := stack.Must(broker.Admin())(t)
	defer admin.Close()
	stack.Check(t, stack.Must(admin.CreateTopics(t.Context(), 1, 1, map[string]*string{"max.message.bytes": new("70000")}, "acls-status", "acls.shop.t"))(t).Error())
	stack.Check(t, stack.Eventually(func() error {
		return stack.Must(admin.ListTopics(t.Context(), "acls-status", "acls.shop.t"))(t).Error()
	}))
	c.Cure(doctor.KafkaCompaction, doctor.Fault, "acls-status")
	c.Connector["producer.override.max.request.size"] = "3000000"
	c.Cure(doctor.KafkaSize, doctor.Warning, "acls.shop.t (70000 bytes)", "message.max.bytes")

	c.Worker["sasl.jaas.config"] = login("cdc", "cdc-secret")
	c.Cure(doctor.KafkaACL, doctor.Fault, "User:cdc lacks Read on group", "transactional-id", "Create, Write on topic acls.*")
	if report := c.Examine(); len(report.Findings) > 0 || clinic.State(report, "kafka-topics") != doctor.Skipped {
		t.Errorf("without DescribeConfigs, the topics' settings cannot have passed: %+v", report)
	}
	runs(t, c)
	c.Worker["exactly.once.source.support"] = "disabled"
	c.Cure(doctor.KafkaReadBack, doctor.Warning)
	c.Healthy("kafka", "kafka-acls")
}

// runs shows that what the doctor has asked for is enough.
func runs(t *testing.T, c *clinic.Case) {
	var properties []string
	for key, value := range c.Worker {
		properties = append(properties, key+"="+value)
	}
	worker := stack.Use(stack.StartWorker(c.Broker, stack.WorkerConfig{Properties: properties}))(t)
	c.Run("INSERT INTO shop.t VALUES (1)")
	stack.Check(t, worker.Register("orders", c.Connector))
	stack.Must(c.Broker.Await(1, "acls.shop.t"))(t)

	c.Healthy("kafka-acls") // which asks about the running task's group and transactional id
	c.Run("INSERT INTO shop.t VALUES (2)")
	stack.Must(c.Broker.Await(2, "acls.shop.t"))(t)
	if regexp.MustCompile("retrying|fenced").MatchString(worker.Log()) {
		t.Error("the examination has disturbed the connector")
	}
}

func TestARegistry(t *testing.T) {
	t.Parallel()
	c := start(t, stack.MySQLConfig{})
	registry := stack.Use(stack.StartRegistry())(t)
	relay := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: registry.Addr()})
	guard := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "right-secret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		relay.ServeHTTP(w, r)
	}))
	defer guard.Close()

	plain := c.Connector
	for right, converter := range map[string]stack.Config{registry.URL(): registry.ConfluentAvro(), registry.ApicurioURL(): registry.ApicurioAvro()} {
		c.Connector = plain.With(converter)
		c.Healthy("registry")
		key := map[bool]string{true: "value.converter.schema.registry.url", false: "value.converter.apicurio.registry.url"}[right == registry.URL()]
		c.Connector[key] = "http://127.0.0.1:" + clinic.ClosedPort(t)
		c.Correct(doctor.RegistryUnreachable, doctor.Fault, right)
		c.Connector[key] = "http://" + registry.Addr() + "/apis/elsewhere"
		c.Correct(doctor.RegistryURL, doctor.Fault, right)
	}
	c.Connector = plain.With(registry.ConfluentAvro()).With(stack.Config{
		"value.converter.schema.registry.url":           guard.URL + "/apis/ccompat/v6",
		"value.converter.basic.auth.credentials.source": "USER_INFO", "value.converter.basic.auth.user.info": "cdc:wrong-secret",
	})
	c.Correct(doctor.RegistryLogin, doctor.Fault, "cdc:right-secret")
	c.Healthy("registry")
}
