//go:build !linux

package signals

import "os"

// excludeOthers can do nothing, since only Linux has leases.
func excludeOthers(*os.File) bool { return true }
