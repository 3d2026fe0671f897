package stack

import (
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
)

// installation is what differs between running MySQL and running MariaDB.
type installation struct {
	name string
	// serve and initialize are commands that take the server's options.
	serve, initialize []string
	// withGTIDs and withoutGTIDs are options.
	withGTIDs, withoutGTIDs []string
}

// commonOptions come first on each command line. They skip fsync: a commit still survives
// the death of the server, though not the machine's.
func commonOptions() ([]string, error) {
	self, err := user.Current()
	if err != nil {
		return nil, err
	}
	return []string{
		"--no-defaults", "--user=" + self.Username,
		"--sync-binlog=0", "--innodb-flush-log-at-trx-commit=2", "--innodb-flush-method=nosync", "--innodb-doublewrite=OFF",
	}, nil
}

func installMySQL(version Version) (installation, error) {
	name := "mysql-" + string(version)
	prefix, err := condaPrefix(name, "mysql-server="+string(version))
	if err != nil {
		return installation{}, err
	}
	common, err := commonOptions()
	mysqld := append([]string{filepath.Join(prefix, "bin", "mysqld")}, common...)
	return installation{
		name:         name,
		serve:        slices.Concat(mysqld, []string{"--mysqlx=OFF"}),
		initialize:   slices.Concat(mysqld, []string{"--initialize-insecure", "--innodb-redo-log-capacity=8M"}),
		withGTIDs:    []string{"--gtid-mode=ON", "--enforce-gtid-consistency=ON"},
		withoutGTIDs: []string{"--gtid-mode=OFF", "--enforce-gtid-consistency=OFF"},
	}, err
}

// installMariaDB takes the system's own build, because conda-forge has none.
func installMariaDB() (installation, error) {
	root, err := debianRoot("mariadb", "mariadb-server", "mariadb-server-core", "mariadb-client-core")
	if err != nil {
		return installation{}, err
	}
	common, err := commonOptions()
	prefix := filepath.Join(root, "usr")
	command := func(program string, options ...string) []string {
		return slices.Concat(
			[]string{"env", "LD_LIBRARY_PATH=" + libraryPath(root), filepath.Join(prefix, program)},
			common, []string{"--basedir=" + prefix, "--innodb-log-file-size=16M"}, options)
	}
	return installation{
		name:       "mariadb",
		serve:      command("sbin/mariadbd", "--binlog-format=ROW"),
		initialize: command("bin/mariadb-install-db", "--auth-root-authentication-method=normal", "--skip-test-db"),
	}, err
}

// template returns an initialised data directory, which is far quicker to copy than to make.
func (i installation) template(options []string) (string, error) {
	// Case folding is fixed at initialisation.
	folding := slices.DeleteFunc(slices.Clone(options), func(option string) bool {
		return !strings.HasPrefix(strings.ReplaceAll(option, "_", "-"), "--lower-case-table-names")
	})
	dir, err := cached(i.name+"-template"+strings.Join(folding, ""), func(dir string) error {
		if err := os.Mkdir(dir, 0o755); err != nil {
			return err
		}
		data := filepath.Join(dir, "data")
		if err := run(slices.Concat(i.initialize, []string{"--datadir=" + data, "--tmpdir=" + dir}, folding)...); err != nil {
			return err
		}
		// Without this file, each copy of MySQL draws its own server UUID.
		return os.RemoveAll(filepath.Join(data, "auto.cnf"))
	})
	return filepath.Join(dir, "data"), err
}
