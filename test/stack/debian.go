package stack

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// debianRoot returns a directory of the cache into which some of the system's packages are
// unpacked, with those of their dependencies that the machine lacks. apt works on lists of
// its own and installs nothing, so this needs no root and starts no service.
func debianRoot(name string, packages ...string) (string, error) {
	return cached(name, func(dir string) error {
		if _, err := exec.LookPath("apt-get"); err != nil {
			return fmt.Errorf("missing prerequisite: %s comes from the packages of Debian 12, Ubuntu 24.04 or later: %w", name, err)
		}
		state := filepath.Join(dir, "apt")
		lists, archives := filepath.Join(state, "lists"), filepath.Join(state, "archives")
		for _, store := range []string{lists, archives} {
			if err := os.MkdirAll(filepath.Join(store, "partial"), 0o755); err != nil {
				return err
			}
		}
		apt := []string{"apt-get", "-qq", "-o", "Dir::State::Lists=" + lists, "-o", "Dir::Cache=" + state, "-o", "Debug::NoLocking=true"}
		if err := run(append(apt, "update")...); err != nil {
			return err
		}
		if err := run(slices.Concat(apt, []string{"install", "--download-only", "--reinstall", "--no-install-recommends"}, packages)...); err != nil {
			return err
		}
		downloads, err := filepath.Glob(filepath.Join(archives, "*.deb"))
		if err != nil {
			return err
		}
		for _, download := range downloads {
			if err := run("dpkg-deb", "--extract", download, dir); err != nil {
				return err
			}
		}
		return os.RemoveAll(state)
	})
}

// libraryPath lists the directories of shared libraries under a debianRoot.
func libraryPath(root string) string {
	var dirs []string
	for _, lib := range []string{"lib", "usr/lib"} {
		found, _ := filepath.Glob(filepath.Join(root, lib, "*-linux-gnu*")) // A bad pattern finds nothing.
		dirs = append(dirs, found...)
	}
	return strings.Join(dirs, ":")
}
