// What a connector's entry in the overview means to the person on call.

import { duration } from './format.js';

const BEHIND_SECONDS = 60;
const PURGE_SOON_SECONDS = 6 * 3600;

const STATES = {
  RUNNING: { label: 'Running', tone: 'good' },
  RESTARTING: { label: 'Retrying', tone: 'warn' },
  FAILED: { label: 'Failed', tone: 'bad' },
  PAUSED: { label: 'Paused', tone: 'neutral' },
  STOPPED: { label: 'Stopped', tone: 'neutral' },
  UNASSIGNED: { label: 'Starting', tone: 'info' },
};

export function isBehind(connector) {
  return connector.lag_seconds >= BEHIND_SECONDS;
}

export function isResting(connector) {
  return connector.state === 'PAUSED' || connector.state === 'STOPPED';
}

/** Tells whether the binlog may soon go. One that keeps up moves its position on, however short the retention is. */
export function isNearPurge(connector) {
  return connector.purge_seconds < PURGE_SOON_SECONDS && (connector.state !== 'RUNNING' || isBehind(connector));
}

/** Returns the {label, tone} of a connector's state. */
export function stateOf(connector) {
  if (connector.silent) return { label: 'No answer', tone: 'warn' };
  if (connector.state !== 'RUNNING') return STATES[connector.state];
  if (isBehind(connector)) return { label: 'Behind', tone: 'warn' };
  return connector.snapshot?.running && !connector.snapshot.paused ? { label: 'Snapshotting', tone: 'info' } : STATES.RUNNING;
}

/** Returns the worst {tone, headline, cause} that needs a person, or null. The headline follows the connector's name. */
export function troubleOf(connector) {
  const { state, trace, worker, lag_seconds: lag, purge_seconds: left } = connector;
  if (state === 'FAILED') return { tone: 'bad', headline: 'has failed', cause: trace ?? '' };
  if (connector.silent) {
    return { tone: 'warn', headline: 'cannot be reached', cause: `Its worker, ${worker}, does not answer; if that one has died, another takes over when its session ends.` };
  }
  if (state === 'RESTARTING') return { tone: 'warn', headline: 'is retrying', cause: trace ?? '' };
  if (isNearPurge(connector)) {
    const when = left > 0 ? `in ${duration(left)}` : 'at any moment';
    return { tone: 'bad', headline: 'is about to lose its position', cause: `MySQL may purge the binlog that it needs ${when}; let it catch up, or have the server keep its binlog for longer.` };
  }
  if (state === 'RUNNING' && isBehind(connector)) {
    return { tone: 'warn', headline: `is ${duration(lag)} behind`, cause: 'Changes reach Kafka late; if the lag keeps growing, look at the load on Kafka, MySQL and the worker.' };
  }
  return null;
}
