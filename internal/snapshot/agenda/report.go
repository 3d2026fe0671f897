package agenda

// State is where a table's reading stands.
type State string

// The states. All but the first two are ends.
const (
	Waiting State = "waiting"
	Reading State = "reading"
	Done    State = "done"
	// Dropped is a table that went, or left the filters, before it was read to its end.
	Dropped State = "dropped"
	Stopped State = "stopped"
	// Skipped is a table that a signal asked for, and that could not be read.
	Skipped State = "skipped"
)

// Report is the progress of the tables that are to be read, and of those that have just been.
type Report struct {
	Running bool `json:"running"`
	Paused  bool `json:"paused,omitempty"`
	// Trouble is why no table can be read just now.
	Trouble string        `json:"trouble,omitempty"`
	Tables  []TableReport `json:"tables"`
}

// TableReport is the progress of one table.
type TableReport struct {
	Table string `json:"table"`
	State State  `json:"state"`
	Rows  int64  `json:"rows_done"`
	// Estimate comes from the server's statistics, and is never below Rows.
	Estimate int64 `json:"rows_estimated"`
	// SecondsLeft includes the wait for the tables before it. It is nil until there is a rate to go by.
	SecondsLeft *int64 `json:"seconds_left,omitempty"`
	Repeated    int64  `json:"rows_repeated,omitempty"`
	Trouble     string `json:"trouble,omitempty"`
}

// Report describes the agenda, given the rows that are read in a second. It is nil if there is nothing to say.
func (a *Agenda) Report(rate float64) *Report {
	if a.Empty() && len(a.finished) == 0 {
		return nil
	}
	report := &Report{Running: !a.Empty(), Paused: a.Paused, Tables: make([]TableReport, 0, len(a.finished)+len(a.jobs))}
	for _, outcome := range a.finished {
		table := outcome.report(outcome.State)
		if table.SecondsLeft = new(int64(0)); outcome.State == Done {
			table.Estimate = table.Rows
		}
		report.Tables = append(report.Tables, table)
	}
	var ahead int64
	for _, job := range a.jobs {
		table := job.report(Waiting)
		if job.Rows > 0 {
			table.State = Reading
		}
		if ahead += job.rowsLeft(); rate > 0 && !a.Paused {
			table.SecondsLeft = new(int64(float64(ahead)/rate) + 1)
		}
		report.Tables = append(report.Tables, table)
	}
	return report
}

func (j *Job) report(state State) TableReport {
	table := TableReport{Table: j.Table.String(), State: state, Rows: j.Rows, Estimate: max(j.Estimate, j.Rows), Repeated: j.Repeated}
	if j.Trouble != nil {
		table.Trouble = j.Trouble.Error()
	}
	return table
}
