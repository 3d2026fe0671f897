// Package clinic examines a connector for a test, and carries out the fixes that the doctor prints, as a user would.
// A Case belongs to its test's goroutine.
package clinic

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/doctor"
	"github.com/binwire/binwire/test/stack"
)

// Password is that of every account. No report may show it.
const Password = "hunter2-secret"

// Case is a connector, and the servers that it is to run on.
type Case struct {
	T         *testing.T
	DB        *stack.MySQL
	Broker    *stack.Kafka
	Connector stack.Config
	// Worker is nil for an examination without one.
	Worker stack.Config
	// Dir is where commands run, and is first on their PATH.
	Dir string
	// Blanks holds, in pairs, what a fix leaves to the user and what to put there.
	Blanks []string
}

// New returns a case of a connector that takes a snapshot of one database as root.
func New(t *testing.T, db *stack.MySQL, database string) *Case {
	connector := db.Connector("prefix").With(stack.Config{"name": t.Name(), "snapshot.mode": "initial", "database.include.list": config.Literal(database)})
	if !strings.ContainsAny(database, " `'") {
		connector["database.include.list"] = database
	}
	return &Case{T: t, DB: db, Connector: connector, Dir: t.TempDir(), Blanks: []string{"<password>", "'" + Password + "'"}}
}

// WithWorker adds a worker of a group of its own, which is not started.
func (c *Case) WithWorker(broker *stack.Kafka, group string) *Case {
	c.Broker, c.Worker = broker, stack.Config{
		"bootstrap.servers": broker.Addr(), "group.id": group,
		"config.storage.topic": group + "-configs", "offset.storage.topic": group + "-offsets", "status.storage.topic": group + "-status",
	}
	c.Connector["topic.prefix"] = group
	return c
}

// As has the connector log in to a new account, which has some grants.
func (c *Case) As(user string, grants ...string) *Case {
	account := "`" + strings.ReplaceAll(user, "`", "``") + "`"
	c.Run("CREATE USER " + account + " IDENTIFIED BY '" + Password + "'")
	for _, grant := range grants {
		c.Run("GRANT " + grant + " TO " + account)
	}
	c.Connector["database.user"], c.Connector["database.password"] = user, Password
	return c
}

// Replication is the grant without which no binlog is read.
const Replication = "REPLICATION SLAVE, REPLICATION CLIENT ON *.*"

// Run runs statements as root, one by one.
func (c *Case) Run(statements ...string) {
	c.T.Helper()
	session := stack.Must(c.DB.Session())(c.T)
	defer func() { _ = session.Close() }()
	for _, statement := range statements {
		stack.Must(session.Query(statement))(c.T)
	}
}

// Examine returns a report, as it is once it has been through JSON.
func (c *Case) Examine() *doctor.Report {
	c.T.Helper()
	patient := doctor.Patient{Properties: c.Connector}
	if c.Worker != nil {
		patient.Worker, patient.WorkerErr = config.ParseWorker(c.Worker)
	}
	text := stack.Must(json.Marshal(doctor.Examine(c.T.Context(), patient)))(c.T)
	if strings.Contains(string(text), "-secret") {
		c.T.Errorf("the report shows a secret: %s", text)
	}
	report := new(doctor.Report)
	stack.Check(c.T, json.Unmarshal(text, report))
	return report
}

func of(report *doctor.Report, id doctor.ID) []doctor.Finding {
	return slices.DeleteFunc(slices.Clone(report.Findings), func(f doctor.Finding) bool { return f.ID != id })
}

// Find ends the test unless there are findings of a kind, all of one level, which mention some words between them.
func (c *Case) Find(id doctor.ID, level doctor.Level, words ...string) []doctor.Finding {
	c.T.Helper()
	report := c.Examine()
	found := of(report, id)
	if len(found) == 0 || slices.ContainsFunc(found, func(f doctor.Finding) bool { return f.Level != level || f.Fix.Advice == "" }) ||
		slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(fmt.Sprint(found), word) }) {
		c.T.Fatalf("want a %s %s about %q, got %+v", level, id, words, report)
	}
	return found
}

// Cure finds something, applies the printed steps, and sees it clear.
func (c *Case) Cure(id doctor.ID, level doctor.Level, words ...string) {
	c.T.Helper()
	var steps []doctor.Step
	for _, finding := range c.Find(id, level, words...) {
		if len(finding.Fix.Steps) == 0 {
			c.T.Fatalf("there is no step to %+v", finding)
		}
		steps = append(steps, finding.Fix.Steps...)
	}
	c.Apply(steps)
	c.cleared(id)
}

// Correct finds something whose cure only the user knows, gives the property that it names a value, and sees it clear.
func (c *Case) Correct(id doctor.ID, level doctor.Level, value string, words ...string) {
	c.T.Helper()
	for _, finding := range c.Find(id, level, words...) {
		if finding.Property == "" {
			c.T.Fatalf("no property is named in %+v", finding)
		}
		if strings.HasPrefix(finding.Check, "kafka") {
			c.Worker[finding.Property] = value
		} else {
			c.Connector[finding.Property] = value
		}
	}
	c.cleared(id)
}

// Follow finds something, does what its advice says in some words, and sees it clear.
func (c *Case) Follow(id doctor.ID, level doctor.Level, advice string, do func()) {
	c.T.Helper()
	c.Find(id, level, advice)
	do()
	c.cleared(id)
}

// cleared waits, since a broker takes a moment to learn of a change. A check that no longer runs has not cleared anything.
func (c *Case) cleared(id doctor.ID) {
	c.T.Helper()
	stack.Check(c.T, stack.Within(stack.Patience/4, func() error {
		report := c.Examine()
		if len(of(report, id)) > 0 || !strings.HasPrefix(string(id), "mysql") && State(report, "mysql") == doctor.State(doctor.Fault) {
			return fmt.Errorf("the fix has not cleared %s: %+v", id, report)
		}
		return nil
	}))
}

// Healthy ends the test if there is any finding, or if one of some checks has not passed.
func (c *Case) Healthy(checks ...string) {
	c.T.Helper()
	if report := c.Examine(); len(report.Findings) > 0 || slices.ContainsFunc(checks, func(id string) bool { return State(report, id) != doctor.Passed }) {
		c.T.Fatalf("want no finding, and %q passed; got %+v", checks, report)
	}
}

// State is that of one check, or empty if the report lacks it.
func State(report *doctor.Report, check string) doctor.State {
	if i := slices.IndexFunc(report.Checks, func(o doctor.Outcome) bool { return o.ID == check }); i >= 0 {
		return report.Checks[i].State
	}
	return ""
}

// Apply carries out steps, and then restarts the servers whose files they have changed.
func (c *Case) Apply(steps []doctor.Step) {
	c.T.Helper()
	restart := map[*stack.Server]bool{}
	for _, step := range steps {
		switch text := strings.NewReplacer(c.Blanks...).Replace(step.Text); step.Kind {
		case doctor.SQL:
			c.Run(text)
		case doctor.OptionFile:
			c.setOption(text)
			// One that SET GLOBAL has put into effect is there for the next start.
			restart[c.DB.Server] = !slices.ContainsFunc(steps, func(s doctor.Step) bool { return s.Kind == doctor.SQL })
		case doctor.Shell:
			command := exec.CommandContext(c.T.Context(), "sh", "-c", text)
			command.Dir, command.Env = c.Dir, append(os.Environ(), "PATH="+c.Dir+":"+os.Getenv("PATH"), "PARAMETER_GROUP=group")
			if output, err := command.CombinedOutput(); err != nil {
				c.T.Fatalf("%s: %v\n%s", text, err, output[max(len(output)-2000, 0):])
			}
		case doctor.ConnectorProperty:
			c.Connector[step.Key] = step.Value
		case doctor.WorkerProperty:
			c.Worker[step.Key] = step.Value
		case doctor.BrokerProperty:
			stack.Check(c.T, c.Broker.AddProperties(text))
			restart[c.Broker.Server] = true
		default:
			c.T.Fatalf("unknown step %+v", step)
		}
	}
	for server, due := range restart {
		if due {
			stack.Check(c.T, server.Stop())
			stack.Check(c.T, server.Start())
		}
	}
}

// setOption takes a line of my.cnf, which mysqld reads as it does an argument.
func (c *Case) setOption(line string) {
	line, removed := strings.CutPrefix(line, "# remove the line ")
	if name, value, _ := strings.Cut(line, "="); strings.HasPrefix(value, `"`) {
		line = name + "=" + stack.Must(strconv.Unquote(value))(c.T)
	}
	if removed {
		c.DB.RemoveOption("--" + line)
	} else {
		c.DB.AddOptions("--" + line)
	}
}

// Listen returns the port of a listener that greets each client with some text, and then says nothing.
// Once the listener is closed, the port refuses connections.
func Listen(t *testing.T, greeting string) (port string, _ net.Listener) {
	listener := stack.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			defer func() { _ = conn.Close() }()
			_, _ = conn.Write([]byte(greeting))
		}
	}()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener
}

// ClosedPort returns one of our own at which nothing listens any more.
func ClosedPort(t *testing.T) string {
	port, listener := Listen(t, "")
	stack.Check(t, listener.Close())
	return port
}
