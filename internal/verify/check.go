package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/binwire/binwire/connector"
	"github.com/binwire/binwire/connector/kafkasink"
	"github.com/binwire/binwire/envelope"
	"github.com/binwire/binwire/internal/config"
	"github.com/binwire/binwire/internal/kafka"
	"github.com/binwire/binwire/offsets"
	"github.com/binwire/binwire/schemas"
	"github.com/binwire/binwire/schemas/registry"
)

// batchTables bounds the tables of one comparison, whose schemas are all in memory.
const batchTables = 250

// check is the work of a verification.
type check struct {
	Options
	v      *Verification
	client *kafka.Client
	repair bool
	seeds  seeds
	// outlines is the format in which records are tried, and keyNames and valueNames spell what it finds.
	outlines             *envelope.Format
	keyNames, valueNames notation
	// keyRegistry and valueRegistry are nil for a converter that is not Avro's.
	keyRegistry, valueRegistry *registry.Client
	// sharers lists the captured tables of each topic. One with no name stands for the connector's other records.
	sharers map[string][]schemas.TableID
}

func newCheck(ctx context.Context, v *Verification, options Options, client *kafka.Client, repair bool) *check {
	c := &check{Options: options, v: v, client: client, repair: repair, seeds: newSeeds(), sharers: map[string][]schemas.TableID{}}
	format := &c.Settings.Format
	if format.Key.Avro != nil {
		c.keyRegistry = registry.New(&format.Key.Avro.Registry)
	}
	if format.Value.Avro != nil {
		c.valueRegistry = registry.New(&format.Value.Avro.Registry)
	}
	c.outlines = c.newFormat()
	c.keyNames, c.valueNames = c.newNotations(ctx)
	return c
}

// newFormat is the connector's, for changes that are in no transaction, and none of which is left out.
func (c *check) newFormat() *envelope.Format {
	format := c.Settings.Format
	format.Transactions, format.SkipUnchanged = false, false
	return envelope.NewFormat(format, c.Settings.Filter.Column, slog.New(slog.DiscardHandler))
}

func (c *check) newNotations(ctx context.Context) (keys, values notation) {
	format := &c.Settings.Format
	return newNotation(ctx, &format.Key, true, c.keyRegistry.Schema), newNotation(ctx, &format.Value, false, c.valueRegistry.Schema)
}

func (c *check) enter(phase Phase)            { c.count(func(p *Progress) { p.Phase = phase }) }
func (c *check) count(change func(*Progress)) { c.v.update(func(r *Report) { change(&r.Progress) }) }

func (c *check) state(ctx context.Context) (*offsets.State, error) {
	state, err := kafkasink.PeekState(ctx, c.client, c.Settings, c.Group)
	if err == nil && state.Checkpoint == nil {
		err = errors.New("the connector has stored no position yet; wait until its task is RUNNING")
	}
	return state, err
}

func (c *check) run(ctx context.Context, names []string) error {
	c.enter(CatchingUp)
	inspector, err := c.catchUp(ctx)
	if err != nil {
		return err
	}
	batches, err := c.plan(ctx, names)
	for i := 0; i < len(batches) && err == nil; i++ {
		err = c.judge(ctx, batches[i])
	}
	sound := !slices.ContainsFunc(c.v.Report().Tables, func(t TableReport) bool { return t.Verdict != Equal && t.Verdict != Repaired })
	if err != nil || len(names) > 0 || inspector == nil || len(c.Connector.Status().Diverged) == 0 {
		return err
	}
	return inspector.Hold(ctx, func(_ context.Context, still *connector.Standstill) error { return still.Absolve(nil, sound) })
}

// catchUp has the connector store all the tables that there are by now. The inspector is nil if it is idle.
func (c *check) catchUp(ctx context.Context) (*connector.Inspector, error) {
	if c.Connector == nil {
		return nil, nil
	}
	inspector := c.Connector.Inspect()
	err := inspector.CatchUp(ctx, func(context.Context, *connector.Standstill) error { return nil })
	if errors.Is(err, connector.ErrResting) && !c.repair {
		c.Connector, c.Idle = nil, "rests, since its snapshot.mode does not stream"
		return nil, nil
	}
	return inspector, err
}

// plan puts the tables of one topic side by side, and those without a key, which may need a lock, apart.
func (c *check) plan(ctx context.Context, names []string) (batches [][]*docket, err error) {
	state, err := c.state(ctx)
	if err != nil {
		return nil, err
	}
	tables := connector.CapturedTables(c.Settings, state)
	c.noteSharers(tables)
	if len(names) > 0 {
		tables = c.choose(tables, names)
	} else if len(tables) == 0 {
		return nil, errors.New("the connector captures no table")
	}
	var keyed, keyless []*docket
	for _, table := range tables {
		d := &docket{id: table.ID, report: TableReport{Table: table.ID.String(), Topic: c.topicOf(table.ID)}, unsteady: map[string]bool{}}
		if len(table.Key) > 0 {
			keyed = append(keyed, d)
		} else {
			keyless = append(keyless, d)
		}
	}
	for _, dockets := range [][]*docket{keyed, keyless} {
		slices.SortStableFunc(dockets, func(a, b *docket) int { return cmp.Compare(a.report.Topic, b.report.Topic) })
		batches = slices.AppendSeq(batches, slices.Chunk(dockets, batchTables))
	}
	return batches, c.Settings.Filter.Err()
}

func (c *check) noteSharers(tables []*schemas.Table) {
	for _, table := range tables {
		topic := c.topicOf(table.ID)
		c.sharers[topic] = append(c.sharers[topic], table.ID)
	}
	for _, topic := range c.Settings.SideTopics() {
		c.sharers[topic] = append(c.sharers[topic], schemas.TableID{})
	}
}

var unquoter = strings.NewReplacer("`", "", `"`, "")

// choose gives a name that is no captured table's its verdict at once. Case counts only where it tells two tables apart.
func (c *check) choose(captured []*schemas.Table, names []string) (chosen []*schemas.Table) {
	exact, folded, taken := map[string]*schemas.Table{}, map[string]*schemas.Table{}, map[*schemas.Table]bool{}
	for _, table := range captured {
		exact[table.ID.String()], folded[strings.ToLower(table.ID.String())] = table, table
	}
	for _, name := range names {
		bare := unquoter.Replace(strings.TrimSpace(name))
		switch table := cmp.Or(exact[name], exact[bare], folded[strings.ToLower(bare)]); {
		case table == nil:
			c.publish(TableReport{Table: name, Verdict: Unknown, Reason: "the connector captures no such table; write it as db.table, and see that the filters let it pass"})
		case !taken[table]:
			taken[table], chosen = true, append(chosen, table)
		}
	}
	return chosen
}

func (c *check) publish(table TableReport) {
	table.Reason = c.Settings.Provided.Conceal(table.Reason)
	c.v.update(func(r *Report) { r.Tables = append(r.Tables, table) })
}

func (c *check) captures(id schemas.TableID) bool {
	return c.Settings.Filter.Table(id.Database, id.Name)
}

// topicOf is empty if each row decides.
func (c *check) topicOf(id schemas.TableID) string {
	return c.Settings.Format.Destination(c.Settings.Format.Topic(id.Database, id.Name))
}

// obstacle says what in the settings keeps a table's topic from being a copy of it.
func (c *check) obstacle(id schemas.TableID) error {
	format := &c.Settings.Format
	for name := range c.Settings.Snapshot.Selects {
		if strings.EqualFold(name, id.String()) {
			return fmt.Errorf("%s has it read through a query, so its topic is not meant to hold all of it", config.SelectsKey)
		}
	}
	switch skipped := format.Skipped; {
	case skipped.Create || skipped.Update || skipped.Delete:
		return errors.New("skipped.operations leaves some of its changes out of the topic")
	case format.Value.Encoding != config.JSONEncoding && format.Value.Encoding != config.AvroEncoding:
		return errors.New("its value.converter writes neither Connect's JSON nor Avro, so its rows cannot be read back")
	case len(c.Settings.Capture.Reselections) > 0:
		return errors.New("a post processor fills its records with values of a later time")
	case c.topicOf(id) == "":
		return errors.New("a transform chooses a topic for each of its rows, so no topic is a copy of it")
	}
	if name := format.Thins(format.Topic(id.Database, id.Name)); name != "" {
		return fmt.Errorf("transform %s drops some of its records, or parts of them, by what they hold, so its topic is no copy of it", name)
	}
	return nil
}

// outline spells names and texts as the converters write them.
func (c *check) outline(table *schemas.Table) (*envelope.Outline, error) {
	o, err := c.outlines.Outline(table)
	if err != nil {
		return nil, err
	}
	if _, opaque := c.keyNames.(*opaqueNotation); opaque && len(o.Key) > 0 {
		withheld := slices.ContainsFunc(o.Key, func(leaf envelope.Leaf) bool { return leaf.Withheld })
		o.Key = []envelope.Leaf{{Schema: new(schemas.Schema), Withheld: withheld}}
		o.Names = slices.DeleteFunc(o.Names, func(name envelope.Constant) bool { return name.InKey })
	}
	o.After, o.Before = c.valueNames.name(o.After), c.valueNames.name(o.Before)
	for i := range o.Key {
		o.Key[i].Name = c.keyNames.name(o.Key[i].Name)
	}
	for i := range o.Row {
		o.Row[i].Name = c.valueNames.name(o.Row[i].Name)
	}
	for i := range o.Others {
		o.Others[i] = c.valueNames.name(o.Others[i])
	}
	for i := range o.Names {
		c.spell(&o.Names[i])
	}
	c.spell(&o.Deleted)
	return o, nil
}

func (c *check) spell(constant *envelope.Constant) {
	n := c.valueNames
	if constant.InKey {
		n = c.keyNames
	}
	constant.Text = n.text(constant.Text)
	for i, name := range constant.Path {
		constant.Path[i] = n.name(name)
	}
}
