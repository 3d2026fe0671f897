package doctor

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/cli"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/doctor"
	"github.com/binwire/binwire/test/doctor/clinic"
	"github.com/binwire/binwire/test/stack"
)

// save writes properties as Notepad would.
func save(t *testing.T, name string, properties stack.Config) string {
	text := "\uFEFF"
	for key, value := range properties {
		text += key + "=" + strings.ReplaceAll(value, `\`, `\\`) + "\r\n"
	}
	path := filepath.Join(t.TempDir(), name)
	stack.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func run(t *testing.T, status int, arguments ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	got := cli.Run(t.Context(), "test", append([]string{"doctor"}, arguments...), &stdout, &stderr)
	if got != status || stderr.Len() > 0 || strings.Contains(stdout.String(), "-secret") || strings.Contains(stdout.String(), "\x1b") {
		t.Fatalf("exit status %d, want %d\n%s\n%s", got, status, &stdout, &stderr)
	}
	return stdout.String()
}

func TestTheCommand(t *testing.T) {
	t.Parallel()
	c := shop(t, "command").As("command", "SELECT ON command.*").WithWorker(broker, "command")
	c.Run("CREATE TABLE command.`\x1b[2J` (n INT)")
	c.Connector["table.exclude.list"] = "people"
	text := run(t, 1, save(t, "c.properties", c.Connector))
	for _, want := range []string{`FAULT \[grant-replication\]  \S+c.properties:\d+`, `WARNING \[table-keyless\]`, `(?m)^ +table.exclude.list=command.people$`, `skipped +Kafka's ACLs.*--worker`} {
		if !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("the output lacks %s:\n%s", want, text)
		}
	}
	c.Run(regexp.MustCompile(`(?m)^ +GRANT .*`).FindAllString(text, -1)...)
	c.Connector["table.exclude.list"] = "command.people"

	connector := save(t, "c.properties", c.Connector)
	standalone := stack.Config{"bootstrap.servers": broker.Addr(), "offset.storage.file.filename": filepath.Join(c.Dir, "offsets")}
	for _, worker := range []stack.Config{c.Worker, standalone} {
		var report doctor.Report
		stack.Check(t, json.Unmarshal([]byte(run(t, 0, connector, "--json", "--worker", save(t, "w.properties", worker))), &report))
		if report.Faults != 0 || report.Warnings != 1 || clinic.State(&report, "kafka-acls") != doctor.Passed {
			t.Errorf("%+v", report)
		}
	}
	if left := stack.Must(os.ReadDir(c.Dir))(t); len(left) > 0 {
		t.Errorf("the command has left %v", left)
	}
	text = run(t, 1, connector, "--worker", save(t, "w.properties", c.Worker.With(stack.Config{"session.timeout.ms": "soon"})))
	if !strings.Contains(text, "session.timeout.ms") || !strings.Contains(text, "table-keyless") {
		t.Errorf("a refused worker has to leave MySQL checked:\n%s", text)
	}
}

func TestAPrintedPropertyCanBePastedIntoItsFile(t *testing.T) {
	t.Parallel()
	c := shop(t, "pasted")
	c.Connector["table.include.list"] = `orders,pasted\.people`
	step := regexp.MustCompile(`(?m)^      (.*table.include.list.*)$`)
	asJSON := string(stack.Must(json.Marshal(c.Connector))(t))
	asProperties := read(t, save(t, "c", c.Connector))
	// Each name tells of the other format. The last of two equal keys counts.
	for name, form := range map[string]struct{ saved, before, after string }{
		"c.properties": {asJSON, strings.TrimSuffix(asJSON, "}") + ",", "}"}, "c.json": {asProperties, asProperties, ""},
	} {
		path := filepath.Join(t.TempDir(), name)
		stack.Check(t, os.WriteFile(path, []byte(form.saved), 0o600))
		printed := step.FindStringSubmatch(run(t, 1, path))[1]
		stack.Check(t, os.WriteFile(path, []byte(form.before+printed+form.after), 0o600))
		if run(t, 0, path); stack.Must(config.ReadConnector(path))(t).Properties["table.include.list"] != `pasted.orders,pasted\.people` {
			t.Errorf("%s is told to have %s", name, printed)
		}
	}
}

func TestAMalformedFileIsAFinding(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "c.json")
	stack.Check(t, os.WriteFile(path, []byte("{\n\"name\": \"a\"\n\"database.password\": \"a-secret\"}"), 0o600))
	var report doctor.Report
	stack.Check(t, json.Unmarshal([]byte(run(t, 1, path, "--json")), &report))
	if report.Faults != 1 || !strings.Contains(report.Findings[0].Message, "line 3") || clinic.State(&report, "mysql") != doctor.Skipped {
		t.Errorf("%+v", report)
	}
}

func TestProvidedValuesAreNotShown(t *testing.T) {
	t.Parallel()
	c := shop(t, "provided").WithWorker(broker, "provided")
	secrets := save(t, "secrets.properties", stack.Config{"user": "user-secret"})
	c.Worker = c.Worker.With(stack.Config{"config.providers": "file", "config.providers.file.class": "org.apache.kafka.common.config.provider.FileConfigProvider"})
	c.Connector["database.user"] = fmt.Sprintf("${file:%s:user}", secrets)
	c.Connector["database.password"] = "wrong-secret"
	c.Find(doctor.MySQLLogin, doctor.Fault, c.Connector["database.user"])
	c.Run("CREATE USER `user-secret` IDENTIFIED BY 'wrong-secret'", "GRANT SELECT ON provided.* TO `user-secret`")
	c.Blanks = []string{c.Connector["database.user"], "user-secret"}
	c.Cure(doctor.GrantReplication, doctor.Fault, "in place of its ${...}")
	c.Worker = nil
	c.Find(doctor.Config, doctor.Fault, "--worker")
}
