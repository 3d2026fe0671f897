// Package doctor finds, before a first start, what would stop a connector or make it miss changes, and says what cures it.
//
// One set of checks serves the command, the console and validation. Each asks by the code that a start runs, and lets
// the server judge: a grant is tried, not read from SHOW GRANTS, so roles and wildcards count as they will. A check that
// cannot run says so. Nothing here changes a server, registers as a replica or holds a lock, so a running connector is
// not disturbed. Every call has connections of its own, and any number may run at once.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/fault"
)

const (
	// reachWait is how long a host may take to answer at all. It is what a start gives MySQL.
	reachWait = 8 * time.Second
	// answerWait is how long a server may be silent after a question.
	answerWait = 10 * time.Second
	// hostKey is where Debezium shows that it cannot connect.
	hostKey = "database.hostname"
)

// Patient is a connector that need not be stored, nor even valid.
type Patient struct {
	Properties map[string]string
	// FileErr is why the properties could not be read, if they could not.
	FileErr error
	// Problems are those that the caller has found in the properties.
	Problems config.Problems
	// Worker is nil if it is not known. WorkerErr is why, if its properties are refused.
	Worker    *config.Worker
	WorkerErr error
}

// Examine makes every check that can be made. MySQL, Kafka and the registry are asked side by side.
func Examine(ctx context.Context, patient Patient) *Report {
	properties := newCheck("config", "Properties")
	d := patient.draft()
	d.check(properties)
	database, brokers, registry := newDatabase(d), newBrokers(d), newCheck("registry", "Schema registry")

	var parts sync.WaitGroup
	parts.Go(func() { guard(brokers.checks(), func() { brokers.contact(ctx) }) })
	parts.Go(func() { guard([]*check{registry}, func() { checkRegistries(ctx, d, registry) }) })
	guard(database.checks(), func() { database.examine(ctx) })
	parts.Wait()
	guard(brokers.checks()[1:], func() { brokers.examine(ctx, database.topics, database.topicsKnown) })

	checks := append(append([]*check{properties}, database.checks()...), brokers.checks()...)
	if d.usesRegistry() {
		checks = append(checks, registry)
	}
	for _, c := range checks {
		if ctx.Err() != nil && len(c.gaps) > 0 { // the gaps tell of connections that we have cut ourselves
			c.note("the time ran out; the command binwire doctor takes as long as it needs")
		}
	}
	return newReport(checks, d.conceal)
}

// guard keeps a panic from taking a worker with it, and from passing for health.
func guard(checks []*check, part func()) {
	if err := fault.Guard(func() error { part(); return nil })(); err != nil {
		skipAll(checks, err.Error())
	}
}

// Check makes only the checks of what prevents a right start, and takes at most 10 seconds. What can change before the
// start, such as the tables or the other readers, is left to the status. The error is [config.Problems].
func Check(ctx context.Context, settings *config.Connector) error {
	wait := min(settings.Database.ValidationTimeout, answerWait)
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	database := newDatabase(&draft{settings: settings})
	if database.connect(ctx) {
		defer database.conn.Close()
		database.checkEssentials(ctx)
	}
	var problems config.Problems
	refuse := func(key string, cause error) {
		problems = append(problems, config.Problem{Key: key, Cause: settings.Provided.Conceal(cause.Error()), Unquoted: true})
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		refuse(hostKey, fmt.Errorf("cannot reach MySQL at %s:%d: no answer within %v; check the host and port (database.hostname, database.port), and that the server is up",
			settings.Database.Host, settings.Database.Port, wait))
		return problems
	}
	for _, c := range database.checks() {
		for _, finding := range c.findings {
			if finding.Level == Fault {
				refuse(finding.refusal.key, finding.refusal.cause)
			}
		}
	}
	if len(problems) == 0 {
		return nil
	}
	return problems
}
