// A connector's state, in the same words and colours everywhere.

import { stateOf } from '../core/condition.js';
import { h } from '../core/dom.js';

export function stateBadge(connector) {
  const { label, tone } = stateOf(connector);
  return h(`span.badge.dotted.${tone}`, label);
}
