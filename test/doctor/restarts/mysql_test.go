//go:build peers

package restarts

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/binwire/binwire/internal/doctor"
	"github.com/binwire/binwire/test/doctor/clinic"
	"github.com/binwire/binwire/test/stack"
)

// store gives the path of one that openssl has made.
func store(name string) string {
	path, _ := filepath.Abs(filepath.Join("../../../internal/certs/testdata", name)) // a wrong path fails its test
	return path
}

// start returns a case on a server of its own, which has the table shop.t.
func start(t *testing.T, config stack.MySQLConfig) *clinic.Case {
	db := stack.Use(stack.StartMySQL(config))(t)
	stack.Check(t, db.Exec("CREATE DATABASE shop; CREATE TABLE shop.t (id INT PRIMARY KEY)"))
	return clinic.New(t, db, "shop")
}

func TestEachKindOfServer(t *testing.T) {
	t.Parallel()
	for _, version := range []stack.Version{stack.MySQL80, stack.MySQL84, stack.MySQL9, stack.MariaDB} {
		t.Run(string(version), func(t *testing.T) {
			t.Parallel()
			c := start(t, stack.MySQLConfig{Version: version, WithoutGTIDs: true, Options: []string{"--skip-log-bin", "--log-slave-updates=OFF", "--binlog-ignore-db=shop"}})
			source := "CHANGE REPLICATION SOURCE TO SOURCE_HOST='127.0.0.1', SOURCE_PORT="
			if c.DB.IsMariaDB() {
				source = "CHANGE MASTER TO MASTER_HOST='127.0.0.1', MASTER_PORT="
			}
			c.Run(source + clinic.ClosedPort(t))
			c.DB.AddOptions("--skip-slave-start")
			c.Cure(doctor.BinlogOff, doctor.Fault)
			c.Cure(doctor.BinlogReplica, doctor.Fault)
			c.Cure(doctor.BinlogFilter, doctor.Fault, "binlog-ignore-db")
			if !c.DB.IsMariaDB() {
				c.As("least", clinic.Replication, "SELECT ON shop.*")
				c.Cure(doctor.GrantCommits, doctor.Fault, "performance_schema.*")
				c.Cure(doctor.GTIDOff, doctor.Warning)
			}
			c.Healthy("binlog", "grants")
			clinic.CureSettings(t, c.DB)
			clinic.CureGrants(t, c.DB)
			clinic.CureTables(t, c.DB)
		})
	}
}

func TestBinlogDoDBAndTLS(t *testing.T) {
	t.Parallel()
	c := start(t, stack.MySQLConfig{Version: stack.MySQL84, Options: []string{
		"--binlog-do-db=other", "--ssl-ca=" + store("ca.pem"), "--ssl-cert=" + store("server.pem"), "--ssl-key=" + store("server-key.pem"),
	}})
	c.Run("CREATE DATABASE `a #b`", "CREATE TABLE `a #b`.t (id INT PRIMARY KEY)", "CREATE DATABASE spare", "CREATE TABLE spare.t (id INT PRIMARY KEY)")
	c.Connector["database.include.list"] = "shop,a #b"
	c.Cure(doctor.BinlogFilter, doctor.Fault, `binlog-do-db="a #b"`)
	delete(c.Connector, "database.include.list")
	c.Cure(doctor.BinlogFilter, doctor.Warning, "spare")

	c.Connector["database.ssl.mode"] = "verify_ca"
	c.Correct(doctor.MySQLTLS, doctor.Fault, store("ca.pem"), "unknown authority")
	c.Connector["database.ssl.keystore"] = store("stranger-both.pem")
	c.Follow(doctor.MySQLTLS, doctor.Fault, "database.ssl.keystore", func() { delete(c.Connector, "database.ssl.keystore") })
	c.Run("SET GLOBAL require_secure_transport=ON")
	c.Connector["database.ssl.mode"] = "disabled"
	c.Cure(doctor.MySQLTLS, doctor.Fault, "database.ssl.mode=required")
	c.Healthy("mysql", "binlog")
}

func TestAServerWithoutTLSThatHangs(t *testing.T) {
	t.Parallel()
	c := start(t, stack.MySQLConfig{Version: stack.MariaDB, Options: []string{"--skip-ssl"}})
	c.Connector["database.ssl.mode"] = "required"
	c.Cure(doctor.MySQLTLS, doctor.Fault, "offers no TLS")
	stack.Check(t, c.DB.Freeze())
	c.Follow(doctor.MySQLSilent, doctor.Fault, "Revive the server", func() { stack.Check(t, c.DB.Thaw()) })
}

// RDS itself is out of a test's reach. This server has its home, its table and its procedure, and a script stands in for aws.
func TestAServerLikeRDS(t *testing.T) {
	t.Parallel()
	c := start(t, stack.MySQLConfig{Version: stack.MariaDB, Options: []string{"--binlog-format=MIXED"}})
	home := filepath.Join(c.Dir, "rdsdbbin")
	stack.Check(t, os.Mkdir(home, 0o700))
	stack.Check(t, os.Symlink(filepath.Join(stack.Must(c.DB.Query("SELECT @@basedir"))(t)[0][0], "share"), filepath.Join(home, "share")))
	c.DB.AddOptions("--basedir=" + home + "/")
	stack.Check(t, c.DB.Stop())
	stack.Check(t, c.DB.Start())
	c.Run("CREATE TABLE mysql.rds_configuration (name VARCHAR(100) PRIMARY KEY, value VARCHAR(100))", "INSERT INTO mysql.rds_configuration VALUES ('binlog retention hours', NULL)",
		"CREATE PROCEDURE mysql.rds_set_configuration(n VARCHAR(100), v INT) UPDATE mysql.rds_configuration SET value = v WHERE name = n")
	c.As("least", clinic.Replication, "SELECT ON shop.*")

	stack.Check(t, os.WriteFile(filepath.Join(c.Dir, "aws"), []byte("#!/bin/sh\necho \"$@\" > arguments\n"), 0o700))
	c.Apply(c.Find(doctor.BinlogFormat, doctor.Fault)[0].Fix.Steps)
	arguments := string(stack.Must(os.ReadFile(filepath.Join(c.Dir, "arguments")))(t))
	parameter := regexp.MustCompile(`^rds modify-db-parameter-group --db-parameter-group-name group --parameters ParameterName=(\w+),ParameterValue=(\w+),ApplyMethod=immediate\n$`).FindStringSubmatch(arguments)
	if parameter == nil {
		t.Fatalf("aws was given %s", arguments)
	}
	c.Run("SET GLOBAL " + parameter[1] + "=" + strconv.Quote(parameter[2]))

	binlog := c.Examine().Checks[3]
	if binlog.State != doctor.Skipped {
		t.Fatalf("the retention cannot have been read: %+v", binlog)
	}
	c.Run(regexp.MustCompile("GRANT .*").FindString(binlog.Detail))
	c.Cure(doctor.BinlogRetention, doctor.Warning, "rds_set_configuration")
	c.Healthy("binlog")
}
