package doctor

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/binwire/binwire/test/stack"
)

func read(t *testing.T, path string) string { return string(stack.Must(os.ReadFile(path))(t)) }

// goFiles lists those below some directories.
func goFiles(t *testing.T, dirs ...string) (paths []string) {
	for _, dir := range dirs {
		stack.Check(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".go") {
				paths = append(paths, path)
			}
			return err
		}))
	}
	return paths
}

func TestEachFindingIsCuredByATestAndListed(t *testing.T) {
	t.Parallel()
	var tests strings.Builder
	for _, path := range goFiles(t, ".") {
		tests.WriteString(read(t, path))
	}
	manual := read(t, "../../docs/operations.md")
	ids := regexp.MustCompile(`(\w+) +ID = "(.*)"`).FindAllStringSubmatch(read(t, "../../internal/doctor/finding.go"), -1)
	if len(ids) == 0 {
		t.Fatal("the ids have moved")
	}
	for _, id := range ids {
		if !regexp.MustCompile(`\.(Cure|Correct|Follow)\(doctor\.` + id[1] + `,`).MatchString(tests.String()) {
			t.Errorf("no test sees %s clear", id[2])
		}
		if !strings.Contains(manual, "`"+id[2]+"`") {
			t.Errorf("docs/operations.md lacks %s", id[2])
		}
	}
}

// productStrings returns the product's string literals. Those that follow each other are joined, as a long message's parts are.
func productStrings(t *testing.T) string {
	var all strings.Builder
	for _, path := range goFiles(t, "../../connector", "../../envelope", "../../internal", "../../offsets", "../../schemas") {
		if strings.HasSuffix(path, "_test.go") || strings.Contains(path, "internal/doctor") {
			continue
		}
		ast.Inspect(stack.Must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution))(t), func(node ast.Node) bool {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				all.WriteString(stack.Must(strconv.Unquote(literal.Value))(t))
			}
			return true
		})
	}
	return all.String()
}

func TestTheQuotedMessagesOccurInTheCode(t *testing.T) {
	t.Parallel()
	_, messages, _ := strings.Cut(read(t, "../../docs/operations.md"), "\n## Messages\n")
	code, rows := productStrings(t), regexp.MustCompile("(?m)^\\| `(.*?)` \\|").FindAllStringSubmatch(messages, -1)
	if len(rows) == 0 {
		t.Fatal("the messages have moved")
	}
	for _, row := range rows {
		for message := range strings.SplitSeq(row[1], "`, `") {
			if !strings.Contains(code, message) {
				t.Errorf("no message says %q any more", message)
			}
		}
	}
}
