package config

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Protocol is Kafka's security.protocol. The zero value acts as Plaintext.
type Protocol string

// The security protocols.
const (
	Plaintext     Protocol = "PLAINTEXT"
	SSL           Protocol = "SSL"
	SASLPlaintext Protocol = "SASL_PLAINTEXT"
	SASLSSL       Protocol = "SASL_SSL"
)

// Encrypts reports whether connections use TLS.
func (p Protocol) Encrypts() bool { return p == SSL || p == SASLSSL }

// LogsIn reports whether connections use SASL.
func (p Protocol) LogsIn() bool { return p == SASLPlaintext || p == SASLSSL }

// Mechanism is Kafka's sasl.mechanism.
type Mechanism string

// The SASL mechanisms.
const (
	Plain       Mechanism = "PLAIN"
	ScramSHA256 Mechanism = "SCRAM-SHA-256"
	ScramSHA512 Mechanism = "SCRAM-SHA-512"
	OAuthBearer Mechanism = "OAUTHBEARER"
	AWSMSKIAM   Mechanism = "AWS_MSK_IAM"
)

// Kafka says how to reach a Kafka cluster, and as whom.
type Kafka struct {
	Brokers []string
	// ClientID, if set, replaces the id that binwire gives the client.
	ClientID  string
	Protocol  Protocol
	TLS       TLS
	Mechanism Mechanism
	// TokenURL is OAUTHBEARER's token endpoint, or the file that holds the token.
	TokenURL string
	// EncodesClient is sasl.oauthbearer.header.urlencode.
	EncodesClient bool
	Login         Login
}

// Login holds the credentials for SASL.
type Login struct {
	JAAS
	// ClientID, ClientSecret and Scope win over the login module's options for OAUTHBEARER.
	ClientID, ClientSecret, Scope string
}

// Client returns OAUTHBEARER's client credentials and scope.
func (l Login) Client() (id, secret, scope string) {
	return cmp.Or(l.ClientID, l.Options["clientId"]), cmp.Or(l.ClientSecret, l.Options["clientSecret"]), cmp.Or(l.Scope, l.Options["scope"])
}

// usesAWS reports whether the login is signed with the AWS credentials of the worker's environment.
func (k Kafka) usesAWS() bool {
	return k.Protocol.LogsIn() && k.Mechanism == AWSMSKIAM
}

// SameCluster reports whether two clients start from the same brokers.
func (k Kafka) SameCluster(other Kafka) bool {
	return slices.Equal(slices.Sorted(slices.Values(k.Brokers)), slices.Sorted(slices.Values(other.Brokers)))
}

const (
	mechanismKey = "sasl.mechanism"
	jaasKey      = "sasl.jaas.config"
	tokenURLKey  = "sasl.oauthbearer.token.endpoint.url"
)

// securityRows covers the keys under prefix that say how a client connects and logs in. None has a fallback.
func securityRows[S any](prefix string, field func(*S) *Kafka) table[S] {
	login := func(key, about string, part func(*Login) *string) property[S] {
		return honour(prefix+"sasl.oauthbearer."+key, "", about, text(func(s *S) *string { return part(&field(s).Login) }))
	}
	return slices.Concat(table[S]{
		honour(prefix+"security.protocol", "", "how Kafka is reached; see [security](security.md#kafka)",
			choice(func(s *S) *Protocol { return &field(s).Protocol }, Plaintext, SSL, SASLPlaintext, SASLSSL)),
		honour(prefix+mechanismKey, "", "how to log in, with SASL_SSL or SASL_PLAINTEXT",
			choice(func(s *S) *Mechanism { return &field(s).Mechanism }, Plain, ScramSHA256, ScramSHA512, OAuthBearer, AWSMSKIAM).
				later("use SCRAM or client certificates", "GSSAPI")),
		honour(prefix+jaasKey, "", "the login module and its options", into(func(s *S) *JAAS { return &field(s).Login.JAAS }, parseJAAS)),
		honour(prefix+tokenURLKey, "", "where OAUTHBEARER's token comes from", into(func(s *S) *string { return &field(s).TokenURL }, tokenURL)),
		login("client.credentials.client.id", "wins over the login module's clientId", func(l *Login) *string { return &l.ClientID }),
		login("client.credentials.client.secret", "wins over its clientSecret", func(l *Login) *string { return &l.ClientSecret }),
		login("scope", "wins over its scope", func(l *Login) *string { return &l.Scope }),
		honour(prefix+"sasl.oauthbearer.header.urlencode", "", "whether the client's id and secret are URL-encoded for the token endpoint",
			boolean(func(s *S) *bool { return &field(s).EncodesClient })),
		refuse[S]("other Java classes that log in", prefix+"sasl.login.callback.handler.class", prefix+"sasl.client.callback.handler.class").unless(
			"org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler",
			"org.apache.kafka.common.security.oauthbearer.secured.OAuthBearerLoginCallbackHandler",
			"software.amazon.msk.auth.iam.IAMClientCallbackHandler"),
		refuse[S]("other Java classes that log in", prefix+"sasl.login.class"),
		refuse[S]("OAuth assertions", prefix+"sasl.oauthbearer.assertion.*"),
	}, tlsRows(prefix, func(s *S) *TLS { return &field(s).TLS }))
}

// kafkaRows covers a client's keys under prefix, which [kafkaAt] reads.
func kafkaRows[S any](prefix string) table[S] {
	return clientRows(prefix, func(*S) *Kafka { return &Kafka{} })
}

func clientRows[S any](prefix string, field func(*S) *Kafka) table[S] {
	return append(table[S]{
		honour(prefix+"bootstrap.servers", "", "the client's brokers; unset, the worker's", into(func(s *S) *[]string { return &field(s).Brokers }, brokerList)),
		honour(prefix+"client.id", "", "the client's id", text(func(s *S) *string { return &field(s).ClientID })),
	}, securityRows(prefix, field)...)
}

func tokenURL(value string) (string, error) {
	parsed, err := url.Parse(value)
	if err != nil || parsed.Scheme != "file" && (parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http") {
		return "", errors.New("write it as https://host/path, or as file:/path")
	}
	return value, nil
}

// overlay returns base with the keys under prefix laid over it. The table that has their [kafkaRows] reports bad values.
func overlay(base Kafka, prefix string, given map[string]string) Kafka {
	if base.ClientID = ""; !mentions(given, prefix) {
		return base
	}
	rows, k := clientRows(prefix, itself[Kafka]), base
	rows.parse(given, &k)
	// In Connect only an override builds on another client, and base says nothing of how other brokers are reached.
	if !k.SameCluster(base) && !strings.HasSuffix(prefix, ".override.") {
		k = Kafka{}
		rows.parse(given, &k)
	}
	return k
}

func mentions(given map[string]string, prefix string) bool {
	for key := range given {
		if strings.HasPrefix(key, prefix) {
			return true
		}
	}
	return false
}

// kafkaAt returns the client that a connector's keys under prefix describe. What they leave unset comes from the
// worker's client, but for its credentials, which go only where and how the worker itself would send them.
func kafkaAt(prefix string, worker Kafka, found *findings) Kafka {
	own, k := overlay(Kafka{}, prefix, found.given), overlay(worker, prefix, found.given)
	sameRoute := k.SameCluster(worker) && k.Protocol == worker.Protocol && k.TLS.Trust == worker.TLS.Trust && k.TLS.SkipHostCheck == worker.TLS.SkipHostCheck
	if !sameRoute || own.TLS.Identity != (Identity{}) {
		k.TLS.Identity = own.TLS.Identity
	}
	ownsLogin := own.Login.Module != "" || own.Login.ClientID != "" || own.Login.ClientSecret != ""
	advice := ""
	if !sameRoute || k.Mechanism != worker.Mechanism || k.TokenURL != worker.TokenURL {
		advice = ", because the worker's credentials are not used with other brokers or security settings"
	}
	if advice != "" || ownsLogin {
		k.Login = own.Login
	}
	switch {
	case !k.Protocol.LogsIn():
	case k.Mechanism == OAuthBearer && strings.HasPrefix(strings.ToLower(k.TokenURL), "file:") && advice != "":
		found.refuse(prefix+tokenURLKey, "only the worker's own client may take its token from a file; name a token endpoint")
	case k.usesAWS() && advice != "" && !k.reachesMSK():
		found.refuse(prefix+mechanismKey, "the worker's AWS credentials go only to its own brokers, or over SASL_SSL with the system's roots to those of Amazon MSK")
	case mentions(found.given, prefix):
		k.checkLogin(prefix, advice, found)
	}
	return k
}

var mskHost = regexp.MustCompile(`(?i)^[a-z0-9.-]+\.kafka(-serverless)?\.[a-z]{2}(-[a-z]+)+-[0-9]\.amazonaws\.com(\.cn)?:[0-9]+$`)

func (k Kafka) reachesMSK() bool {
	return k.Protocol.Encrypts() && !k.TLS.SkipHostCheck && !k.TLS.Trust.IsSet() &&
		!slices.ContainsFunc(k.Brokers, func(broker string) bool { return !mskHost.MatchString(broker) })
}

// checkLogin refuses a login that lacks a part, unless one of its keys has been refused already.
func (k Kafka) checkLogin(prefix, advice string, found *findings) {
	id, secret, _ := k.Login.Client()
	switch {
	case !k.Protocol.LogsIn(), k.usesAWS():
	case slices.ContainsFunc(found.problems, func(p Problem) bool { return strings.HasPrefix(p.Key, prefix+"sasl.") }):
	case k.Mechanism == "":
		found.refuse(prefix+mechanismKey, "Kafka's default is GSSAPI, which binwire does not support; set it to PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or AWS_MSK_IAM")
	case k.Mechanism != OAuthBearer:
		if k.Login.Options["username"] == "" || k.Login.Options["password"] == "" {
			found.refuse(prefix+jaasKey, string(k.Mechanism)+" needs a login module with a username and a password here"+advice)
		}
	case k.TokenURL == "":
		found.refuse(prefix+tokenURLKey, "OAUTHBEARER requires it; set it to the token endpoint")
	case !strings.HasPrefix(strings.ToLower(k.TokenURL), "file:") && (id == "" || secret == ""):
		found.refuse(prefix+jaasKey, "OAUTHBEARER needs a login module with a clientId and a clientSecret here"+advice)
	}
}

// EndpointTLS returns the settings for the token endpoint, which Kafka takes from the login module's options.
func (l Login) EndpointTLS() (*tls.Config, error) {
	var settings TLS
	if err := tlsRows("", itself[TLS]).parse(l.Options, &settings).err(); err != nil {
		return nil, err
	}
	return settings.Config()
}
