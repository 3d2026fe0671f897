package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"
)

// clockTick is the unit of the times in /proc.
const clockTick = 10 * time.Millisecond

// cpuTime is the user and system time of all a process's threads.
func cpuTime(pid int) (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	// They are the 12th and 13th fields after the command's name.
	_, rest, _ := strings.Cut(string(stat), ") ")
	fields := strings.Fields(rest)
	var user, system time.Duration
	_, err = fmt.Sscan(fields[11]+" "+fields[12], &user, &system)
	return (user + system) * clockTick, err
}

// The lines of /proc/PID/status that give a process's resident set: now, and at its largest.
const resident, peak = "VmRSS:", "VmHWM:"

func memoryMiB(pid int, line string) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), line)
	var kib float64
	_, err = fmt.Sscan(rest, &kib)
	return kib / 1024, err
}

// ownCPU returns the CPU time that this process takes for some work.
func ownCPU(work func() error) (time.Duration, error) {
	runtime.GC() // or what the last check left behind would be collected under the clock
	before, beforeErr := cpuTime(os.Getpid())
	err := work()
	after, afterErr := cpuTime(os.Getpid())
	return after - before, cmp.Or(err, beforeErr, afterErr)
}
