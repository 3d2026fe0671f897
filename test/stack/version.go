package stack

import (
	"cmp"
	"fmt"
	"os"
	"slices"
)

// Version is a kind of database server.
type Version string

// The servers that binwire supports.
const (
	MySQL80 Version = "8.0"
	MySQL84 Version = "8.4"
	MySQL9  Version = "9"
	MariaDB Version = "mariadb"
)

var versions = []Version{MySQL80, MySQL84, MySQL9, MariaDB}

const versionVariable = "BINWIRE_TEST_SERVER"

// DefaultVersion is the server of a test that names none: the one in the environment
// variable BINWIRE_TEST_SERVER, or else MySQL 8.4.
func DefaultVersion() Version { return cmp.Or(Version(os.Getenv(versionVariable)), MySQL84) }

// AtLeast reports whether v is MySQL, in the version oldest or a later one.
func (v Version) AtLeast(oldest Version) bool {
	return v != MariaDB && slices.Index(versions, v) >= slices.Index(versions, oldest)
}

// install returns the server's programs, installing them on first use.
func (v Version) install() (installation, error) {
	switch {
	case v == MariaDB:
		return installMariaDB()
	case slices.Contains(versions, v):
		return installMySQL(v)
	}
	return installation{}, fmt.Errorf("unknown server %q: set %s to one of %q", v, versionVariable, versions)
}
