package main

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/binwire/binwire/"

// layers gives the packages in the order of the architecture's table.
func layers(t *testing.T) (packages []string) {
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## Packages")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, row := range regexp.MustCompile("(?m)^\\| `([^`]+)` \\|").FindAllStringSubmatch(section, -1) {
		packages = append(packages, module+row[1])
	}
	return packages
}

func TestAPackageImportsOnlyThoseAboveIt(t *testing.T) {
	listing, err := exec.Command("go", "list", "-deps", "-pgo=off", "-f", `{{.ImportPath}} {{join .Imports " "}}`).Output()
	if err != nil {
		t.Fatal(err)
	}
	order, found := layers(t), 0
	for line := range strings.Lines(string(listing)) {
		if !strings.HasPrefix(line, module) {
			continue
		}
		found++
		names := strings.Fields(line)
		place := slices.Index(order, names[0])
		if place < 0 {
			t.Errorf("docs/architecture.md does not list %s", names[0])
			continue
		}
		for _, imported := range names[1:] {
			if slices.Index(order, imported) > place {
				t.Errorf("%s imports %s, which docs/architecture.md has below it", names[0], imported)
			}
		}
	}
	if found != len(order) {
		t.Errorf("the binary has %d packages, and docs/architecture.md lists %d", found, len(order))
	}
}
