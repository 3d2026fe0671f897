package config

import (
	"crypto/tls"
	"errors"
	"slices"
	"strings"

	"github.com/binwire/binwire/internal/certs"
)

// TLS holds the ssl.* settings of one client or server. The zero value trusts the system's roots and checks host names.
type TLS struct {
	Trust    certs.Store
	Identity Identity
	// SkipHostCheck is an empty ssl.endpoint.identification.algorithm.
	SkipHostCheck bool
	// MinVersion and MaxVersion are 0 for Go's defaults, which are TLS 1.2 and 1.3.
	MinVersion, MaxVersion uint16
	CipherSuites           []uint16
}

// Identity is a private key with its certificate.
type Identity struct {
	File, Password, KeyPassword string
	// Key and Chain are PEM text, which wins over File.
	Key, Chain string
}

// IsSet reports whether a key was given.
func (i Identity) IsSet() bool { return i.store().IsSet() }

func (i Identity) store() certs.Store {
	return certs.Store{File: i.File, Password: i.Password, Text: i.Key + i.Chain}
}

// Config reads the stores. The result serves a client, or a server once its ClientAuth is chosen.
func (t TLS) Config() (*tls.Config, error) {
	settings := &tls.Config{MinVersion: t.MinVersion, MaxVersion: t.MaxVersion, CipherSuites: t.CipherSuites}
	if t.Trust.IsSet() {
		roots, err := t.Trust.Roots()
		if err != nil {
			return nil, err
		}
		settings.RootCAs, settings.ClientCAs = roots, roots
	}
	if t.Identity.IsSet() {
		identity, err := t.Identity.store().Identity(t.Identity.KeyPassword)
		if err != nil {
			return nil, err
		}
		settings.Certificates = []tls.Certificate{identity}
	}
	if t.SkipHostCheck {
		// Only a client's handshake has a server's certificate to check: a server must leave this setting off.
		certs.SkipHostCheck(settings)
	}
	return settings, nil
}

// tlsRows covers Kafka's ssl.* keys under prefix. None has a fallback, so one set of them can be laid over another.
func tlsRows[S any](prefix string, field func(*S) *TLS) table[S] {
	prefix += "ssl."
	row := func(key, about string, part func(*TLS) *string) property[S] {
		return honour(prefix+key, "", about, text(func(s *S) *string { return part(field(s)) }))
	}
	// A file replaces the text of a layer below. Within a layer the text comes later, and wins.
	return table[S]{
		honour(prefix+"truststore.location", "", "the PEM, PKCS12 or JKS file of the trusted certificates; unset, the system's",
			into(func(s *S) *certs.Store { return &field(s).Trust }, func(file string) (certs.Store, error) { return certs.Store{File: file}, nil })),
		row("truststore.password", "its password", func(t *TLS) *string { return &t.Trust.Password }),
		row("truststore.certificates", "the trusted certificates as PEM text", func(t *TLS) *string { return &t.Trust.Text }),
		honour(prefix+"keystore.location", "", "the PEM, PKCS12 or JKS file of the private key and its certificate",
			into(func(s *S) *Identity { return &field(s).Identity }, func(file string) (Identity, error) { return Identity{File: file}, nil })),
		row("keystore.password", "its password", func(t *TLS) *string { return &t.Identity.Password }),
		row("keystore.key", "the private key as PEM text", func(t *TLS) *string { return &t.Identity.Key }),
		row("keystore.certificate.chain", "its certificates as PEM text", func(t *TLS) *string { return &t.Identity.Chain }),
		row("key.password", "the private key's password; unset, the key store's", func(t *TLS) *string { return &t.Identity.KeyPassword }),
		storeTypeRow[S](prefix + "truststore.type"),
		storeTypeRow[S](prefix + "keystore.type"),
		honour(prefix+"endpoint.identification.algorithm", "", "unset or https, the server's certificate has to name its host; empty, it need not",
			toggle(func(s *S) *bool { return &field(s).SkipHostCheck }, "none", "https")).blankMeans("none"),
		honour(prefix+"enabled.protocols", "", "any of TLSv1.2 and TLSv1.3; unset, both",
			parser[S]{set: func(s *S, list string) error { return field(s).setVersions(list) }}),
		honour(prefix+"cipher.suites", "", "the cipher suites that TLS 1.2 may use",
			parser[S]{set: func(s *S, list string) error { return field(s).setCipherSuites(list) }}),
		refuse[S]("Java classes that make TLS connections", prefix+"engine.factory.class"),
		ignore[S]("they choose among the JVM's implementations of TLS",
			prefix+"protocol", prefix+"provider", prefix+"keymanager.algorithm", prefix+"trustmanager.algorithm", prefix+"secure.random.implementation"),
	}
}

func storeTypeRow[S any](key string) property[S] {
	return honour(key, "", "any of these is read as what the file turns out to be", checkOneOf[S]("JKS", "PKCS12", "PEM"))
}

// setVersions passes over the versions before 1.2, which Java has disabled too.
func (t *TLS) setVersions(list string) error {
	names := listItems(strings.ToLower(list))
	older, newer := slices.Contains(names, "tlsv1.2"), slices.Contains(names, "tlsv1.3")
	if !older && !newer {
		return errors.New("list TLSv1.2, TLSv1.3 or both")
	}
	t.MinVersion, t.MaxVersion = tls.VersionTLS12, tls.VersionTLS13
	if !older {
		t.MinVersion = tls.VersionTLS13
	}
	if !newer {
		t.MaxVersion = tls.VersionTLS12
	}
	return nil
}

func (t *TLS) setCipherSuites(list string) error {
	names := listItems(list)
	t.CipherSuites = nil
	for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
		if slices.Contains(names, suite.Name) {
			t.CipherSuites = append(t.CipherSuites, suite.ID)
		}
	}
	if t.CipherSuites == nil {
		return errors.New("binwire has none of these suites; list one such as TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, or remove the property")
	}
	return nil
}
