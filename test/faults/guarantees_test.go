package faults

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

func TestEveryTestThatTheGuaranteesNameExists(t *testing.T) {
	root := stack.Must(stack.Root())(t)
	page := string(stack.Must(os.ReadFile(filepath.Join(root, "docs", "guarantees.md")))(t))
	mentions := regexp.MustCompile("`(?:([\\w/]+)\\.)?(Test\\w+)`").FindAllStringSubmatch(page, -1)
	if len(mentions) == 0 {
		t.Fatal("the page names no test")
	}
	for _, mention := range mentions {
		dir, name := mention[1], mention[2]
		declares := func(file string) bool {
			return strings.Contains(string(stack.Must(os.ReadFile(file))(t)), "\nfunc "+name+"(")
		}
		if !slices.ContainsFunc(stack.Must(filepath.Glob(filepath.Join(root, dir, "*_test.go")))(t), declares) {
			t.Errorf("the package %q has no %s", dir, name)
		}
	}
}
