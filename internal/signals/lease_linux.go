package signals

import (
	"os"
	"syscall"
)

// excludeOthers has whoever opens the file wait until it is closed. It reports false if another has it open already.
// The kernel grants that only to the file's owner, and not on every file system.
func excludeOthers(opened *os.File) bool {
	_, _, errno := syscall.Syscall(syscall.SYS_FCNTL, opened.Fd(), syscall.F_SETLEASE, syscall.F_WRLCK)
	return errno != syscall.EAGAIN
}
