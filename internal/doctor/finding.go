package doctor

import "strings"

// ID names a kind of finding. Scripts depend on the names, and docs/operations.md lists them.
type ID string

// The findings.
const (
	Config ID = "config"

	MySQLDNS      ID = "mysql-dns"
	MySQLRefused  ID = "mysql-refused"
	MySQLSilent   ID = "mysql-silent"
	MySQLProtocol ID = "mysql-protocol"
	MySQLTLS      ID = "mysql-tls"
	MySQLLogin    ID = "mysql-login"
	MySQLFailure  ID = "mysql-failure"

	GrantReplication ID = "grant-replication"
	GrantSelect      ID = "grant-select"
	GrantDatabase    ID = "grant-database"
	GrantLock        ID = "grant-lock"
	GrantCommits     ID = "grant-commits"

	BinlogOff       ID = "binlog-off"
	BinlogFormat    ID = "binlog-format"
	BinlogRowImage  ID = "binlog-row-image"
	BinlogReplica   ID = "binlog-replica"
	BinlogRetention ID = "binlog-retention"
	BinlogFilter    ID = "binlog-filter"
	GTIDOff         ID = "gtid-off"

	ServerIDOwn   ID = "server-id-own"
	ServerIDTaken ID = "server-id-taken"

	FilterBareName  ID = "filter-bare-name"
	FilterUnmatched ID = "filter-unmatched"
	FilterEmpty     ID = "filter-empty"
	MaskUnmatched   ID = "mask-unmatched"

	TableKeyless ID = "table-keyless"
	TableCascade ID = "table-cascade"
	TableTopic   ID = "table-topic"
	TableFormat  ID = "table-format"
	TableLimit   ID = "table-limit"

	KafkaUnreachable ID = "kafka-unreachable"
	KafkaListener    ID = "kafka-listener"
	KafkaTLS         ID = "kafka-tls"
	KafkaLogin       ID = "kafka-login"
	KafkaACL         ID = "kafka-acl"
	KafkaReadBack    ID = "kafka-acl-read"
	KafkaReplication ID = "kafka-replication"
	KafkaCoordinator ID = "kafka-coordinator"
	KafkaCreation    ID = "kafka-creation"
	KafkaCompaction  ID = "kafka-compaction"
	KafkaSize        ID = "kafka-size"

	RegistryUnreachable ID = "registry-unreachable"
	RegistryLogin       ID = "registry-login"
	RegistryURL         ID = "registry-url"
)

// Level says how bad a finding is.
type Level string

// A Fault stops the connector, or has it publish what was not meant. A Warning is a risk that may have been chosen.
const (
	Fault   Level = "fault"
	Warning Level = "warning"
)

// Finding is one thing that is wrong.
type Finding struct {
	ID ID `json:"id"`
	// Check is the id of the check that found it.
	Check string `json:"check"`
	Level Level  `json:"level"`
	// Property is the one that the finding concerns, if any does.
	Property string `json:"property,omitempty"`
	Message  string `json:"message"`
	// Subjects are the first of the tables, topics or expressions concerned, and MoreSubjects counts the others.
	Subjects     []string `json:"subjects,omitempty"`
	MoreSubjects int      `json:"more_subjects,omitempty"`
	Fix          Fix      `json:"fix"`

	// refusal is set for each fault that validation can find.
	refusal refusal
}

// refusal is a fault in the words of a start, and the property beside which a form shows it.
type refusal struct {
	key   string
	cause error
}

// Fix cures a finding. It has no steps if only the user can know the right value.
type Fix struct {
	Advice string `json:"advice"`
	Steps  []Step `json:"steps"`
}

// Step is one thing to run or to set.
type Step struct {
	Kind StepKind `json:"kind"`
	Text string   `json:"text"`
	// Key and Value are set for a property.
	Key   string `json:"key,omitempty"`
	Value string `json:"value,omitempty"`
}

// StepKind says where a step goes.
type StepKind string

// The kinds of step.
const (
	SQL               StepKind = "sql"
	OptionFile        StepKind = "my.cnf"
	Shell             StepKind = "shell"
	ConnectorProperty StepKind = "connector"
	WorkerProperty    StepKind = "worker"
	BrokerProperty    StepKind = "broker"
)

func fix(advice string, steps ...Step) Fix { return Fix{advice, steps} }

func sql(statement string) Step { return Step{Kind: SQL, Text: statement + ";"} }

func option(line string) Step { return Step{Kind: OptionFile, Text: line} }

func property(kind StepKind, key, value string) Step {
	return Step{Kind: kind, Text: key + "=" + value, Key: key, Value: value}
}

// fromError makes a fault of an error that ends, as binwire's do, in a semicolon and the way on.
func fromError(id ID, key string, err error) Finding {
	message, advice := err.Error(), "put that right"
	if at := strings.LastIndex(message, "; "); at >= 0 {
		message, advice = message[:at], message[at+2:]
	}
	return Finding{ID: id, Level: Fault, Property: key, Message: sentence(message), Fix: fix(sentence(advice)), refusal: refusal{key, err}}
}

// sentence leaves the case of a first word that is a property's name or a variable's.
func sentence(text string) string {
	if first, _, _ := strings.Cut(text, " "); first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	if strings.HasSuffix(text, "?") || strings.HasSuffix(text, ".") {
		return text
	}
	return text + "."
}
