// The Tables tab: each table's counts and snapshot. The server searches, sorts and pages them.

import { h } from '../core/dom.js';
import { count, duration, UNKNOWN } from '../core/format.js';
import { connectorPage } from '../core/routes.js';
import { button } from '../ui/buttons.js';
import { searchBox, select } from '../ui/fields.js';
import { Pager } from '../ui/pager.js';
import { badge, card, empty, progress, table, time } from '../ui/parts.js';
import { live } from './live.js';
import { askSnapshot } from './snapshot.js';

const PAGE = 50;
const ORDERS = [['trouble', 'Trouble first'], ['rows', 'Busiest first'], ['name', 'By name']];

const SNAPSHOT_STATES = {
  waiting: ['neutral', 'Waiting'],
  done: ['good', 'Done'],
  dropped: ['neutral', 'Dropped'],
  stopped: ['warn', 'Stopped'],
  skipped: ['warn', 'Skipped'],
};

export function tablesTab(connector, signal) {
  const query = { filter: '', sort: 'trouble' };
  const pager = new Pager(PAGE, () => list.reload());
  const list = live({
    signal,
    label: 'the tables',
    load: current => connector.call('GET', '/tables', { query: { ...query, offset: pager.offset, limit: PAGE }, signal: current }),
    view({ total, matched, tables }) {
      if (total === 0) return empty('table', 'No table is captured', 'Either it has not started yet, or its filters match no table. The doctor can tell.');
      if (matched === 0) return empty('search', 'No table matches', `None of the ${count(total)} tables has “${query.filter}” in its name.`);
      return [table('Tables', columns(connector), tables, each => each.table), pager.footer(matched)];
    },
  });
  const ask = change => {
    Object.assign(query, change);
    pager.turnTo(0);
  };
  const order = select(ORDERS, { 'aria-label': 'Order', onchange: ({ target }) => ask({ sort: target.value }) });
  return card('Tables', [searchBox('Search tables', filter => ask({ filter })), h('div', order)], list.element);
}

function columns(connector) {
  const counted = (title, operation) => ({ title, numeric: true, cell: ({ rows }) => h(rows[operation] > 0 ? 'span' : 'span.muted', count(rows[operation])) });
  return [
    { title: 'Table', cell: name },
    { title: 'Snapshot', cell: ({ snapshot }) => snapshot && snapshotCell(snapshot) },
    counted('Read', 'read'), counted('Inserts', 'create'), counted('Updates', 'update'), counted('Deletes', 'delete'),
    { title: 'Last change', numeric: true, cell: ({ last_change: when }) => h('span.muted', when ? time(when) : UNKNOWN) },
    { title: h('span.unseen', 'Actions'), cell: each => tableActions(connector, each.table) },
  ];
}

function name({ table, diverged, snapshot }) {
  return [
    h('div.row', h('span.name.text', table), diverged && badge('warn', 'Diverged')),
    [diverged, snapshot?.trouble].map(why => why && h('p.hint.text', why)),
  ];
}

function snapshotCell({ state, rows_done: done, rows_estimated: estimated, seconds_left: left }) {
  if (state !== 'reading') return h('span', { 'data-label': 'Snapshot' }, badge(...SNAPSHOT_STATES[state]));
  return h('div.reading', progress('Snapshot', done, estimated),
    h('span.hint', `${count(done)} of ~${count(Math.max(done, estimated))}`, left != null && `, ${duration(left)} left`));
}

function tableActions(connector, table) {
  const labelled = words => ({ title: words, 'aria-label': `${words}: ${table}` });
  return h('div.table-actions',
    h('a.button.link.small', { href: connectorPage(connector.name, 'tail', { table }), ...labelled('Tail') }, 'Tail'),
    button('Snapshot', () => askSnapshot(connector, table), { look: 'link.small', ...labelled('Snapshot') }));
}
