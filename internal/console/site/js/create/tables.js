// Step 2: ticking tables, one page of the server's at a time.

import { call } from '../core/api.js';
import { h, render } from '../core/dom.js';
import { compact, count, plural } from '../core/format.js';
import { poll } from '../core/poll.js';
import { button, submitButton } from '../ui/buttons.js';
import { searchBox } from '../ui/fields.js';
import { Pager } from '../ui/pager.js';
import { badge, empty, failure, loading, text } from '../ui/parts.js';
import { stepForm } from './step.js';

const PAGE = 50;
const LARGEST_PAGE = 1000;

export function tablesStep({ draft, signal, next, back }) {
  const { selection } = draft;
  const list = h('div.card.picker');
  const tools = h('div.row.push');
  const summary = h('p.hint', { role: 'status' });
  let search = '';
  let page, error;
  let insisted = false;

  const fetchPage = (offset, limit, signal) => call('POST', 'doctor/tables', { body: draft.probe, query: { search, offset, limit }, signal });
  const pager = new Pager(PAGE, () => reload());
  const reload = poll({
    signal,
    load: current => fetchPage(pager.offset, PAGE, current),
    show: (...outcome) => {
      [page, error] = outcome;
      draw();
      list.querySelector('ul')?.scrollTo(0, 0);
    },
  });

  function change(edit) {
    edit();
    insisted = false;
    draw();
  }

  async function tickMatching() {
    const offsets = Array.from({ length: Math.ceil(page.matching / LARGEST_PAGE) }, (_, index) => index * LARGEST_PAGE);
    const pages = await Promise.all(offsets.map(offset => fetchPage(offset, LARGEST_PAGE, signal)));
    change(() => pages.flatMap(each => each.tables).forEach(table => selection.tick(table, true)));
  }

  function databaseRow(database) {
    const onchange = ({ target }) => change(() => selection.tickDatabase(database, target.checked));
    return h('li.database', { 'data-key': JSON.stringify([database]) }, h('label.check',
      h('input', { type: 'checkbox', ...selection.stateOf(database), onchange }),
      h('strong.text', database), h('span.hint.push', 'whole database')));
  }

  function tableRow(table) {
    const onchange = ({ target }) => change(() => selection.tick(table, target.checked));
    return h('li', { 'data-key': JSON.stringify([table.database, table.table]) }, h('label.check',
      h('input', { type: 'checkbox', checked: selection.has(table), onchange }),
      text(table.table), table.key.length === 0 && badge('warn', 'No key'),
      h('span.hint.push.number', table.rows > 0 && `about ${compact(table.rows)} ${table.rows === 1 ? 'row' : 'rows'}`)));
  }

  function content() {
    if (error) return h('div.padded', failure('The tables could not be listed', error, h('div.row', button('Try again', reload, { look: 'small' }))));
    if (!page) return loading('Listing the tables');
    if (page.total === 0) return empty('table', 'This account sees no table', 'Create a table, or grant the account SELECT on one.', button('Look again', reload));
    if (page.matching === 0) return empty('search', 'No table matches', `None of the ${count(page.total)} tables has “${search}” in its name.`);
    const groups = Map.groupBy(page.tables, table => table.database);
    return [
      h('ul', { 'aria-label': 'Tables' }, [...groups].map(([database, tables]) => [databaseRow(database), tables.map(tableRow)])),
      pager.footer(page.matching),
    ];
  }

  function draw() {
    render(list, content());
    render(tools,
      page?.matching > 0 && button(`Tick all ${count(page.matching)}`, tickMatching, { look: 'quiet' }),
      button('Clear', () => change(() => selection.clear()), { look: 'quiet' }));
    render(summary, insisted ? h('strong.toned.bad', 'Tick at least one table.') : describe(selection.counts));
  }

  async function submit() {
    insisted = !selection.filters;
    if (insisted) return draw();
    const { captured } = await call('POST', 'doctor/tables', { body: { ...draft.probe, ...selection.namesakes }, query: { limit: 1 }, signal });
    selection.exactCase = captured > 0;
    next();
  }

  const element = stepForm(
    { title: 'Choose tables', lead: 'Each table gets a topic. A whole database also brings in the tables that are created later.', submit, back, buttons: [summary, submitButton('Continue')] },
    h('div.row', searchBox('Search tables', typed => { search = typed; pager.turnTo(0); }), tools),
    list);
  draw();
  return { element };
}

function describe({ databases, exceptions, tables }) {
  const whole = plural(databases, 'database') + (exceptions > 0 ? ` without ${plural(exceptions, 'table')}` : '');
  return `${[databases > 0 && whole, tables > 0 && plural(tables, 'table')].filter(Boolean).join(' and ') || 'Nothing'} ticked`;
}
