package agenda

import (
	"strings"
	"testing"

	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/ddl"
)

// A job is shown as its table, then "@" if it has a frontier, and "!" if it has lost its gate. An arrival has a "+".
func TestFollow(t *testing.T) {
	const setUp = "CREATE DATABASE d CHARACTER SET utf8mb4; CREATE TABLE t (id INT PRIMARY KEY, v INT NOT NULL); CREATE TABLE u LIKE t; CREATE TABLE done LIKE t; CREATE TABLE outside LIKE t;"
	for script, want := range map[string]string{
		"ALTER TABLE t ADD a INT FIRST":                     "t@ u",
		"ALTER TABLE t MODIFY id INT COMMENT 'key' AFTER v": "t@ u",
		"TRUNCATE t":                                          "t@ u",
		"ALTER TABLE t MODIFY id BIGINT":                      "u t!",
		"ALTER TABLE t DROP PRIMARY KEY":                      "u t!",
		"ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (v)": "u t!",
		"ALTER TABLE u DROP PRIMARY KEY":                      "t@ u",
		"DROP TABLE t; CREATE TABLE t LIKE u":                 "u",
		"DROP DATABASE d":                                     "",
		"RENAME TABLE t TO x":                                 "u x",
		"RENAME TABLE t TO x, x TO y":                         "u y",
		"RENAME TABLE t TO outside2":                          "u",
		"RENAME TABLE done TO x":                              "t@ u",
		"RENAME TABLE outside TO x":                           "+x t@ u",
		"RENAME TABLE t TO outside2, outside TO t":            "t@ u",
		"CREATE TABLE _t_gho LIKE t; RENAME TABLE t TO _t_del, _t_gho TO t; DROP TABLE _t_del":                   "t@ u",
		"CREATE TABLE _t_gho LIKE t; RENAME TABLE t TO _t_del; RENAME TABLE _t_gho TO t":                         "t@ u",
		"CREATE TABLE _done_gho LIKE t; RENAME TABLE done TO _done_del; RENAME TABLE _done_gho TO done":          "t@ u",
		"CREATE TABLE _t_new LIKE t; ALTER TABLE _t_new MODIFY id BIGINT; RENAME TABLE t TO _t_old, _t_new TO t": "u t!",
	} {
		catalog := ddl.NewCatalog(false, nil)
		apply := func(text string) *ddl.Effect {
			return new(catalog.Apply(ddl.Parse(ddl.Query{Text: []byte(text), Database: "d"})))
		}
		for text := range strings.SplitSeq(setUp, ";") {
			apply(text)
		}
		a := agendaOf("t", "u")
		begun := a.Current(named("t"))
		begun.Frontier, begun.Definition = []byte{1}, catalog.Table(named("t"))
		captures := func(id schemas.TableID) bool { return !strings.HasPrefix(id.Name, "outside") && !catalog.Shadow(id) }
		var shown []string
		for text := range strings.SplitSeq(script, ";") {
			for _, id := range a.Follow(apply(text), captures) {
				shown = append(shown, "+"+id.Name)
			}
		}
		for _, job := range a.Jobs() {
			shown = append(shown, job.Table.Name+strings.Repeat("@", len(job.Frontier))+map[bool]string{false: "!"}[job.Gated])
		}
		if got := strings.Join(shown, " "); got != want {
			t.Errorf("%s leaves %q, want %q", script, got, want)
		}
	}
}
