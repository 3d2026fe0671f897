package cli_test

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/binwire/binwire/test/stack"
)

type outcome struct {
	Name, Action, State, Error string
	Changes                    []struct{ Key, From, To any }
}

func TestApplyChangesOnlyWhatDiffers(t *testing.T) {
	shop := newShop(t, "applied").With(stack.Config{"column.mask.hash.SHA-256.with.salt." + secret: "applied.item.none", "tombstones.on.delete": "true"})
	first := file(t, shop)
	run(t, workers[0], "apply", "--dry-run", first).want(0, "applied: create", "+ database.password = ********\n", "+ topic.prefix = applied\n")
	run(t, workers[0], "status", "applied").want(4)
	run(t, workers[0], "apply", first).want(0, "applied is RUNNING on 127.0.0.1:")
	for _, w := range workers {
		run(t, w, "apply", first).want(0, "applied: unchanged", "RUNNING")
	}
	var masked stack.Config
	stack.Check(t, api(workers[1]).Call(http.MethodGet, "/connectors/applied/config", nil, &masked))
	run(t, workers[1], "apply", file(t, masked)).want(0, "applied: unchanged")
	wantStarts(t, "applied", 1)

	stack.Check(t, db.Exec("ALTER USER applied IDENTIFIED BY '"+secret+"2'"))
	shop["database.password"] = secret + "2"
	run(t, workers[1], "apply", "--dry-run", file(t, shop)).want(0, "applied: update", "~ database.password = ******** (changed)\n")
	wantStarts(t, "applied", 1)
	run(t, workers[1], "apply", file(t, shop)).want(0, "(changed)", "RUNNING")
	wantStarts(t, "applied", 2)
	stack.Check(t, db.Exec("INSERT INTO applied.item VALUES (4)"))
	stack.Must(broker.Await(1, "applied.applied.item"))(t)

	delete(shop, "tombstones.on.delete")
	shop["snapshot.mode"], shop["note"] = "when_needed", "a\x1b[2J\u202e"
	run(t, workers[0], "apply", "--dry-run", file(t, shop)).
		want(0, `+ note = a\x1b[2J\u202e`, "~ snapshot.mode = no_data → when_needed", "- tombstones.on.delete = true")
	have := decode[[]outcome](run(t, workers[0], "apply", "--json", file(t, shop)).want(0))
	want := []outcome{{Name: "applied", Action: "update", State: "RUNNING", Changes: []struct{ Key, From, To any }{
		{"note", nil, shop["note"]}, {"snapshot.mode", "no_data", "when_needed"}, {"tombstones.on.delete", "true", nil},
	}}}
	if difference := cmp.Diff(want, have); difference != "" {
		t.Error(difference)
	}
}

func TestApplyStoresNothingUnlessAllFilesAreRight(t *testing.T) {
	shop := newShop(t, "refused")
	good := file(t, shop)
	bad := file(t, shop.With(stack.Config{"name": "bad", "database.port": "none"}))
	denied := file(t, shop.With(stack.Config{"name": "denied", "database.password": secret + "0"}))
	text := string(stack.Must(os.ReadFile(bad))(t))
	line := 1 + strings.Count(text[:strings.Index(text, "database.port")], "\n")

	run(t, workers[0], "apply", good, bad, denied).want(1, fmt.Sprintf("%s: line %d: database.port=`none`", bad, line), "Access denied", "nothing has been applied")
	run(t, workers[0], "apply", good, save(t, "{\n\"name\": \"cut\",\n}"), save(t, "tasks.max=1"), good, "absent\x1b.json").
		want(1, "malformed JSON at line 3", "has no name", "defines the connector \"refused\" too", `absent\x1b.json: no such file`)
	for _, arguments := range [][]string{{"tail", "-c", bad}, {"worker", workers[0].PropertiesFile(), bad}} {
		run(t, workers[0], arguments...).want(1, fmt.Sprintf("line %d: database.port=`none`", line))
	}
	run(t, workers[0], "status", "refused").want(4)
}

func TestFilesAsPeopleSaveThemAreUnchanged(t *testing.T) {
	shop := newShop(t, "saved").With(stack.Config{"tombstones.on.delete": "false"})
	wrapped := string(stack.Must(os.ReadFile(file(t, shop)))(t))
	run(t, workers[0], "apply", save(t, `{"initial_state": "stopped",`+wrapped[1:])).want(0, "saved is STOPPED")

	flat := strings.TrimSuffix(strings.TrimPrefix(wrapped, "{\n \"config\": "), "}")
	var properties string
	for key, value := range shop {
		if properties += key + " = " + value; key != "database.password" {
			properties += " \t"
		}
		properties += "\n"
	}
	for _, text := range []string{wrapped, regexp.MustCompile(`"(\d+|false)"`).ReplaceAllString(flat, "$1"), strings.ReplaceAll(properties, "no_data", "NO_DATA")} {
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		wide := stack.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows))(t)
		for _, saved := range []string{text, "\ufeff" + windows, wide} {
			run(t, workers[1], "apply", save(t, saved)).want(0, "saved: unchanged", "STOPPED")
		}
	}
	var pasted struct{ Config stack.Config }
	stack.Check(t, api(workers[1]).Call(http.MethodPost, "/connector-files", map[string]string{"text": "\ufeff" + flat}, &pasted))
	if difference := cmp.Diff(shop, pasted.Config); difference != "" {
		t.Error(difference)
	}
	wantStarts(t, "saved", 0)
}
