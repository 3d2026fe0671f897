package files

import (
	"fmt"
	"testing"
)

func TestAFullDiskIsNamedWithTheWayOn(t *testing.T) {
	const want = "cannot write /dev/full: no space left on device; free some space on that disk, and run the command again"
	if got := fmt.Sprint(at(t, "/dev/full").Append([]byte("x"))); got != want {
		t.Errorf("got %s", got)
	}
}
