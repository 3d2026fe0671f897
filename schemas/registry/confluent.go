package registry

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"github.com/twmb/franz-go/pkg/sr"
)

var errRules = errors.New("its schema there has data contract rules, such as encryption, which binwire cannot apply; " +
	"run this connector on Kafka Connect")

// confluent speaks the API of Confluent's registry, which most others offer too.
type confluent struct{ client *sr.Client }

func newConfluent(client *http.Client, base *url.URL, normalizes bool) (confluent, error) {
	options := []sr.ClientOpt{sr.HTTPClient(client), sr.URLs(base.String())}
	if normalizes {
		options = append(options, sr.DefaultParams(sr.Normalize))
	}
	made, err := sr.NewClient(options...)
	return confluent{made}, err
}

// register can meet rules, since a new version inherits those of the one before it, and the subject's defaults.
func (c confluent) register(ctx context.Context, s subject, schema string) (int64, error) {
	id, _, err := c.version(ctx, http.MethodPost, s, "/versions", sr.Schema{Schema: schema})
	return id, err
}

func (c confluent) find(ctx context.Context, s subject, schema string) (int64, string, error) {
	found, err := c.client.LookupSchema(ctx, s.name, sr.Schema{Schema: schema})
	id, err := confluentID(found.ID, err)
	return id, found.Schema.Schema, err
}

func (c confluent) latest(ctx context.Context, s subject) (int64, string, error) {
	return c.version(ctx, http.MethodGet, s, "/versions/latest", nil)
}

// version asks for a version whose rules Confluent's serializer would apply, and refuses one that has any.
func (c confluent) version(ctx context.Context, method string, s subject, path string, body any) (int64, string, error) {
	// The library's own type leaves out the encoding rules.
	var found struct {
		ID      int
		Schema  string
		RuleSet struct{ DomainRules, EncodingRules []any }
	}
	err := c.client.Do(ctx, method, "/subjects/"+url.PathEscape(s.name)+path, body, &found)
	if len(found.RuleSet.DomainRules)+len(found.RuleSet.EncodingRules) > 0 {
		return 0, "", errRules
	}
	id, err := confluentID(found.ID, err)
	return id, found.Schema, err
}

func (c confluent) read(ctx context.Context, id int64) (string, error) {
	var found struct{ Schema string }
	err := c.client.Do(ctx, http.MethodGet, "/schemas/ids/"+strconv.FormatInt(id, 10), nil, &found)
	return found.Schema, confluentError(err)
}

func (c confluent) list(ctx context.Context) error {
	_, err := c.client.Subjects(sr.WithParams(ctx, sr.SubjectPrefix("binwire-doctor")))
	return confluentError(err)
}

func confluentID(id int, err error) (int64, error) {
	if err == nil && id <= 0 {
		return 0, errNoRegistry
	}
	return int64(id), confluentError(err)
}

func confluentError(err error) error {
	if refusal, ok := errors.AsType[*sr.ResponseError](err); ok {
		return newStatusError(refusal.StatusCode, refusal.Raw)
	}
	return unreadable(err)
}
