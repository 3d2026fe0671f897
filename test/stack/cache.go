package stack

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// cachePath names an entry of binwire's cache, and makes its parent directory.
func cachePath(elements ...string) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(root, "binwire", filepath.Join(elements...))
	return path, os.MkdirAll(filepath.Dir(path), 0o755)
}

// The ways to take a lock: waiting for it, or failing if it is held.
const (
	exclusive = syscall.LOCK_EX
	ifFree    = syscall.LOCK_EX | syscall.LOCK_NB
)

// lock takes a lock between processes, which lasts until the file is closed.
func lock(name string, how int) (*os.File, error) {
	path, err := cachePath("locks", name)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return file, nil
}

// cached returns a directory of the cache, which install makes on first use. A marker,
// written last, says that it is whole: a conda prefix cannot be built elsewhere and renamed.
func cached(name string, install func(dir string) error) (string, error) {
	held, err := lock(name, exclusive)
	if err != nil {
		return "", err
	}
	defer func() { _ = held.Close() }()

	dir, err := cachePath(name)
	if err != nil {
		return "", err
	}
	marker := filepath.Join(dir, "installed")
	if _, err := os.Stat(marker); err == nil {
		return dir, nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	fmt.Fprintf(os.Stderr, "installing %s (first use only)\n", dir)
	if err := install(dir); err != nil {
		return "", err
	}
	return dir, os.WriteFile(marker, nil, 0o600)
}

// condaPrefix returns a directory of the cache that holds packages from conda-forge.
func condaPrefix(name string, packages ...string) (string, error) {
	return cached(name, func(dir string) error {
		// The client's cache of packages does not bear two writers.
		held, err := lock("conda", exclusive)
		if err != nil {
			return err
		}
		defer func() { _ = held.Close() }()
		for _, client := range []string{"micromamba", "mamba", "conda"} {
			if path, err := exec.LookPath(client); err == nil {
				return run(append([]string{path, "create", "-q", "-y", "-p", dir, "--override-channels", "-c", "conda-forge"}, packages...)...)
			}
		}
		return fmt.Errorf("missing prerequisite: put micromamba or mamba or conda on PATH, to install %s from conda-forge", strings.Join(packages, " and "))
	})
}

// run runs a command to its end, and quotes its output if it fails.
func run(command ...string) error {
	if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w:\n%s", filepath.Base(command[0]), err, lastLines(string(output)))
	}
	return nil
}

func writeLines(path string, lines ...string) error {
	return os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600)
}
