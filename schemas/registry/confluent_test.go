package registry

import (
	"errors"
	"io"
	"net/http"
	"testing"

	"github.com/binwire/binwire/internal/config"
)

func TestARegistrationThatInheritsRulesIsRefused(t *testing.T) {
	for rules, want := range map[string]error{
		`null`: nil,
		`{"migrationRules":[{"type":"JSONATA"}]}`:        nil,
		`{"domainRules":[{"type":"ENCRYPT"}]}`:           errRules,
		`{"encodingRules":[{"type":"ENCRYPT_PAYLOAD"}]}`: errRules,
	} {
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if got := r.Method + " " + r.RequestURI + " " + string(body); got != `POST /subjects/orders-value/versions?normalize=true {"schema":"\"int\""}` {
				t.Errorf("the request is %s", got)
			}
			answering(http.StatusOK, `{"id":7,"version":2,"ruleSet":`+rules+`}`)(w, r)
		})
		if id, err := ask(t, config.Registry{URLs: []string{url}, Normalizes: true}); !errors.Is(err, want) || want == nil && id != 7 {
			t.Errorf("%s: %d, %v", rules, id, err)
		}
	}
}
