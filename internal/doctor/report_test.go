package doctor

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/schemas"
)

func TestAShellGetsEachNameAsOneWord(t *testing.T) {
	provided := config.Provided{"prod": "${env:PREFIX}", "it's": "${file:/o'clock:group}", "printf": "${env:USER}"}
	for name, want := range map[string]string{
		"plain": "plain", "": "", "$(echo a) `echo b` * '\\'' \"c\"\n;": "$(echo a) `echo b` * '\\'' \"c\"\n;",
		"prod.": "${env:PREFIX}.", "it's mine": "${file:/o'clock:group} mine",
	} {
		step := Step{Kind: Shell, Text: "printf '[%s]'" + flag("topic", name) + flag("group", "-"+name)}.concealed(provided.Conceal)
		got, err := exec.CommandContext(t.Context(), "sh", "-c", step.Text).Output()
		if want := "[--topic][" + want + "][--group=-" + want + "]"; err != nil || string(got) != want {
			t.Errorf("%s prints %q (%v), want %q", step.Text, got, err, want)
		}
	}
}

func TestAReferenceInAStatementIsABlankToFillIn(t *testing.T) {
	provided := config.Provided{"c`dc": "${env:A`B}", "mysql": "${env:HOST}"}
	finding := Finding{Fix: fix("Grant that.", sql("GRANT SELECT ON mysql.* TO "+schemas.QuoteName("c`dc")+"@`%`"))}.concealed(provided.Conceal)
	if got := finding.Fix; got.Steps[0].Text != "GRANT SELECT ON mysql.* TO `${env:A``B}`@`%`;" || !strings.Contains(got.Advice, "in place of its ${...}") {
		t.Errorf("%+v", got)
	}
}

func TestAPanicLeavesNoCheckPassed(t *testing.T) {
	checks := newDatabase(nil).checks()
	guard(checks, func() { panic("broken") })
	for _, c := range checks {
		if c.state() != Skipped {
			t.Errorf("%s is %s", c.id, c.state())
		}
	}
}
