// Asks for a snapshot, and shows one that is under way.

import { cluster } from '../core/cluster.js';
import { h } from '../core/dom.js';
import { count, duration, plural } from '../core/format.js';
import { literal } from '../core/patterns.js';
import { connectorPage } from '../core/routes.js';
import { button } from '../ui/buttons.js';
import { openDialog } from '../ui/dialog.js';
import { field } from '../ui/fields.js';
import { card, progress } from '../ui/parts.js';
import { toast } from '../ui/toast.js';
import { tableInput } from './tableinput.js';

async function signal({ call }, type, data) {
  await call('POST', '/signals', { body: { type, data } });
  await cluster.refresh();
}

// A signal takes a plain name as it is, and a refusal then quotes what was typed.
function expressionFor(table) {
  return /^\w+\.\w+$/.test(table) ? table : literal(table, true);
}

export function askSnapshot(connector, table = '') {
  const { control, suggestions } = tableInput(connector, { value: table });
  openDialog({
    title: 'Take a snapshot?',
    content: [
      h('p', 'Every row is read and published again, while the stream goes on. Consumers see the rows as upserts.'),
      field('Table', control, 'Leave it empty to read all captured tables.'), suggestions,
    ],
    verb: 'Start snapshot',
    async action() {
      const chosen = control.value.trim();
      await signal(connector, 'execute-snapshot', { 'data-collections': [chosen ? expressionFor(chosen) : '.*'] });
      toast(`Reading ${chosen || 'all tables'} again.`);
    },
  });
}

/** Shows the overview's account of a connector's snapshot, unless none is under way. */
export function snapshotCard(connector, { state, snapshot }) {
  if (!snapshot?.running) return null;
  const { paused, tables, tables_done: tablesDone, rows_done: done, rows_estimated: estimated, seconds_left: left } = snapshot;
  const toggle = button(paused ? 'Resume snapshot' : 'Pause snapshot', () => signal(connector, paused ? 'resume-snapshot' : 'pause-snapshot'), { look: 'small' });
  const moving = state === 'RUNNING' && !paused;
  return card(moving ? 'Snapshot under way' : 'Snapshot on hold',
    [h('a.small', { href: connectorPage(connector.name, 'tables') }, 'See each table'), state === 'RUNNING' && toggle],
    h('div.padded.stack.tight', progress('Snapshot', done, estimated), h('div.row',
      `${count(done)} of about ${plural(Math.max(done, estimated), 'row')}, ${count(tablesDone)} of ${plural(tables, 'table')} done`,
      moving && left != null && h('span.muted.push', `about ${duration(left)} left`))));
}
