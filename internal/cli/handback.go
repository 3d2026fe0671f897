package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"
)

func handbackCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "handback NAME [--url URL] [--to CONNECT_URL]",
		Short: "Stop a connector so that Debezium can go on from there",
		Long: "Stop a connector between two transactions, and append its table definitions to Debezium's schema history.\n" +
			"Java workers with the same properties can then resume it, once binwire's have been stopped.\n\n" +
			"With --to, also carry its offset to the cluster from which it was adopted, and resume it there.\n" +
			"After a failure at any step, run the same command again.",
		Example: "  binwire handback shop\n  binwire handback shop --to http://connect:8083",
		Args:    withUsage(cobra.ExactArgs(1)),
	}
	url, to := workerFlags(command), peerFlags(command, "to")
	command.ValidArgsFunction = url.completeName
	properties := command.Flags().String("to-properties", "", "a Java worker's properties file, for its offsets topic before Connect 3.6")
	command.RunE = func(command *cobra.Command, arguments []string) (err error) {
		h := &handback{say: (&output{command: command}).say}
		if to.url == "" {
			if h.here, err = newSide(url, arguments[0], ""); err != nil {
				return err
			}
			return h.prepare(command.Context())
		}
		if h.there, h.here, err = bothSides(arguments[0], to, *properties, url); err != nil {
			return err
		}
		return h.move(command.Context())
	}
	return command
}

// handback returns a connector from binwire, here, to Debezium, there.
type handback struct {
	here, there *side
	say         func(format string, arguments ...any)
}

// release has the worker do its part, and gives the offset from which Debezium is to go on.
func (h *handback) release(ctx context.Context) (*sourceOffset, error) {
	var handover struct {
		sourceOffset
		History string
		Tables  int
	}
	if err := h.here.do(ctx, http.MethodGet, "/handback", nil, nil); err != nil {
		return nil, err
	}
	err := h.here.do(ctx, http.MethodPut, "/stop", nil, nil)
	if err == nil {
		err = h.here.do(ctx, http.MethodPost, "/handback", nil, &handover)
	}
	if err == nil {
		_, err = h.here.await(ctx, connectorState.stopped)
	}
	if err != nil {
		return nil, fmt.Errorf("%w\nDo not start Debezium yet. If the connector has been stopped, PUT %s lets it go on with binwire", err, h.here.url("/resume"))
	}
	h.say("Stopped %s at %s", h.here, &handover.sourceOffset)
	h.say("Appended the definitions of %d tables to Debezium's schema history in %s.", handover.Tables, handover.History)
	return &handover.sourceOffset, nil
}

func (h *handback) prepare(ctx context.Context) error {
	offset, err := h.release(ctx)
	if err != nil {
		return err
	}
	body, err := json.Marshal(sourceOffsets{[]sourceOffset{*offset}})
	if err != nil {
		return err
	}
	path := connectorPath(h.here.name, "")
	h.say("To go on with Java workers on the same topics: stop binwire's workers, start those, and PUT %s/resume.", path)
	h.say("To go on in another cluster: run this again with --to CONNECT_URL, or PATCH %s/offsets there with this, and resume it:\n  %s", path, body)
	h.say("If it is resumed on binwire instead, it has to be handed back again before Debezium runs.")
	return nil
}

func (h *handback) move(ctx context.Context) error {
	theirs, err := h.there.config(ctx)
	if err != nil {
		return err
	}
	if theirs == nil {
		return fmt.Errorf(`%s has no connector %q; create it there with "initial_state": "STOPPED", and run this command again`, h.there.base, h.there.name)
	}
	if done, err := h.review(ctx, theirs); done || err != nil {
		return err
	}
	if err := h.there.reachOffsets(ctx, http.MethodPatch, theirs, "to-properties"); err != nil {
		return err
	}
	// A task that is merely paused would go on from the position in its memory.
	if err := h.there.halt(ctx); err != nil {
		return err
	}
	offset, err := h.release(ctx)
	if err != nil {
		return err
	}
	if err := h.resume(ctx, offset, topicPrefixOf(theirs)); err != nil {
		return fmt.Errorf("%w\nThe connector is stopped on binwire. Put the cause right and run this command again, or return with binwire adopt", err)
	}
	h.say("Started %s. It stays on binwire, stopped; binwire adopt moves it there again.", h.there)
	return nil
}

// review reports whether the connector has been handed back already.
func (h *handback) review(ctx context.Context, theirs map[string]string) (done bool, err error) {
	ours, err := h.here.config(ctx)
	switch {
	case err != nil:
		return false, err
	case ours == nil:
		return false, fmt.Errorf("%s has no connector %q", h.here.base, h.here.name)
	case topicPrefixOf(ours) != topicPrefixOf(theirs):
		return false, fmt.Errorf("%s is another connector, with another topic.prefix", h.there)
	}
	there, err := h.there.state(ctx)
	if err != nil || there.atRest() {
		return false, err
	}
	here, err := h.here.state(ctx)
	if err != nil {
		return false, err
	}
	if !here.stopped() {
		return false, fmt.Errorf("%s and %s are both started; stop the one on the Java cluster, and run this command again", h.there, h.here)
	}
	if _, failed := there.failure(); failed {
		return false, nil
	}
	h.say("%s is started already, and is stopped on %s.", h.there, h.here.base)
	return true, nil
}

func (h *handback) resume(ctx context.Context, ours *sourceOffset, prefix string) error {
	theirs, err := h.there.offset(ctx, prefix)
	if err != nil {
		return err
	}
	if theirs.covers(ours) {
		h.say("Kept Debezium's offset, which has come as far: %s", theirs)
	} else if err := h.there.setOffset(ctx, ours); err != nil {
		return err
	}
	return h.there.start(ctx)
}
