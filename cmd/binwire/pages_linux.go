package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// releaseInitPages unmaps the pages of the binary that the libraries' initialisers have touched, which are megabytes
// that most commands never need again. They stay in the page cache, from which those that are needed come back.
func releaseInitPages() {
	binary, _ := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/smaps") // without it there is nothing to release
	var start, end uintptr
	constant := false
	for line := range strings.Lines(string(mappings)) {
		switch name, rest, _ := strings.Cut(line, " "); {
		case !strings.HasSuffix(name, ":"):
			_, err := fmt.Sscanf(name, "%x-%x", &start, &end)
			constant = err == nil && strings.HasPrefix(rest, "r-") && strings.HasSuffix(rest, " "+binary+"\n")
		// A page that a loader or a debugger has changed counts as anonymous or swapped, and would lose that change.
		case name == "Anonymous:", name == "Swap:":
			constant = constant && strings.TrimSpace(rest) == "0 kB"
		case name == "VmFlags:" && constant: // a mapping's last line
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_DONTNEED)
		}
	}
}
