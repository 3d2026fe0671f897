// The Live tail tab: a sample of the changes as they pass, newest first.

import { cluster } from '../core/cluster.js';
import { stateOf } from '../core/condition.js';
import { h, render } from '../core/dom.js';
import { plural } from '../core/format.js';
import { poll } from '../core/poll.js';
import { button } from '../ui/buttons.js';
import { card, empty, loading } from '../ui/parts.js';
import { change } from './change.js';
import { staleNotice } from './live.js';
import { tableInput } from './tableinput.js';

const KEPT = 100;
const EVERY_MS = 700;

export function tailTab(connector, signal, query) {
  const list = h('ol.entries', { 'aria-label': 'Changes' });
  const above = h('div');
  const status = h('p.hint');
  const buttons = h('div.row');
  let table = query.get('table') ?? '';
  let cursor, failed, uncaptured;
  let waiting = [];
  let passedOver = 0;
  let held = false;

  const reload = poll({
    signal,
    every: EVERY_MS,
    load: current => connector.call('GET', '/tail', { query: { cursor, table }, signal: current }),
    show(batch, error) {
      failed = error;
      if (batch) {
        cursor = batch.cursor;
        waiting.push(...batch.changes);
        passedOver += batch.passed_over + waiting.splice(0, Math.max(0, waiting.length - KEPT)).length;
      }
      draw();
    },
  });

  const lookUpTable = poll({
    signal,
    load: async current => table && connector.call('GET', '/tables', { query: { filter: table }, signal: current }),
    show(page) {
      uncaptured = Boolean(page) && page.matched === page.tables.length && !page.tables.some(each => each.table === table);
      draw();
    },
  });

  // New changes would push away what is being read.
  function isInUse() {
    const selection = getSelection();
    return list.getBoundingClientRect().top < 0 || list.querySelector(':focus-visible, [open]') !== null
      || !selection.isCollapsed && list.contains(selection.anchorNode);
  }

  function showWaiting() {
    list.prepend(...waiting.splice(0).reverse().map(change));
    while (list.children.length > KEPT) list.lastChild.remove();
  }

  function clear() {
    list.replaceChildren();
    [waiting, passedOver] = [[], 0];
    draw();
  }

  function draw() {
    if (!held && !isInUse()) showWaiting();
    render(above, staleNotice('the tail', failed), list.children.length === 0 && !failed?.status && (cursor ? nothingYet(connector, table, uncaptured) : loading('Opening the tail')));
    render(status, passedOver > 0 && `A sample: ${plural(passedOver, 'change')} passed unseen`);
    render(buttons,
      waiting.length > 0 && button(`Show ${plural(waiting.length, 'new change')}`, () => { showWaiting(); draw(); }, { look: 'link' }),
      button(held ? 'Follow' : 'Freeze', () => { held = !held; draw(); }, { symbol: held ? 'play' : 'pause' }),
      button('Clear', clear));
  }

  const { control, suggestions } = tableInput(connector, { type: 'search', 'aria-label': 'Table to watch', placeholder: 'All tables', value: table });
  control.onchange = () => {
    [table, cursor, uncaptured] = [control.value.trim(), undefined, false];
    clear();
    reload();
    lookUpTable();
  };
  draw();
  return card('Live tail', [status, buttons, h('div.watched', control, suggestions)], above, list);
}

function nothingYet({ name }, table, uncaptured) {
  const summary = cluster.connector(name);
  if (summary && summary.state !== 'RUNNING') return empty('pause', 'Nothing is flowing', `The connector’s state is “${stateOf(summary).label}”. Changes appear here once it runs.`);
  if (uncaptured) return empty('search', `No captured table is named “${table}”`, 'Write it as database.table, or pick one from the list.');
  return empty('pulse', 'Waiting for changes', `Change a row of ${table || 'a captured table'}, and it appears here. The tail has no past, and never slows the stream.`);
}
