package stack

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Promtool returns the path of Prometheus's promtool, from the system's package of Prometheus.
func Promtool() (string, error) {
	root, err := debianRoot("prometheus", "prometheus")
	return filepath.Join(root, "usr", "bin", "promtool"), err
}

// Scrape is one answer of a worker's /metrics.
type Scrape struct {
	Text     string
	Families map[string]*dto.MetricFamily
}

// Scrape reads the worker's metrics.
func (a API) Scrape() (Scrape, error) {
	response, err := (&http.Client{Timeout: Patience}).Get(a.URL + "/metrics")
	if err != nil {
		return Scrape{}, err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return Scrape{}, err
	}
	if response.StatusCode != http.StatusOK {
		return Scrape{}, &HTTPError{Request: "GET /metrics", Code: response.StatusCode, Body: string(text)}
	}
	parser, scrape := expfmt.NewTextParser(model.LegacyValidation), Scrape{Text: string(text)}
	scrape.Families, err = parser.TextToMetricFamilies(strings.NewReader(scrape.Text))
	return scrape, err
}

// Sum adds up a metric's samples that have some labels, each given as name=value, and says whether there are any.
func (s Scrape) Sum(metric string, labels ...string) (sum float64, found bool) {
	for _, sample := range s.Families[metric].GetMetric() {
		lacks := func(label string) bool {
			return !slices.ContainsFunc(sample.Label, func(pair *dto.LabelPair) bool { return pair.GetName()+"="+pair.GetValue() == label })
		}
		if !slices.ContainsFunc(labels, lacks) {
			sum, found = sum+sample.GetGauge().GetValue()+sample.GetCounter().GetValue(), true
		}
	}
	return sum, found
}

// AwaitMetric waits until a metric's Sum lies between two bounds, and returns the scrape in which it did.
func (a API) AwaitMetric(least, most float64, metric string, labels ...string) (scrape Scrape, err error) {
	err = Eventually(func() (err error) {
		if scrape, err = a.Scrape(); err != nil {
			return err
		}
		if sum, found := scrape.Sum(metric, labels...); !found || sum < least || sum > most {
			return fmt.Errorf("%s%q is %v (found: %v), and not between %v and %v", metric, labels, sum, found, least, most)
		}
		return nil
	})
	return scrape, err
}
