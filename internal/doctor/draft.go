package doctor

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/fault"
)

const (
	nameKey     = "name"
	classKey    = "connector.class"
	prefixKey   = "topic.prefix"
	serverIDKey = "database.server.id"
	userKey     = "database.user"
)

// standIns take the place of what a first draft lacks. None has a bearing on where a secret goes.
var standIns = map[string]string{nameKey: "draft", classKey: config.MySQLConnector, prefixKey: "prefix", serverIDKey: "4294967295"}

// These find the properties on which each part of an examination rests. A part is left out if one of them is
// refused: without it, a password could go to a default port, or without the TLS that was meant.
var (
	connectionKeys = regexp.MustCompile(`(?i)(^|\s)(database\.|driver\.|connect(ion)?\.)`)
	filterKeys     = regexp.MustCompile(`(?i)(database|table|column)\.(..clude|whitelist|blacklist|ignore)|signal\.data\.collection`)
	kafkaKeys      = regexp.MustCompile(`(?i)(^|\s)(name$|(producer|admin|consumer|signal|topic|transforms|predicates|state|offsets|errors|heartbeat|notification)\b)`)
	registryKeys   = regexp.MustCompile(`(?i)(^|\s)(key|value)\.converter`)
	historyKeys    = regexp.MustCompile(`^database\.history`)
)

// draft is as much of a connector's settings as its properties give.
type draft struct {
	Patient
	// settings are those of the properties that are not refused. They are nil if those do not even lead to a server.
	settings *config.Connector
	// reduced says that settings has only the connection and the filters.
	reduced bool
}

func (p Patient) draft() *draft {
	d := &draft{Patient: p}
	if p.FileErr != nil {
		d.Problems = config.Problems{{Key: "the connector's file"}}
		return d
	}
	var problems config.Problems
	d.settings, problems = p.parse(p.Properties)
	if d.Problems = slices.Concat(p.Problems, problems); len(d.Problems) == 0 {
		return d
	}
	kept := maps.Clone(standIns)
	for key, value := range p.Properties {
		if !d.refuses(key) {
			kept[key] = value
		}
	}
	if d.settings, _ = p.parse(kept); d.settings == nil {
		maps.DeleteFunc(kept, func(key, _ string) bool {
			return standIns[key] == "" && !filterKeys.MatchString(key) && (!connectionKeys.MatchString(key) || historyKeys.MatchString(key))
		})
		d.settings, _ = p.parse(kept)
		d.reduced = true
	}
	return d
}

func (p Patient) parse(properties map[string]string) (settings *config.Connector, _ config.Problems) {
	err := fault.Guard(func() (err error) {
		settings, err = config.ParseConnector(properties, p.Worker)
		return err
	})()
	problems, listed := errors.AsType[config.Problems](err)
	if err != nil && !listed {
		problems = config.Problems{{Key: classKey, Cause: err.Error(), Unquoted: true}}
	}
	return settings, problems
}

func (d *draft) refuses(key string) bool {
	return slices.ContainsFunc(d.Problems, func(p config.Problem) bool { return p.Key == key })
}

// concerning returns the problems of some keys. That of a misspelt key names the real one in its cause.
func (d *draft) concerning(keys *regexp.Regexp) (problems config.Problems) {
	for _, p := range d.Problems {
		if keys.MatchString(p.Key) || p.Unquoted && keys.MatchString(p.Cause) {
			problems = append(problems, p)
		}
	}
	return problems
}

// connectionProblems are those for which MySQL is not dialled.
func (d *draft) connectionProblems() config.Problems {
	if d.settings == nil {
		return d.withoutStandIns(d.Problems)
	}
	return slices.DeleteFunc(d.withoutStandIns(d.concerning(connectionKeys)), func(p config.Problem) bool {
		return filterKeys.MatchString(p.Key) || p.Unquoted && filterKeys.MatchString(p.Cause)
	})
}

func (d *draft) withoutStandIns(problems config.Problems) config.Problems {
	missing := slices.DeleteFunc(slices.Clone(problems), func(p config.Problem) bool { return standIns[p.Key] != "" })
	if len(missing) == 0 && d.settings == nil {
		return problems
	}
	return missing
}

// lacks says why a part that rests on some keys cannot be examined, or is empty if it can.
func (d *draft) lacks(keys *regexp.Regexp) string {
	if problems := d.concerning(keys); len(problems) > 0 {
		return refusedKeys(problems)
	}
	if d.settings == nil || d.reduced && keys != filterKeys {
		return refusedKeys(d.Problems)
	}
	return ""
}

func refusedKeys(problems config.Problems) string {
	return "first put right " + strings.Join(distinct(mapped(problems, func(p config.Problem) string { return p.Key })), ", ")
}

func (d *draft) conceal(text string) string {
	if d.settings == nil {
		return text
	}
	return d.settings.Provided.Conceal(text)
}

func (d *draft) check(c *check) {
	workerProblems, listed := errors.AsType[config.Problems](d.WorkerErr)
	if d.WorkerErr != nil && !listed {
		c.find(Finding{ID: Config, Level: Fault, Message: d.WorkerErr.Error(), Fix: fix("Correct the worker's properties file.")})
	}
	for _, problem := range workerProblems {
		c.find(fromError(Config, "", fmt.Errorf("in the worker's properties, %s", withWayOn(problem))))
	}
	if d.FileErr != nil {
		c.find(Finding{ID: Config, Level: Fault, Message: d.FileErr.Error(), Fix: fix("Correct the connector's file.")})
		return
	}
	for _, problem := range d.Problems {
		c.find(d.findingOf(problem))
	}
	if d.settings != nil && len(d.settings.Unused) > 0 {
		c.note("without effect: %s", strings.Join(d.settings.Unused, ", "))
	}
}

func withWayOn(problem config.Problem) string {
	if strings.Contains(problem.Cause, "; ") {
		return problem.String()
	}
	return problem.String() + "; correct it"
}

func (d *draft) findingOf(problem config.Problem) Finding {
	finding := fromError(Config, problem.Key, errors.New(withWayOn(problem)))
	switch {
	case d.Worker == nil && (strings.Contains(d.Properties[problem.Key], "${") || problem.Key == "exactly.once.support"):
		finding.Fix.Advice += " This depends on the worker, so name its properties with --worker."
	case problem.Key == classKey:
		finding.Fix.Steps = []Step{property(ConnectorProperty, classKey, config.MySQLConnector)}
	case problem.Key == serverIDKey:
		finding.Fix.Steps = []Step{property(ConnectorProperty, serverIDKey, strconv.Itoa(int(freeServerID(d.Properties[nameKey], nil))))}
	}
	return finding
}
