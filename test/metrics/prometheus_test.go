package metrics_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

const examples = "../../examples/monitoring/"

func promtool(t *testing.T, input string, arguments ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), stack.Must(stack.Promtool())(t), arguments...)
	command.Stdin = strings.NewReader(input)
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("promtool %v: %v\n%s", arguments, err, output)
	}
}

func TestPromtoolAcceptsTheRulesAndTheDashboardsQueries(t *testing.T) {
	t.Parallel()
	promtool(t, "", "check", "rules", examples+"alerts.yml")
	promtool(t, "", "test", "rules", examples+"alerts_test.yml")

	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	stack.Check(t, json.Unmarshal(stack.Must(os.ReadFile(examples+"dashboard.json"))(t), &dashboard))
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for i, panel := range dashboard.Panels {
		for j, target := range panel.Targets {
			rules += fmt.Sprintf("  - {record: panel%d_%d, expr: %q}\n", i, j, strings.ReplaceAll(target.Expr, "$__rate_interval", "1m"))
		}
	}
	path := filepath.Join(t.TempDir(), "dashboard.yml")
	stack.Check(t, os.WriteFile(path, []byte(rules), 0o600))
	promtool(t, "", "check", "rules", path)
}

func TestEveryMetricThatIsUsedOrDocumentedExists(test *testing.T) {
	test.Parallel()
	t := newTrial(test, db, "scraped")
	const odd = "a\"b\\c\n<é>"
	t.exec("CREATE TABLE `" + odd + "` (id INT PRIMARY KEY); CREATE TABLE slow (id INT PRIMARY KEY); INSERT INTO `" + odd + "` VALUES (1);" +
		fill("slow", 1, 10_000) + "ANALYZE TABLE slow")
	t.register(stack.Config{"snapshot.mode": "initial", "snapshot.max.rows.per.second": "100"})
	t.await(1, 1, "binwire_rows_total", "table="+odd, "op=read")
	scrape := t.await(1, unbounded, "binwire_snapshot_remaining_seconds")
	promtool(test, scrape.Text, "check", "metrics")

	for metric, want := range map[string]float64{"binwire_snapshot_running": 1, "binwire_snapshot_tables": 2, "binwire_worker_healthy": 1} {
		if got, _ := scrape.Sum(metric); got != want {
			t.Errorf("%s is %v, want %v", metric, got, want)
		}
	}
	const manual = "../../docs/monitoring.md"
	for _, path := range []string{examples + "dashboard.json", examples + "alerts.yml", manual} {
		used := regexp.MustCompile(`\bbinwire_[a-z_]+`).FindAllString(string(stack.Must(os.ReadFile(path))(t)), -1)
		if len(used) == 0 {
			t.Errorf("%s names no metric", path)
		}
		for _, metric := range used {
			if scrape.Families[metric] == nil {
				t.Errorf("%s uses %s, which a scrape lacks", path, metric)
			}
		}
	}
	for metric := range scrape.Families {
		if !strings.Contains(string(stack.Must(os.ReadFile(manual))(t)), "`"+metric+"`") {
			t.Errorf("%s is not in %s", metric, manual)
		}
	}
}

func TestMetricsAndTheConsolesCallsNeedThePassword(t *testing.T) {
	t.Parallel()
	w := stack.Use(stack.StartWorker(broker, stack.WorkerConfig{Properties: []string{"rest.auth.username=ann", "rest.auth.password=hunter2"}}))(t)
	const c = "/connectors/x/"
	for method, paths := range map[string][]string{
		http.MethodGet:  {"/metrics", "/overview", "/overview?scope=worker", c + "tail", c + "log", c + "tables", c + "ddl", c + "position", c + "savepoint"},
		http.MethodPost: {"/doctor/findings", "/doctor/tables", "/doctor/preview", "/connector-files", c + "difference", c + "verify"},
	} {
		for _, path := range paths {
			if refusal, _ := errors.AsType[*stack.HTTPError](w.Call(method, path, nil, nil)); refusal == nil || refusal.Code != http.StatusUnauthorized {
				t.Errorf("%s without a password gives %v", path, refusal)
			}
		}
	}
	stack.Must(stack.API{URL: strings.Replace(w.URL, "://", "://ann:hunter2@", 1)}.AwaitMetric(1, 1, "binwire_worker_healthy"))(t)
}
