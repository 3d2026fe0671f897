package worker

import "context"

// Current describes a connector on its owner, once that has acted on every stored change. What another worker says,
// or the owner a moment earlier, may still be the state of a task that has been replaced.
func (w *Worker) Current(ctx context.Context, name string) (Connector, error) {
	if err := w.Sync(ctx); err != nil {
		return Connector{}, err
	}
	if err := w.route(ctx, name); err != nil {
		return Connector{}, err
	}
	return w.Connector(name)
}
