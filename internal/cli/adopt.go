package cli

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/binwire/binwire/internal/worker"
)

func adoptCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "adopt NAME --from CONNECT_URL [--url URL]",
		Short: "Move one Debezium connector out of a running Kafka Connect cluster",
		Long: "Validate a Debezium connector's config on binwire, stop the connector on the Java cluster, carry its offset\n" +
			"over, and start it on binwire. It stays on the Java cluster, stopped, and nothing else there is touched.\n\n" +
			"The two never run at once. After a failure at any step, run the same command again.",
		Example: "  binwire adopt shop --from http://connect:8083\n" +
			"  binwire adopt shop --from http://connect:8083 --from-properties connect-distributed.properties --set-file secrets.properties",
		Args: withUsage(cobra.ExactArgs(1)),
	}
	from, url, flags := peerFlags(command, "from"), workerFlags(command), command.Flags()
	command.ValidArgsFunction = from.completeName
	properties := flags.String("from-properties", "", "a Java worker's properties file, for its converters, and before Connect 3.5 for its offsets topic")
	settings := flags.StringArray("set", nil, "KEY=VALUE to change in the config on its way, or KEY= to remove; can be repeated")
	settingsFile := flags.String("set-file", "", "a properties file of such changes, which keeps secrets off the command line")
	command.RunE = func(command *cobra.Command, arguments []string) (err error) {
		if from.url == "" {
			return usageErrorf("--from is required; usage: %s", command.UseLine())
		}
		a := &adoption{say: (&output{command: command}).say}
		if a.changes, err = readChanges(*settingsFile, *settings); err != nil {
			return err
		}
		if a.there, a.here, err = bothSides(arguments[0], from, *properties, url); err != nil {
			return err
		}
		return a.run(command.Context())
	}
	return command
}

// adoption moves a connector from a Java cluster, there, to binwire, here. It keeps no state: each
// step leaves the two clusters such that a second run can tell from them what remains to be done.
type adoption struct {
	there, here *side
	changes     map[string]string
	say         func(format string, arguments ...any)
}

func (a *adoption) run(ctx context.Context) error {
	theirs, err := a.there.config(ctx)
	if err != nil {
		return err
	}
	if theirs == nil {
		return fmt.Errorf("%s has no connector %q; GET %s/connectors lists those that it has", a.there.base, a.there.name, a.there.base)
	}
	there, err := a.there.state(ctx)
	if err != nil {
		return err
	}
	ours, err := a.here.config(ctx)
	if err != nil {
		return err
	}
	if ours != nil {
		if done, err := a.review(ctx, theirs, ours, there); done || err != nil {
			return err
		}
	}
	if err := a.prepare(ctx, theirs, ours != nil, there); err != nil {
		return fmt.Errorf("%w\n%s has not been touched", err, a.there)
	}
	if err := a.move(ctx, topicPrefixOf(theirs)); err != nil {
		return fmt.Errorf("%w\nThe connector may now be running on neither side. Put the cause right and run this command again. "+
			"To give up, PUT %s; then, if it has run on binwire, use binwire handback, and otherwise PUT %s", err, a.here.url("/stop"), a.there.url("/resume"))
	}
	a.sayWayBack()
	return nil
}

// review looks at a connector of that name which binwire has already, and reports whether nothing is left to do.
func (a *adoption) review(ctx context.Context, theirs, ours map[string]string, there connectorState) (done bool, err error) {
	if topicPrefixOf(ours) != topicPrefixOf(theirs) {
		return false, fmt.Errorf("%s is another connector, with another topic.prefix; delete it first", a.here)
	}
	here, err := a.here.state(ctx)
	_, failed := here.failure()
	switch {
	case err != nil, here.Connector.State == worker.Stopped:
		return false, err
	case !there.atRest():
		return false, fmt.Errorf("%s and %s are both started; stop the one on binwire with PUT %s, and run this command again", a.there, a.here, a.here.url("/stop"))
	case failed:
		return false, a.here.halt(ctx)
	case !here.atRest():
		if err := a.here.awaitRunning(ctx); err != nil {
			return false, err
		}
	}
	a.say("%s has been adopted already, and is %s on %s.", a.here, strings.ToLower(string(there.Connector.State)), a.there.base)
	a.sayWayBack()
	return true, nil
}

// prepare does all that can be done while Debezium runs. Storing the config has binwire validate it.
func (a *adoption) prepare(ctx context.Context, theirs map[string]string, exists bool, there connectorState) error {
	if err := a.there.reachOffsets(ctx, http.MethodGet, theirs, "from-properties"); err != nil {
		return err
	}
	properties, err := a.carried(ctx, theirs)
	switch {
	case err != nil:
	case exists:
		err = a.here.do(ctx, http.MethodPut, "/config", properties, nil)
	default:
		err = a.here.call(ctx, http.MethodPost, "/connectors", map[string]any{"name": a.here.name, "config": properties, "initial_state": "STOPPED"}, nil)
	}
	if statusOf(err) == http.StatusBadRequest {
		return fmt.Errorf("%w\n--set KEY=VALUE changes a property on its way, and a ${...} reference needs its provider on binwire's workers too", err)
	}
	if err == nil {
		_, err = a.here.await(ctx, connectorState.stopped)
	}
	if err != nil {
		return err
	}
	a.say("Validated the config, and stored it as %s, stopped.", a.here)
	if there.atRest() {
		return nil
	}
	// Debezium has published last, so an offset from an earlier stay must not be taken for one that is ahead of its own.
	if earlier, err := a.here.offset(ctx, topicPrefixOf(theirs)); earlier == nil {
		return err
	}
	return a.here.do(ctx, http.MethodDelete, "/offsets", nil, nil)
}

func (a *adoption) move(ctx context.Context, prefix string) error {
	if err := a.there.halt(ctx); err != nil {
		return err
	}
	a.say("Stopped %s.", a.there)
	theirs, err := a.there.lastOffset(ctx, prefix)
	if err != nil {
		return err
	}
	ours, err := a.here.offset(ctx, prefix)
	switch {
	case err != nil:
		return err
	case ours.covers(theirs):
		a.say("Kept binwire's offset, which has come as far: %s", ours)
	case theirs == nil:
		return fmt.Errorf("%s has stored no offset, so there is nothing to go on from; for a first start on binwire, PUT %s", a.there, a.here.url("/resume"))
	default:
		if err := a.here.setOffset(ctx, theirs); err != nil {
			return err
		}
		a.say("Carried its offset: %s", theirs)
	}
	if err := a.here.start(ctx); err != nil {
		return err
	}
	a.say("Started %s.", a.here)
	return nil
}

func (a *adoption) sayWayBack() {
	more := ""
	if a.there.peer != nil {
		more = " --to-properties FILE"
	}
	a.say("Keep the connector on the Java cluster, and do not resume it there. To go back:\n  binwire handback %s --url %s --to %s%s",
		shellWord(a.here.name), a.here.base, a.there.base, more)
}
