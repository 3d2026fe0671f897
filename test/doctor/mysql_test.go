package doctor

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/doctor"
	"github.com/binwire/binwire/test/doctor/clinic"
	"github.com/binwire/binwire/test/stack"
)

// It changes the server, so it runs alone.
func TestSettings(t *testing.T) { clinic.CureSettings(t, db) }

func TestGrants(t *testing.T) {
	t.Parallel()
	clinic.CureGrants(t, db)
}

func TestTables(t *testing.T) {
	t.Parallel()
	clinic.CureTables(t, db)
}

func TestReachingMySQL(t *testing.T) {
	t.Parallel()
	c, port := shop(t, "reach"), strconv.Itoa(db.Port)
	c.Connector["database.hostname"] = "no..such" // no resolver is asked about a name with an empty label
	if report := c.Examine(); clinic.State(report, "grants") != doctor.Skipped || clinic.State(report, "tables") != doctor.Skipped {
		t.Errorf("a check has passed without a server: %+v", report)
	}
	c.Correct(doctor.MySQLDNS, doctor.Fault, "127.0.0.1")
	c.Connector["database.port"] = clinic.ClosedPort(t)
	c.Correct(doctor.MySQLRefused, doctor.Fault, port)
	for _, greeting := range []string{"SSH-2.0-OpenSSH_9.6\r\n", "\x05\x00\x00\x00\x0b\x08\x05\x1a\x00"} { // the second is the X protocol's
		c.Connector["database.port"], _ = clinic.Listen(t, greeting)
		c.Correct(doctor.MySQLProtocol, doctor.Fault, port)
	}
	c.Connector["database.initial.statements"] = "SET no_such_variable=1"
	c.Follow(doctor.MySQLFailure, doctor.Fault, "statement 1 of database.initial.statements", func() { delete(c.Connector, "database.initial.statements") })
	c.Healthy("mysql")
}

func TestSilentHostsAreWaitedForSideBySide(t *testing.T) {
	t.Parallel()
	c := shop(t, "silent").WithWorker(broker, "silent")
	port, _ := clinic.Listen(t, "")
	c.Connector = c.Connector.With(stack.Config{
		"database.port": port, "value.converter": "io.confluent.connect.avro.AvroConverter", "value.converter.schema.registry.url": "http://127.0.0.1:" + port,
	})
	c.Worker["bootstrap.servers"] = "127.0.0.1:" + port
	report := c.Examine()
	for i, id := range []doctor.ID{doctor.MySQLSilent, doctor.KafkaUnreachable, doctor.RegistryUnreachable} {
		if len(report.Findings) != 3 || report.Findings[i].ID != id {
			t.Fatalf("want %s, got %+v", id, report)
		}
	}
	c.Connector[report.Findings[0].Property], c.Worker[report.Findings[1].Property] = strconv.Itoa(db.Port), broker.Addr()
	delete(c.Connector, "value.converter")
	c.Healthy("mysql", "kafka")
}

func TestLogin(t *testing.T) {
	t.Parallel()
	c := shop(t, "login")
	c.Connector["database.user"], c.Connector["database.password"] = "new`comer", clinic.Password
	c.Cure(doctor.MySQLLogin, doctor.Fault)
	c.Connector["database.password"] += " "
	c.Correct(doctor.MySQLLogin, doctor.Fault, clinic.Password, "with a space")
	c.Run("ALTER USER `new``comer` ACCOUNT LOCK")
	c.Follow(doctor.MySQLLogin, doctor.Fault, "ACCOUNT UNLOCK", func() { c.Run("ALTER USER `new``comer` ACCOUNT UNLOCK") })
	if !db.IsMariaDB() { // which lets such an account in, to set its password
		c.Run("ALTER USER `new``comer` PASSWORD EXPIRE")
		c.Follow(doctor.MySQLLogin, doctor.Fault, "expired", func() { c.Run("ALTER USER `new``comer` IDENTIFIED BY '" + clinic.Password + "'") })
	}
}

func TestGrantsCountThroughRolesAndWildcards(t *testing.T) {
	t.Parallel()
	c := shop(t, "wild1")
	c.Run("CREATE TABLE wild1.m (id INT PRIMARY KEY) ENGINE=MyISAM", "CREATE ROLE reader", "GRANT "+clinic.Replication+" TO reader")
	c.As("member", "reader", "SELECT ON `wil%`.*")
	c.Find(doctor.GrantReplication, doctor.Fault, "default roles")
	c.Connector["database.initial.statements"] = "SET ROLE reader"
	c.Cure(doctor.GrantLock, doctor.Fault)
	c.Healthy("mysql", "grants")
	delete(c.Connector, "database.initial.statements")
	c.Run("SET DEFAULT ROLE reader " + map[bool]string{true: "FOR", false: "TO"}[db.IsMariaDB()] + " member")
	c.Healthy("grants")
}

func TestTablesThatTheAccountCannotSee(t *testing.T) {
	t.Parallel()
	shop(t, "hidden")
	for user, filter := range map[string]stack.Config{
		"by_database": {}, "by_table": {"database.include.list": "", "table.include.list": `hidden\.orders`},
		"by_wildcard": {"database.include.list": "", "table.include.list": "hidden.ord.*"}, "by_expression": {"database.include.list": "hid+en"},
	} {
		c := clinic.New(t, db, "hidden").As(user, clinic.Replication)
		c.Connector = c.Connector.With(filter)
		c.Cure(doctor.GrantSelect, doctor.Fault)
		c.Healthy("grants", "filters")
	}
}

func TestFilters(t *testing.T) {
	t.Parallel()
	c := shop(t, "lists")
	wantList := func(key, want string) {
		t.Helper()
		if c.Healthy("filters"); c.Connector[key] != want {
			t.Errorf("the fix has set %s=%s, want %s", key, c.Connector[key], want)
		}
	}
	c.Connector["table.include.list"] = "orders, lists.people"
	c.Cure(doctor.FilterBareName, doctor.Fault, "did you mean lists.orders?")
	wantList("table.include.list", "lists.orders,lists.people")
	c.Connector["table.include.list"] = `lists.odrers,lists\.peo.{1\,3},lists.invoices`
	c.Cure(doctor.FilterUnmatched, doctor.Warning, "lists.invoices")
	wantList("table.include.list", `lists.orders,lists\.peo.{1\,3}`)
	c.Connector["table.include.list"] = "lists.invoices"
	if found := c.Find(doctor.FilterUnmatched, doctor.Fault); len(found[0].Fix.Steps) > 0 {
		t.Errorf("an empty list would capture everything: %+v", found)
	}

	delete(c.Connector, "table.include.list")
	c.Connector["table.exclude.list"] = "ord.*|x,lists.absent"
	c.Cure(doctor.FilterBareName, doctor.Fault)
	wantList("table.exclude.list", "lists.(?:ord.*|x),lists.absent")
	c.Connector["column.exclude.list"] = "people.ssn"
	c.Cure(doctor.FilterBareName, doctor.Fault, "db.table.column")
	wantList("column.exclude.list", "lists.people.ssn")
	c.Connector["column.mask.with.3.chars"] = "lists.people.emial"
	c.Cure(doctor.MaskUnmatched, doctor.Warning)
	wantList("column.mask.with.3.chars", "lists.people.email")
	const salted = "column.mask.hash.SHA-256.with.salt.salt-secret"
	c.Connector[salted] = "note"
	c.Follow(doctor.FilterBareName, doctor.Fault, "lists.people.note", func() { c.Connector[salted] = "lists.people.note" })

	c.Connector = c.Connector.With(stack.Config{config.SelectsKey: "lists.peeple", config.SelectsKey + ".lists.peeple": "SELECT * FROM people"})
	c.Follow(doctor.FilterUnmatched, doctor.Warning, "in the key of its query", func() {
		delete(c.Connector, config.SelectsKey+".lists.peeple")
		c.Connector = c.Connector.With(stack.Config{config.SelectsKey: "lists.people", config.SelectsKey + ".lists.people": "SELECT * FROM people"})
	})
	c.Healthy("filters")
}

func TestListsThatExcludeEachOther(t *testing.T) {
	t.Parallel()
	shop(t, "left_db")
	c := shop(t, "right_db")
	c.Connector["table.include.list"] = "left_db.orders"
	c.Cure(doctor.FilterEmpty, doctor.Fault)
	c.Healthy("filters")
	delete(c.Connector, "table.include.list")
	c.Connector["table.exclude.list"] = ".*"
	c.Follow(doctor.FilterEmpty, doctor.Fault, "Widen them", func() { c.Connector["table.exclude.list"] = ".*people" })
	c.Healthy("filters")
}

func TestAnAccountWhoseDatabaseIsEmpty(t *testing.T) {
	t.Parallel()
	c := clinic.New(t, db, "vacant").As("vacant", clinic.Replication, "SELECT ON vacant.*")
	delete(c.Connector, "database.include.list")
	c.Run("CREATE DATABASE vacant")
	c.Follow(doctor.FilterEmpty, doctor.Fault, "Create the tables", func() { c.Run("CREATE TABLE vacant.t (id INT PRIMARY KEY)") })
	c.Healthy("grants", "filters")
}

func TestTablesThatAStartWouldRefuse(t *testing.T) {
	t.Parallel()
	c := shop(t, "clash")
	c.Run("CREATE TABLE clash.`a b` (id INT PRIMARY KEY)", "CREATE TABLE clash.a_b (id INT PRIMARY KEY)")
	c.Connector["table.include.list"] = "clash.a.b"
	c.Follow(doctor.TableTopic, doctor.Fault, "Take these out of table.include.list", func() { c.Connector["table.include.list"] = "clash.a b" })
	delete(c.Connector, "table.include.list")
	c.Cure(doctor.TableTopic, doctor.Fault, "prefix.clash.a_b")
	c.Connector = c.Connector.With(stack.Config{
		"guardrail.collections.max": "2", "guardrail.collections.limit.action": "fail", "schema.history.internal.store.only.captured.tables.ddl": "true",
	})
	c.Cure(doctor.TableLimit, doctor.Fault, "covers 3 tables")
	c.Healthy("tables")
}

func TestTablesThatCannotBeWritten(t *testing.T) {
	t.Parallel()
	c := shop(t, "typed")
	c.Run("CREATE TABLE typed.each (id BIGINT UNSIGNED PRIMARY KEY, a BIT(1), b BIT(9), c DECIMAL(40,5), d FLOAT, e DOUBLE, f DATE, g TIME(6), h DATETIME(6), i TIMESTAMP NULL, " +
		"j YEAR, k ENUM('x'), l SET('y'), m JSON, n POINT, o POLYGON, p BLOB, q BINARY(3), r BOOL, s TEXT CHARSET latin1, t TINYINT UNSIGNED, `u-v` INT)")
	c.Healthy("tables")
	c.Connector["column.mask.with.3.chars"] = "typed.people.(id|email)"
	c.Follow(doctor.TableFormat, doctor.Fault, "Narrow that property", func() { c.Connector["column.mask.with.3.chars"] = "typed.people.email" })
	c.Connector["value.converter"] = "io.confluent.connect.avro.AvroConverter"
	c.Connector["value.converter.schema.registry.url"] = "http://127.0.0.1:" + clinic.ClosedPort(t)
	c.Follow(doctor.TableFormat, doctor.Fault, "field.name.adjustment.mode", func() { c.Connector["field.name.adjustment.mode"] = "avro" })
}

func TestRefusedPropertiesDoNotHideOtherFindings(t *testing.T) {
	t.Parallel()
	c := shop(t, "partial").As("partial", "SELECT ON partial.*")
	delete(c.Connector, "database.server.id")
	delete(c.Connector, "connector.class")
	c.Find(doctor.GrantReplication, doctor.Fault)
	c.Cure(doctor.Config, doctor.Fault, "database.server.id", "connector.class")
	c.Connector["transforms"] = "absent"
	c.Find(doctor.GrantReplication, doctor.Fault)
	c.Connector["snapshot.mode"] = "sometimes"
	delete(c.Connector, "transforms")
	c.Correct(doctor.Config, doctor.Fault, "initial")
}

func TestValidationRefusesFaultsOfTheServerAlone(t *testing.T) {
	t.Parallel()
	c := shop(t, "valid").As("valid")
	c.Run("CREATE TABLE valid.keyless (n INT)")
	c.Connector = c.Connector.With(stack.Config{"database.server.id": "1", "table.include.list": "orders,valid.keyless"})
	validate := func() error { return doctor.Check(t.Context(), stack.Must(config.ParseConnector(c.Connector, nil))(t)) }
	problems, _ := errors.AsType[config.Problems](validate())
	if len(problems) != 2 || !strings.Contains(problems[0].Cause, "GRANT REPLICATION SLAVE") || problems[1].Key != "database.server.id" {
		t.Errorf("want both faults at once, got %v", problems)
	}
	c.Cure(doctor.GrantReplication, doctor.Fault)
	c.Cure(doctor.ServerIDOwn, doctor.Fault)
	if err := validate(); err != nil || c.Examine().Faults == 0 {
		t.Errorf("the doctor's other findings refuse nothing, but got %v", err)
	}
}

func TestNoPasswordIsSentUnderRefusedSecurity(t *testing.T) {
	t.Parallel()
	for _, wrong := range []stack.Config{{"database.ssl.mode": "strict"}, {"databse.ssl.mode": "required"}, {"database.ssl.mod": "required"}} {
		c := clinic.New(t, db, "none")
		c.Connector = c.Connector.With(wrong)
		if report := c.Examine(); clinic.State(report, "mysql") != doctor.Skipped || !strings.Contains(report.Checks[1].Detail, "first put right") {
			t.Errorf("%v: %+v", wrong, report)
		}
	}
}

func TestInitialStatementsChangeNothing(t *testing.T) {
	t.Parallel()
	c := shop(t, "initial")
	c.Run("CREATE FUNCTION initial.f() RETURNS INT DETERMINISTIC BEGIN INSERT INTO initial.orders VALUES (2); RETURN 1; END")
	c.Connector["database.initial.statements"] = "INSERT INTO initial.orders VALUES (1); SET GLOBAL max_error_count=77"
	if report := c.Examine(); clinic.State(report, "mysql") != doctor.Skipped || clinic.State(report, "tables") != doctor.Passed {
		t.Errorf("%+v", report)
	}
	c.Connector["database.initial.statements"] = "SET @x = initial.f()"
	c.Find(doctor.MySQLFailure, doctor.Fault, "READ ONLY")
	if row := stack.Must(db.Query("SELECT COUNT(*), @@global.max_error_count FROM initial.orders"))(t)[0]; row[0] != "0" || row[1] == "77" {
		t.Errorf("the server has changed: %q", row)
	}
}
