// The one picture of the cluster that all pages share, and the figures of its last minutes.

import { call } from './api.js';
import { isResting } from './condition.js';
import { poll } from './poll.js';

const SAMPLE_MS = 2000;
// The title of a hidden tab still has to tell of trouble.
export const HIDDEN_SAMPLE_MS = 10_000;
const HISTORY_MS = 10 * 60_000;
// A frozen worker takes the call and never answers.
const PATIENCE_MS = 8000;

const changes = new EventTarget();
let histories = new Map();

export const cluster = {
  /** Is the last answer to GET /overview, which came at heardAt. */
  overview: undefined,
  heardAt: undefined,
  /** Is why the latest call failed, if it did. */
  error: undefined,
  /** Holds {at, rate, lag} samples of all connectors together: the sum of their rates, and the longest lag of those that should run. */
  totals: [],

  /** Follows the cluster until signal ends. From then on, refresh() asks at once. */
  start(signal) {
    const load = current => call('GET', 'overview', { signal: current, patience: PATIENCE_MS });
    this.refresh = poll({ signal, every: SAMPLE_MS, whileHidden: HIDDEN_SAMPLE_MS, load, show: receive });
  },

  /** Calls draw now, and after each answer or failure until signal ends. */
  watch(signal, draw) {
    changes.addEventListener('change', draw, { signal });
    draw();
  },

  connector(name) {
    return this.overview?.connectors.find(connector => connector.name === name);
  },

  historyOf(name) {
    return histories.get(name) ?? [];
  },
};

function receive(overview, error) {
  cluster.error = error;
  if (overview) {
    cluster.overview = overview;
    cluster.heardAt = Date.now();
    record(overview.connectors, cluster.heardAt);
  }
  changes.dispatchEvent(new Event('change'));
}

function record(connectors, at) {
  const extended = (history, rate, lag) => [...history.filter(sample => at - sample.at < HISTORY_MS), { at, rate, lag }];
  histories = new Map(connectors.map(({ name, rows_per_second: rate, lag_seconds: lag }) => [name, extended(cluster.historyOf(name), rate, lag)]));
  const lags = connectors.filter(connector => !isResting(connector)).map(connector => connector.lag_seconds).filter(lag => lag != null);
  const rate = connectors.reduce((sum, connector) => sum + (connector.rows_per_second ?? 0), 0);
  cluster.totals = extended(cluster.totals, rate, lags.length > 0 ? Math.max(...lags) : undefined);
}
