package stack

import (
	"fmt"
	"os/exec"
)

// Chromium returns the path of the browser. Unlike the servers, it needs too many of the system's libraries to be installed on demand.
func Chromium() (string, error) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		return "", fmt.Errorf("missing prerequisite: %w; install it, on Debian with apt-get install chromium", err)
	}
	return path, nil
}
