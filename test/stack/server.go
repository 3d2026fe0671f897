package stack

import (
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Server is a child process with a port, a log and a data directory, all of which
// outlast a restart. One goroutine at a time may start, stop or signal it.
type Server struct {
	// Port is the loopback port that it serves.
	Port int
	// Dir holds its data and its log.
	Dir string

	name    string
	command []string
	ready   func() error // succeeds once the server serves
	ports   []*os.File   // the locks on its ports

	watchdog *exec.Cmd
	leash    io.WriteCloser // the watchdog's input
	closing  sync.Once

	process *exec.Cmd
	exited  chan struct{} // closed once process has been waited for
	logMark int           // the log's length when process started
}

// watchdogScript reads the server's current process id, or an empty line while there is
// none. Its input ends when we close it or die. Unlike a parent-death signal, this is not
// tied to one thread or to Linux, and it can remove the data too.
const watchdogScript = `while read -r line; do pid=$line; done
[ -z "$pid" ] || kill -KILL "$pid"
rm -rf "$0" || { sleep 1; rm -rf "$0"; }`

// launch makes a server, lets configure give it a command and a readiness check, and starts it.
func launch(name string, configure func(*Server) error) (*Server, error) {
	s := &Server{name: name}
	for _, step := range []func(*Server) error{(*Server).prepare, configure, (*Server).Start} {
		if err := step(s); err != nil {
			s.Close()
			return nil, fmt.Errorf("start %s: %w", name, err)
		}
	}
	return s, nil
}

func (s *Server) prepare() (err error) {
	if s.Port, err = s.reservePort(); err != nil {
		return err
	}
	if s.Dir, err = os.MkdirTemp("", "binwire-stack-"); err != nil {
		return err
	}
	s.watchdog = detached("sh", "-c", watchdogScript, s.Dir)
	if s.leash, err = s.watchdog.StdinPipe(); err != nil {
		return err
	}
	return s.watchdog.Start()
}

// detached makes a command that the terminal's Ctrl-C does not reach.
func detached(command ...string) *exec.Cmd {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

func (s *Server) server() *Server { return s }

// Addr is the server's host and port.
func (s *Server) Addr() string { return loopback(s.Port) }

// PID is the id of the latest process.
func (s *Server) PID() int { return s.process.Process.Pid }

// Start starts a stopped or killed server again, and waits until it serves.
func (s *Server) Start() error {
	if err := s.Spawn(); err != nil {
		return err
	}
	return Eventually(s.Ready)
}

// Ready succeeds once the server serves, and gives up if it has ended.
func (s *Server) Ready() error {
	err := s.ready()
	if err != nil && !s.Running() {
		return GiveUp(fmt.Errorf("%s ended with %s:\n%s", s.name, s.process.ProcessState, lastLines(s.Log())))
	}
	return err
}

// Spawn is Start without the wait.
func (s *Server) Spawn() error {
	if s.Running() {
		return fmt.Errorf("%s is already running", s.name)
	}
	log, err := os.OpenFile(s.logPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	s.logMark = len(s.Log())

	process, exited := detached(s.command...), make(chan struct{})
	process.Dir, process.Stdout, process.Stderr = s.Dir, log, log
	if err := process.Start(); err != nil {
		return err
	}
	s.process, s.exited = process, exited
	_, err = fmt.Fprintln(s.leash, s.PID())
	go func() {
		_ = process.Wait() // The outcome is in ProcessState.
		_, _ = fmt.Fprintln(s.leash)
		close(exited)
	}()
	return err
}

// Running reports whether the process exists, frozen or not.
func (s *Server) Running() bool {
	select {
	case <-s.exited:
		return false
	default:
		return s.process != nil
	}
}

// Stop sends SIGTERM and waits for the exit.
func (s *Server) Stop() error {
	if err := s.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	select {
	case <-s.exited:
		return nil
	case <-time.After(Patience):
		return fmt.Errorf("%s still runs %s after SIGTERM", s.name, Patience)
	}
}

// Kill sends SIGKILL, if the server runs, and waits for the exit.
func (s *Server) Kill() {
	if s.Running() {
		_ = s.Signal(syscall.SIGKILL) // It fails only if the process has just ended.
		<-s.exited
	}
}

// Freeze suspends the process. Its connections stay open and fall silent.
func (s *Server) Freeze() error { return s.Signal(syscall.SIGSTOP) }

// Thaw lets a frozen process go on.
func (s *Server) Thaw() error { return s.Signal(syscall.SIGCONT) }

// Signal sends a signal to the process.
func (s *Server) Signal(signal syscall.Signal) error {
	if err := s.process.Process.Signal(signal); err != nil {
		return fmt.Errorf("signal %s: %w", s.name, err)
	}
	return nil
}

// ExitCode is the status of a process that has ended, or -1 if a signal ended it.
func (s *Server) ExitCode() int {
	<-s.exited
	return s.process.ProcessState.ExitCode()
}

// Close kills the server, removes its data and frees its ports. It may be repeated.
func (s *Server) Close() {
	s.closing.Do(func() {
		s.Kill()
		if s.leash != nil {
			_ = s.leash.Close()
			_ = s.watchdog.Wait()
		}
		for _, lock := range s.ports {
			_ = lock.Close()
		}
	})
}

// Log is all that the server has printed, over all its starts.
func (s *Server) Log() string { return s.logFrom(0) }

// RecentLog is what the server has printed since its latest start.
func (s *Server) RecentLog() string { return s.logFrom(s.logMark) }

func (s *Server) logFrom(mark int) string {
	file, err := os.Open(s.logPath())
	if err != nil {
		return "" // Before the first start there is none.
	}
	defer func() { _ = file.Close() }()
	log, _ := io.ReadAll(io.NewSectionReader(file, int64(mark), math.MaxInt64-int64(mark)))
	return string(log)
}

func (s *Server) logPath() string { return filepath.Join(s.Dir, "log") }

func lastLines(text string) string {
	const count = 40
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}
