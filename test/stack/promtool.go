package stack

import "path/filepath"

// Promtool returns the path of Prometheus's promtool, from the system's package of Prometheus.
func Promtool() (string, error) {
	root, err := debianRoot("prometheus", "prometheus")
	return filepath.Join(root, "usr", "bin", "promtool"), err
}
