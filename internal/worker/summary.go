package worker

import "github.com/binwire/binwire/internal/snapshot/agenda"

// SnapshotSummary is the progress of all the tables that are being read, or have just been.
type SnapshotSummary struct {
	Running bool `json:"running"`
	Paused  bool `json:"paused,omitempty"`
	Tables  int  `json:"tables"`
	// TablesDone also counts those that were given up.
	TablesDone    int    `json:"tables_done"`
	RowsDone      int64  `json:"rows_done"`
	RowsEstimated int64  `json:"rows_estimated"`
	SecondsLeft   *int64 `json:"seconds_left,omitempty"`
}

// Snapshot is nil until there has been a table to read.
func (c Connector) Snapshot() *SnapshotSummary {
	report := c.Health.Snapshot
	if report == nil {
		return nil
	}
	sum := &SnapshotSummary{Running: report.Running, Paused: report.Paused, Tables: len(report.Tables)}
	for i := range report.Tables {
		table := &report.Tables[i]
		if sum.RowsDone += table.Rows; table.State == agenda.Waiting || table.State == agenda.Reading {
			// Each table's time includes the wait for those before it.
			sum.RowsEstimated, sum.SecondsLeft = sum.RowsEstimated+table.Estimate, table.SecondsLeft
		} else {
			sum.RowsEstimated, sum.TablesDone = sum.RowsEstimated+table.Rows, sum.TablesDone+1
		}
	}
	return sum
}
