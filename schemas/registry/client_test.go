package registry

import (
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

// test/avro has a real registry. These servers stand for what surrounds one.

var someSchema = schemas.Avro{Text: `"int"`, Record: "shop.orders.Value"}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

var accepting = answering(http.StatusOK, `{"id":7,"globalId":7}`)

func ask(t *testing.T, settings config.Registry) (int64, error) {
	settings.Registers = true
	return New(&settings).ID(t.Context(), "orders", false, someSchema)
}

func TestTheNextURLIsTried(t *testing.T) {
	frozen := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	broken := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	down := []string{broken, serve(t, answering(http.StatusServiceUnavailable, "")), serve(t, answering(http.StatusTooManyRequests, ""))}
	if id, err := ask(t, config.Registry{URLs: append(down, serve(t, accepting))}); id != 7 || err != nil {
		t.Errorf("%d, %v", id, err)
	}
	_, err := ask(t, config.Registry{URLs: append(down, frozen), ReadTimeout: 50 * time.Millisecond})
	if !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "orders-value") {
		t.Error(err)
	}
}

func TestCredentials(t *testing.T) {
	issuer := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if id, secret, _ := r.BasicAuth(); id != "me" || secret != "hunter2" || r.FormValue("scope") != "write" {
			answering(http.StatusUnauthorized, `{"error":"invalid_client","error_description":"`+secret+`"}`)(w, r)
			return
		}
		answering(http.StatusOK, `{"access_token":"token","token_type":"Bearer"}`)(w, r)
	})
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); r.Header.Get("Authorization") != "Bearer token" && (user != "me" || password != "hunter2") {
			answering(http.StatusUnauthorized, `{"message":"`+password+r.Header.Get("Authorization")+`"}`)(w, r)
			return
		}
		accepting(w, r)
	})
	for _, secret := range []string{"hunter2", "hunter3"} {
		for name, settings := range map[string]config.Registry{
			"in the URL": {URLs: []string{strings.Replace(url, "//", "//me:"+secret+"@", 1)}},
			"user info":  {URLs: []string{url}, User: "me", Password: secret},
			"Apicurio's": {URLs: []string{url}, User: "me", Password: secret, Apicurio: true},
			"a token":    {URLs: []string{url}, Token: strings.Replace(secret, "hunter2", "token", 1)},
			"OAuth":      {URLs: []string{url}, TokenURL: issuer, ClientID: "me", ClientSecret: secret, Scope: "write"},
		} {
			_, err := ask(t, settings)
			if text := fmt.Sprint(err); secret == "hunter2" && err != nil ||
				secret != "hunter2" && (errors.Is(err, ErrUnavailable) || !strings.Contains(text, "credentials") || strings.Contains(text, "hunter")) {
				t.Errorf("%s, with %s: %v", name, secret, err)
			}
		}
	}
}

func trusting(server *httptest.Server) config.Registry {
	settings := config.Registry{URLs: []string{server.URL}}
	settings.TLS.Trust.Text = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	return settings
}

func TestTLS(t *testing.T) {
	server := httptest.NewUnstartedServer(accepting)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	if _, err := ask(t, config.Registry{URLs: []string{server.URL}}); err == nil || errors.Is(err, ErrUnavailable) {
		t.Errorf("with an unknown certificate: %v", err)
	}
	if _, err := ask(t, trusting(server)); err != nil {
		t.Error(err)
	}
}

func TestARegistryThatWantsACertificateIsNotRetried(t *testing.T) {
	server := httptest.NewUnstartedServer(accepting)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	// Under TLS 1.3 the refusal races with the request.
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert, MaxVersion: tls.VersionTLS12}
	server.StartTLS()
	defer server.Close()
	if _, err := ask(t, trusting(server)); errors.Is(err, ErrUnavailable) || !strings.Contains(fmt.Sprint(err), "key store") {
		t.Error(err)
	}
}

func TestATokenIsKeptOnlyIfItsLifeIsKnown(t *testing.T) {
	for life, want := range map[string]int32{"": 2, `,"expires_in":3600`: 1} {
		var issued atomic.Int32
		endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
			issued.Add(1)
			answering(http.StatusOK, `{"access_token":"token"`+life+`}`)(w, r)
		})
		client := New(&config.Registry{URLs: []string{serve(t, accepting)}, TokenURL: endpoint, Registers: true})
		for range 2 {
			if _, err := client.ID(t.Context(), "orders", false, someSchema); err != nil {
				t.Fatal(err)
			}
		}
		if issued.Load() != want {
			t.Errorf("with %q, two requests took %d tokens, want %d", life, issued.Load(), want)
		}
	}
}

func TestWhatIsNoRegistryIsNotRetried(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	for name, handler := range map[string]http.HandlerFunc{
		"a page":     answering(http.StatusOK, "<html>"),
		"other JSON": answering(http.StatusOK, "{}"),
		"no page":    answering(http.StatusNotFound, ""),
		"a redirect": http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP,
	} {
		for _, apicurio := range []bool{false, true} {
			_, err := ask(t, config.Registry{URLs: []string{serve(t, handler)}, Apicurio: apicurio})
			if errors.Is(err, ErrUnavailable) || !strings.Contains(fmt.Sprint(err), "check the converter's URL") {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestApicuriosSubjects(t *testing.T) {
	for want, settings := range map[string]config.Registry{
		"orders-key":           {},
		"orders":               {Strategy: config.ByBareTopic},
		"shop.orders/Value":    {Strategy: config.ByRecord},
		"mine/orders-Value":    {Strategy: config.ByTopicAndRecord, Group: "mine"},
		"shop.orders/artifact": {Strategy: config.ByRecord, Artifact: "artifact"},
	} {
		settings.Apicurio = true
		if have, err := New(&settings).subjectOf("orders", true, someSchema.Record); err != nil || have.String() != want {
			t.Errorf("%s, %v; want %s", have, err, want)
		}
	}
}

func TestLayouts(t *testing.T) {
	const ours = `{"type":"record","name":"E","namespace":"n","fields":[{"name":"a","type":{"type":"record","name":"V","fields":[` +
		`{"name":"d","type":["null",{"type":"bytes","scale":2,"logicalType":"decimal"}]},{"name":"t","type":{"type":"long","connect.name":"Millis"}}]}},` +
		`{"name":"b","type":"V"}]}`
	for _, c := range []struct{ old, now, difference string }{
		{`"V"`, `"W"`, ""},
		{`"type":"V"`, `"type":"n.V","doc":"the same"`, ""},
		{`{"type":"long","connect.name":"Millis"}`, `"long"`, ""},
		{`Millis`, `Micros`, "a.t is long (Micros) there"},
		{`"scale":2`, `"scale":3`, "a.d is bytes (decimal of scale 3) there"},
		{`"null",`, `"int","null",`, "a.d is [int null"},
		{`"name":"b"`, `"name":"c"`, "the fields a, c there"},
	} {
		if err := compareLayouts(ours, strings.ReplaceAll(ours, c.old, c.now)); (err == nil) != (c.difference == "") || !strings.Contains(fmt.Sprint(err), c.difference) {
			t.Errorf("%s: %v", c.now, err)
		}
	}
}
