package stack

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const ownerVariable = "STACK_TEST_OWNER"

// TestMain lets the test binary play a program that owns a server.
func TestMain(m *testing.M) {
	Main(m, func() error {
		if os.Getenv(ownerVariable) == "" {
			return nil
		}
		db, err := StartMySQL(MySQLConfig{})
		if err != nil {
			return err
		}
		fmt.Println(db.Addr(), db.Dir)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return errors.New("the owner was not killed")
	})
}

func TestServerEndsWithItsOwner(t *testing.T) {
	owner := exec.Command(os.Args[0])
	owner.Env, owner.Stderr = append(os.Environ(), ownerVariable+"=1"), os.Stderr
	Must(owner.StdinPipe())(t)
	output := bufio.NewReader(Must(owner.StdoutPipe())(t))
	Check(t, owner.Start())
	addr, dir, _ := strings.Cut(strings.TrimSpace(Must(output.ReadString('\n'))(t)), " ")
	conn := Must(net.Dial("tcp", addr))(t)
	Must(os.Stat(dir))(t)

	Check(t, owner.Process.Kill())
	_ = owner.Wait()

	Check(t, Eventually(func() error {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is still there", dir)
		}
		if probe, err := net.Dial("tcp", addr); err == nil {
			return errors.Join(errors.New("MySQL still listens"), probe.Close())
		}
		return conn.Close()
	}))
}

func TestMissingPrerequisiteIsNamedInOneLine(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	err := fetchJars(t.TempDir())
	if err == nil || !strings.Contains(err.Error(), "conda on PATH") || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v", err)
	}
}
