// The list of connectors, with those in trouble first.

import { cluster } from '../core/cluster.js';
import { isBehind, stateOf, troubleOf } from '../core/condition.js';
import { h, render } from '../core/dom.js';
import { duration, plural, rate } from '../core/format.js';
import { connectorPage } from '../core/routes.js';
import { sparkline } from '../ui/chart.js';
import { searchBox } from '../ui/fields.js';
import { Pager } from '../ui/pager.js';
import { card, empty, progress, table } from '../ui/parts.js';
import { stateBadge } from '../ui/state.js';

const PAGE = 50;
const URGENCY = { bad: 2, warn: 1 };
const alphabet = new Intl.Collator('en', { numeric: true });

const COLUMNS = [
  { title: 'Name', cell: ({ name }) => h('a.name.text.clamp', { href: connectorPage(name) }, name) },
  { title: 'State', cell: state },
  { title: 'Worker', cell: ({ worker }) => h('span.muted.small.text', worker) },
  { title: 'Lag', numeric: true, cell: each => h(isBehind(each) ? 'strong.toned.warn' : 'span', duration(each.lag_seconds)) },
  { title: 'Rows/s', numeric: true, cell: each => rate(each.rows_per_second) },
  { title: 'Last minute', cell: ({ name }) => sparkline(cluster.historyOf(name)) },
];

/** Returns the list's {element, update(connectors)}. */
export function connectorList() {
  const body = h('div.connectors');
  const pager = new Pager(PAGE, draw);
  let connectors = [];
  let search = '';

  function draw() {
    const matches = each => [each.name, each.worker, stateOf(each).label].some(words => words.toLowerCase().includes(search.toLowerCase()));
    const found = connectors.filter(matches);
    if (found.length === 0) return render(body, empty('search', 'No connector matches', `None has “${search}” in its name, state or worker.`));
    render(body, table('Connectors', COLUMNS, pager.slice(found), each => each.name), pager.footer(found.length));
  }

  return {
    element: card('All connectors', searchBox('Search connectors', typed => { search = typed; pager.turnTo(0); }), body),
    update(latest) {
      const urgency = each => URGENCY[troubleOf(each)?.tone] ?? 0;
      connectors = latest.toSorted((a, b) => urgency(b) - urgency(a) || alphabet.compare(a.name, b.name));
      draw();
    },
  };
}

function state(connector) {
  const { snapshot, warnings } = connector;
  return h('div.row', stateBadge(connector),
    connector.state === 'RUNNING' && snapshot?.running && progress('Snapshot', snapshot.rows_done, snapshot.rows_estimated),
    warnings > 0 && h('span.small.toned.warn', plural(warnings, 'warning')));
}
