package cli

import (
	"strings"
	"testing"
)

func TestMistakenCommandLinesKeepThePassword(t *testing.T) {
	for line, cause := range map[string]string{
		"tail -phunter2":                      "unknown flag: -p;",
		"tail --password=hunter2":             "unknown flag: --password;",
		"tail mysql://u:hunter2@db/shop more": "usage: binwire tail",
		"mysql://u:hunter2@db/shop":           "unknown command",
	} {
		var stdout, stderr strings.Builder
		status := Run(t.Context(), "1", strings.Fields(line), &stdout, &stderr)
		if said := stderr.String(); status != 1 || stdout.Len() > 0 || !strings.Contains(said, cause) || strings.Contains(said, "hunter2") {
			t.Errorf("%s gives status %d, %q and %q", line, status, stdout.String(), said)
		}
	}
}
