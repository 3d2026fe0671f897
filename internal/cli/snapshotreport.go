package cli

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/internal/snapshot/agenda"
)

// mostListed keeps a list of tables to a screen. --json has them all.
const mostListed = 20

// showSnapshot prints the progress of a snapshot, and of the tables that matter most.
func (o *output) showSnapshot(report *connector.SnapshotReport) {
	if report == nil {
		o.say("No table is being read.")
		return
	}
	var paused string
	if report.Paused {
		paused = ", paused"
	}
	if o.say("%s%s", progressLine(report), paused); report.Trouble != "" {
		o.say("%s", report.Trouble)
	}
	tables := slices.SortedStableFunc(slices.Values(report.Tables), func(a, b agenda.TableReport) int { return cmp.Compare(dullness(a), dullness(b)) })
	rows := [][]string{{"TABLE", "STATE", "ROWS", "ESTIMATED", "LEFT", "TROUBLE"}}
	for _, table := range tables[:min(len(tables), mostListed)] {
		left := "-"
		if table.SecondsLeft != nil && *table.SecondsLeft > 0 {
			left = (time.Duration(*table.SecondsLeft) * time.Second).String()
		}
		rows = append(rows, []string{
			table.Table, string(table.State), strconv.FormatInt(table.Rows, 10), strconv.FormatInt(table.Estimate, 10), left, cmp.Or(table.Trouble, "-"),
		})
	}
	o.table(rows)
	o.sayUnlisted(len(tables))
}

// dullness puts first the tables that are in trouble, have ended badly or are being read.
func dullness(table agenda.TableReport) int {
	if table.Trouble != "" {
		return -1
	}
	return slices.Index([]agenda.State{agenda.Reading, agenda.Waiting, agenda.Done}, table.State)
}

func (o *output) sayUnlisted(total int) {
	if total > mostListed {
		o.say("and %d more, which --json lists", total-mostListed)
	}
}
