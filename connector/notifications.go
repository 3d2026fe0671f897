package connector

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/snapshot/agenda"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
)

const (
	// maxListedTables bounds data_collections, which would otherwise make notifications grow with the square of the tables.
	maxListedTables = 100
	// unknownKey is Debezium's word for a key without a value. Keys may be masked, so none is shown.
	unknownKey = "<null>"
	// chunkRows is Debezium's default chunk, in which it counts progress.
	chunkRows = 1024
	// progressInterval separates the IN_PROGRESS notifications of one table of an incremental snapshot.
	progressInterval = 10 * time.Second
)

// notifier tells of the agenda's steps as Debezium's notifications. Each one's details are in the order of Debezium's hash map.
type notifier struct {
	seq *sequencer
	// enabled says that some channel is.
	enabled bool
	// stories has the unfinished requests, by number.
	stories map[uint64]*story
	paused  bool
	// afresh says that the session began with no position.
	afresh bool
	told   []*envelope.Notification
}

// story is what a request's notifications need to know of it.
type story struct {
	offsets.Request
	// tables are all of an initial or blocking snapshot's, and those that an incremental one has left. hashed is their text in hash order.
	tables []schemas.TableID
	hashed string
	// progress says when each table that has begun was last told of.
	progress map[schemas.TableID]time.Time
	// stopped lists the tables of a stop that has yet to be told, and failed says that one could not be read.
	stopped []schemas.TableID
	failed  bool
}

// newNotifier has to see the agenda as it was stored.
func newNotifier(s *sequencer, state *offsets.State) *notifier {
	settings, stored := s.connector.settings, s.snapshots.agenda
	n := &notifier{seq: s, enabled: settings.LogsNotifications || settings.Format.NotificationTopic != "", stories: map[uint64]*story{}, paused: stored.Paused}
	if !n.enabled {
		return n
	}
	jobs := map[uint64][]offsets.Job{}
	for _, job := range stored.Jobs() {
		jobs[job.Request] = append(jobs[job.Request], job.Job)
	}
	for _, request := range stored.Requests() {
		n.begin(request, jobs[request.Number])
	}
	n.afresh = lacksOffset(state)
	return n
}

func (n *notifier) begin(request offsets.Request, jobs []offsets.Job) *story {
	s := &story{Request: request, progress: map[schemas.TableID]time.Time{}}
	for _, job := range jobs {
		s.tables = append(s.tables, job.Table)
	}
	hashed := slices.Clone(s.tables)
	schemas.SortInHashOrder(hashed)
	s.hashed, n.stories[request.Number] = listTables(hashed), s
	return s
}

// tell sends the notifications that are due. The rows before them are acknowledged first, since they go to other partitions.
func (n *notifier) tell(steps []agenda.Step) error {
	if !n.enabled {
		return nil
	}
	if c := n.seq.connector; !c.notified {
		c.notified = true
		n.followOpening()
	}
	for i := range steps {
		n.followStep(&steps[i])
	}
	n.followAgenda()
	told := n.told
	if n.told = nil; len(told) == 0 {
		return nil
	}
	s, c := n.seq, n.seq.connector
	if err := cmp.Or(s.flush(), s.pipe.wait()); err != nil {
		return err
	}
	for _, each := range told {
		if c.settings.LogsNotifications {
			c.options.Log.Info("notification", "id", each.ID, "aggregate_type", each.Aggregate, "type", each.Type, "additional_data", each.Data)
		}
		if c.settings.Format.NotificationTopic != "" {
			if err := s.add(&segment{op: envelope.OpNotification, notification: each}); err != nil {
				return err
			}
		}
	}
	return nil
}

// followOpening speaks for a run that begins with no initial snapshot of rows.
func (n *notifier) followOpening() {
	switch none := new(story); {
	case slices.ContainsFunc(n.seq.snapshots.agenda.Requests(), func(r offsets.Request) bool { return r.Kind == offsets.Initial }):
	case n.afresh:
		n.say(none, "STARTED", n.name())
		n.say(none, "DATA_COLLECTIONS_RESOLVED", n.name(), collections(n.seq.assembler.capturedTables()))
		n.say(none, "COMPLETED", n.name())
	default:
		n.say(none, "SKIPPED", n.name())
	}
}

func (n *notifier) followStep(step *agenda.Step) {
	if step.Job == nil {
		s := n.begin(step.Request, step.Jobs)
		if s.Kind == offsets.Incremental {
			n.say(s, "STARTED", n.name(), collections(s.tables))
		} else {
			n.say(s, "STARTED", n.name())
		}
		n.say(s, "DATA_COLLECTIONS_RESOLVED", n.name(), collections(s.tables))
		return
	}
	s := n.stories[step.Request.Number]
	if step.State == agenda.Stopped {
		s.stopped = append(s.stopped, step.Table)
	} else {
		n.sayStopped(s)
		n.sayScanned(s, step.Outcome)
	}
	if i := slices.Index(s.tables, step.Table); i >= 0 && s.Kind == offsets.Incremental {
		s.tables = slices.Delete(s.tables, i, i+1)
	}
	if !step.Last {
		return
	}
	delete(n.stories, s.Number)
	switch {
	case s.stopped != nil:
		n.sayStopped(s)
	case s.failed && s.Kind != offsets.Incremental:
		n.say(s, "ABORTED", n.name())
	default:
		n.say(s, "COMPLETED", n.name())
	}
}

// followAgenda tells of what is no step: a stop of some tables, a table that has begun, a pause and its end.
func (n *notifier) followAgenda() {
	if len(n.stories) == 0 {
		n.paused = false
		return
	}
	snapshots := n.seq.snapshots
	if pass := snapshots.pass; pass != nil {
		for _, t := range pass.targets {
			if t.Rows > 0 && snapshots.agenda.Current(t.Table) == t.Job {
				n.sayProgress(n.stories[t.Request], t.Job, max(t.Estimate, t.Rows))
			}
		}
	}
	paused := snapshots.agenda.Paused
	for _, request := range snapshots.agenda.Requests() {
		s := n.stories[request.Number]
		switch n.sayStopped(s); {
		case paused == n.paused || s.Kind != offsets.Incremental:
		case paused:
			n.say(s, "PAUSED", n.name(), collections(s.tables))
		default:
			n.say(s, "RESUMED", n.name(), collections(s.tables))
		}
	}
	n.paused = paused
}

func (n *notifier) sayProgress(s *story, job *agenda.Job, total int64) {
	if last, begun := s.progress[job.Table]; begun && (s.Kind != offsets.Incremental || time.Since(last) < progressInterval) {
		return
	}
	s.progress[job.Table] = time.Now()
	current := detail("current_collection_in_progress", job.Table.String())
	if s.Kind != offsets.Incremental {
		n.say(s, "IN_PROGRESS", current, n.name(), detail("data_collections", s.hashed))
		return
	}
	chunks := func(rows int64) int64 { return (rows + chunkRows - 1) / chunkRows }
	n.say(s, "IN_PROGRESS", tallied("chunk_index", chunks(job.Rows)), detail("last_processed_key", unknownKey), tallied("total_rows", total),
		current, n.name(), tallied("total_chunks", chunks(total)), detail("maximum_key", unknownKey), collections(s.tables))
}

func (n *notifier) sayScanned(s *story, outcome agenda.Outcome) {
	status, more := "SUCCEEDED", []envelope.Detail(nil)
	switch {
	case outcome.State == agenda.Skipped:
		status, s.failed = "SQL_EXCEPTION", true
	case outcome.State == agenda.Dropped:
		status = "SKIPPED"
	case outcome.Rows == 0 && s.Kind == offsets.Incremental:
		status = "EMPTY"
	case s.Kind == offsets.Incremental:
		more = append(more, tallied("total_rows", outcome.Rows))
		fallthrough
	default:
		n.sayProgress(s, outcome.Job, outcome.Rows)
	}
	n.say(s, "TABLE_SCAN_COMPLETED", append([]envelope.Detail{
		detail("scanned_collection", outcome.Table.String()), n.name(), tallied("total_rows_scanned", outcome.Rows), collections(s.tables), detail("status", status),
	}, more...)...)
}

func (n *notifier) sayStopped(s *story) {
	if s.stopped != nil {
		n.say(s, "ABORTED", n.name(), collections(s.stopped))
		s.stopped = nil
	}
}

// say counts a blocking snapshot as an initial one, as Debezium does.
func (n *notifier) say(s *story, kind string, details ...envelope.Detail) {
	notification := &envelope.Notification{ID: uuid.NewString(), Type: kind, Aggregate: "Initial Snapshot", Data: details}
	if s.Kind == offsets.Incremental {
		notification.ID, notification.Aggregate = s.Signal, "Incremental Snapshot"
	}
	n.told = append(n.told, notification)
}

func (n *notifier) name() envelope.Detail {
	return detail("connector_name", n.seq.connector.settings.Format.TopicPrefix)
}

func detail(name, value string) envelope.Detail { return envelope.Detail{Name: name, Value: value} }

func tallied(name string, count int64) envelope.Detail {
	return detail(name, strconv.FormatInt(count, 10))
}

func collections(tables []schemas.TableID) envelope.Detail {
	return detail("data_collections", listTables(tables))
}

func listTables(tables []schemas.TableID) string {
	var names []string
	for _, table := range tables[:min(len(tables), maxListedTables)] {
		names = append(names, table.String())
	}
	if len(tables) > maxListedTables {
		names = append(names, "...")
	}
	return strings.Join(names, ",")
}
