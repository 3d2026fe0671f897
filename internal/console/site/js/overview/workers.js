// The cluster's workers.

import { h } from '../core/dom.js';
import { count } from '../core/format.js';
import { badge, card, table } from '../ui/parts.js';

export function workerList({ worker: answering, workers }) {
  const columns = [
    { title: 'Worker', cell: ({ id, leader }) => h('div.row', h('span.name.text', id), leader && badge('neutral', 'Leader'), id === answering && badge('neutral', 'This page')) },
    { title: 'Health', cell: health },
    { title: 'Version', cell: ({ version }) => h('span.muted.small.text', version) },
    { title: 'Connectors', numeric: true, cell: ({ connectors }) => count(connectors) },
  ];
  return card('Workers', null, table('Workers', columns, workers, worker => worker.id));
}

function health({ trouble }) {
  return trouble ? [h('span.badge.dotted.bad', 'Unhealthy'), h('p.hint.text', trouble)] : h('span.badge.dotted.good', 'Healthy');
}
