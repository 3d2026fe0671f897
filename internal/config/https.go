package config

import (
	"cmp"
	"crypto/tls"
	"slices"
	"strings"
)

const (
	httpsPrefix      = "listeners.https."
	adminHTTPSPrefix = "admin." + httpsPrefix
	clientAuthKey    = "ssl.client.auth"
)

var clientAuths = map[string]tls.ClientAuthType{"requested": tls.VerifyClientCertIfGiven, "required": tls.RequireAndVerifyClientCert}

// httpsRows only check the values: which prefix counts for a listener is settled afterwards.
var httpsRows = slices.Concat(
	table[Worker]{clientAuthRow(""), clientAuthRow(httpsPrefix), clientAuthRow(adminHTTPSPrefix)},
	tlsRows(httpsPrefix, func(*Worker) *TLS { return &TLS{} }),
	tlsRows(adminHTTPSPrefix, func(*Worker) *TLS { return &TLS{} }),
)

func clientAuthRow(prefix string) property[Worker] {
	return honour(prefix+clientAuthKey, "", "required admits to an HTTPS listener only clients with a certificate that its trust store accepts",
		checkOneOf[Worker]("none", "requested", "required"))
}

// completeHTTPS reads the stores of the HTTPS listeners.
func (r *REST) completeHTTPS(found *findings) {
	for i := range r.Listeners {
		listener := &r.Listeners[i]
		if listener.TLS == nil || len(found.problems) > 0 {
			continue
		}
		prefixes := []string{adminHTTPSPrefix, httpsPrefix, ""}
		if !listener.Admin {
			prefixes = prefixes[1:]
		}
		server, client := httpsSettings(prefixes, found)
		if listener.TLS = server; !listener.Admin {
			r.ClientTLS = client
		}
	}
}

// httpsSettings takes the stores from the first of the prefixes that has a key, and ssl.client.auth from the first that sets it.
func httpsSettings(prefixes []string, found *findings) (server, client *tls.Config) {
	var (
		settings           TLS
		chosen, clientAuth string
	)
	for _, prefix := range prefixes {
		clientAuth = cmp.Or(clientAuth, strings.ToLower(strings.TrimSpace(found.given[prefix+clientAuthKey])))
		if !settings.Identity.IsSet() {
			settings, chosen = TLS{}, prefix
			tlsRows(prefix, itself[TLS]).parse(found.given, &settings)
		}
	}
	switch {
	case !settings.Identity.IsSet():
		found.refuse(prefixes[0]+"ssl.keystore.location", "an HTTPS listener requires it; set it to the PEM, PKCS12 or JKS file of the worker's key and certificate")
		return nil, nil
	case clientAuths[clientAuth] != tls.NoClientCert && !settings.Trust.IsSet():
		found.refuse(chosen+"ssl.truststore.location", clientAuthKey+" requires it, or any public certificate would be admitted; "+
			"set it to the file of the authority that signs the clients' certificates")
		return nil, nil
	}
	client, err := settings.Config()
	if err != nil {
		found.refuse(listenersKey, err.Error())
		return nil, nil
	}
	return &tls.Config{
		Certificates: client.Certificates, ClientCAs: client.ClientCAs, ClientAuth: clientAuths[clientAuth],
		MinVersion: client.MinVersion, MaxVersion: client.MaxVersion, CipherSuites: client.CipherSuites,
	}, client
}
