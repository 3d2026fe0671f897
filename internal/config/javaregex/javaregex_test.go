package javaregex

import (
	"encoding/base64"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
)

var java = flag.String("java", "", "the java command of a JDK from 19 on, to judge random expressions too and rewrite "+verdictsPath)

// verdictsPath has a line for each expression: which of names the JDK matched, a tab, and the expression.
const (
	verdictsPath = "testdata/verdicts.txt"
	refused      = "refused"
)

var names = []string{
	"", "a", "A", "b", "x", "k", "\u212a", "é", "É", "订", "😀", "1", "١", "_", "-", "]", "^", "&", ":", "\\", " ", "\u00a0", "\t", "\n", "\r", "\v", "\u0085",
	"aa", "aA", "ab", "aB", "a1", "a b", "a\n", "\r\n", "a\r\n", "a\nb", "aab", "aéa", "db.t_1", "db._t_gho",
}

func verdict(expression string) string {
	parsed, err := Parse(expression, CaseInsensitive)
	if err != nil {
		return refused
	}
	matcher, err := parsed.Whole()
	if err != nil {
		return refused
	}
	marks := []byte(strings.Repeat(".", len(names)))
	for i, name := range names {
		if matched, err := matcher.MatchString(name); matched && err == nil {
			marks[i] = 'x'
		}
	}
	return string(marks)
}

func askJava(t *testing.T, expressions []string) []string {
	encode := func(texts []string) (encoded []string) {
		for _, text := range texts {
			encoded = append(encoded, base64.StdEncoding.EncodeToString([]byte(text)))
		}
		return encoded
	}
	judge := exec.CommandContext(t.Context(), *java, append([]string{"testdata/Judge.java"}, encode(names)...)...)
	judge.Stdin, judge.Stderr = strings.NewReader(strings.Join(encode(expressions), "\n")+"\n"), os.Stderr
	output, err := judge.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(output))
}

func randomExpressions() []string {
	tokens := strings.Fields(`a a b A é 1 _ . - ^ $ | * + ? *+ +? {2} {1,} ( ( ) ) ) (?: (?= (?! (?> (?-i) (?s) (?m) (?U) (?iu) \n \r \w \W \d \s \S \h \b \B \Z
		[ab] [^a] [a-z&&[^b]] [^a[b]] [\w-] []a] [^\W1] [A-D] \p{Lower} \P{Alpha} \p{Lu} \pL \Qa\E`)
	random := rand.New(rand.NewPCG(1, 2))
	expressions := make([]string, 20_000)
	for i := range expressions {
		for range 1 + random.IntN(5) {
			expressions[i] += tokens[random.IntN(len(tokens))]
		}
	}
	return expressions
}

func TestExpressionsMeanWhatTheyDoInJava(t *testing.T) {
	recorded, err := os.ReadFile(verdictsPath)
	if err != nil {
		t.Fatal(err)
	}
	var verdicts, expressions []string
	for line := range strings.Lines(string(recorded)) {
		want, expression, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		verdicts, expressions = append(verdicts, want), append(expressions, expression)
	}
	if kept := len(expressions); *java != "" {
		expressions = append(expressions, randomExpressions()...)
		verdicts, recorded = askJava(t, expressions), nil
		for i := range kept {
			recorded = append(recorded, verdicts[i]+"\t"+expressions[i]+"\n"...)
		}
		if err := os.WriteFile(verdictsPath, recorded, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for i, expression := range expressions {
		if got := verdict(expression); got != verdicts[i] {
			t.Errorf("%s\n  here %s\n  Java %s", expression, got, verdicts[i])
		}
	}
}

func TestWhatCannotBeHonouredIsRefused(t *testing.T) {
	for _, expression := range []string{`\X`, `\N{DIGIT ONE}`, `\p{InGreek}`, `(?c)a`, strings.Repeat("(", 1<<20), strings.Repeat("[", 1<<20)} {
		if _, err := Parse(expression, 0); err == nil {
			t.Errorf("%.20s is accepted", expression)
		}
	}
}
