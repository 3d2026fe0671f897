package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"log/slog"
	"os/exec"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/test/stack"
)

// stopwatch counts rows, and times them from the first to the last.
type stopwatch struct {
	rows        int
	first, last time.Time
}

func (s *stopwatch) add(rows int) {
	if s.last = time.Now(); s.first.IsZero() {
		s.first = s.last
	}
	s.rows += rows
}

func (s *stopwatch) elapsed() time.Duration { return max(s.last.Sub(s.first), time.Millisecond) }

// Write takes a line for each row.
func (s *stopwatch) Write(lines []byte) (int, error) {
	s.add(bytes.Count(lines, []byte("\n")))
	return len(lines), nil
}

// A reader takes the rows from a start to the binlog's end, with no Kafka. It returns its CPU time, and its peak
// memory if it has a process of its own.
type reader func(capture connector.Capture, clock *stopwatch) (cpu time.Duration, peakMiB float64, err error)

// capture reads the stretch, and ends.
func (h heat) capture() connector.Capture {
	capture := connector.Capture{
		URL: "mysql://root@" + h.dbAddr() + "/" + database, From: "initial",
		Properties: map[string]string{"database.ssl.mode": h.sslMode, "table.exclude.list": h.stretch.load.excluded()},
		Options:    connector.Options{StopAtEnd: true, Log: slog.New(slog.DiscardHandler)},
	}
	if start := h.stretch.start; start != nil {
		capture.From = fmt.Sprint(start["file"], ":", start["pos"])
	}
	return capture
}

func (h heat) measureReader(c contender) (result, error) {
	log.Printf("%s, %s", h.workload, c)
	var peakMiB float64
	r, err := h.median(c.name, func() (s sample, err error) {
		var clock stopwatch
		s.cpu, peakMiB, err = c.read(h.capture(), &clock)
		if s.rows, s.elapsed = clock.rows, clock.elapsed(); err == nil && s.rows != h.stretch.rows {
			err = fmt.Errorf("got %d of %d rows", s.rows, h.stretch.rows)
		}
		return s, err
	})
	r.peakMiB, r.local = peakMiB, true
	return r, err
}

func tailIn(format string) reader {
	return func(capture connector.Capture, clock *stopwatch) (time.Duration, float64, error) {
		binary, err := stack.Binary()
		if err != nil {
			return 0, 0, err
		}
		var stderr bytes.Buffer
		command := exec.Command(binary, "tail", "--exit-at-end", "--format", format, "--from", capture.From, capture.URL)
		for key, value := range capture.Properties {
			command.Args = append(command.Args, "--set", key+"="+value)
		}
		command.Stdout, command.Stderr = clock, &stderr
		if err := command.Start(); err != nil {
			return 0, 0, err
		}
		// The peak in a child's resource usage is at least its parent's, so it is read while the child lives.
		var peakMiB float64
		ended := make(chan error, 1)
		go func() { ended <- command.Wait() }()
		for ; len(ended) == 0; time.Sleep(pollInterval / 2) {
			mib, _ := memoryMiB(command.Process.Pid, peak) // it may have just ended
			peakMiB = max(peakMiB, mib)
		}
		if err := <-ended; err != nil {
			return 0, 0, fmt.Errorf("%w: %s", err, &stderr)
		}
		return command.ProcessState.UserTime() + command.ProcessState.SystemTime(), peakMiB, nil
	}
}

func eachEvent(capture connector.Capture, clock *stopwatch) (time.Duration, float64, error) {
	cpu, err := ownCPU(func() error {
		return capture.Each(context.Background(), func(*envelope.Event) error {
			clock.add(1)
			return nil
		})
	})
	return cpu, 0, err
}
