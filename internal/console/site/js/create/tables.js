// Step 2: ticking tables, one page of the server's at a time.

import { call } from '../core/api.js';
import { h, render } from '../core/dom.js';
import { compact, count, plural } from '../core/format.js';
import { poll } from '../core/poll.js';
import { button, submitButton } from '../ui/buttons.js';
import { searchBox, select } from '../ui/fields.js';
import { Pager } from '../ui/pager.js';
import { badge, empty, failure, loading, text } from '../ui/parts.js';
import { stepForm } from './step.js';

const PAGE = 50;
const LARGEST_PAGE = 1000;

export function tablesStep({ draft, signal, next, back }) {
  const { selection } = draft;
  const list = h('div.card.picker');
  const chooser = h('div.chooser');
  const tools = h('div.row.push');
  const summary = h('p.hint', { role: 'status' });
  const query = { search: '', database: '' };
  let page, error, databases;
  let insisted = false;
  let ticking;

  async function fetchPage(asked, offset, limit, signal) {
    return { asked, ...await call('POST', 'doctor/tables', { body: draft.probe, query: { ...asked, offset, limit }, signal }) };
  }

  const pager = new Pager(PAGE, () => reload());
  const reload = poll({
    signal,
    load: current => fetchPage({ ...query }, pager.offset, PAGE, current),
    show: (...outcome) => {
      [page, error] = outcome;
      if (page) databases = new Map(page.databases.map(each => [each.database, each]));
      draw();
      list.querySelector('ul')?.scrollTo(0, 0);
    },
  });

  function ask(change) {
    Object.assign(query, change);
    pager.turnTo(0);
  }

  function change(edit) {
    edit();
    insisted = false;
    draw();
  }

  // The worker reads the definition of each table that it lists, so databases that match as a whole are not listed.
  async function tickMatching() {
    const { matching, asked } = page;
    const whole = page.databases.filter(({ database }) =>
      ['', database].includes(asked.database) && `${database}.`.toLowerCase().includes(asked.search.toLowerCase()));
    const tables = [];
    if (whole.reduce((sum, each) => sum + each.tables, 0) < matching) {
      for (let offset = 0; offset < matching; offset += LARGEST_PAGE) tables.push(...(await fetchPage(asked, offset, LARGEST_PAGE, signal)).tables);
    }
    change(() => {
      for (const database of whole) selection.tickDatabase(database, true);
      for (const table of tables) selection.tick(databases.get(table.database), table, true);
    });
  }

  function databaseRow(database) {
    const onchange = ({ target }) => change(() => selection.tickDatabase(database, target.checked));
    return h('li.database', { 'data-key': JSON.stringify([database.database]) }, h('label.check',
      h('input', { type: 'checkbox', ...selection.stateOf(database), onchange }),
      h('strong.text', database.database), h('span.hint.push.number', plural(database.tables, 'table'))));
  }

  function tableRow(database, table) {
    const onchange = ({ target }) => change(() => selection.tick(database, table, target.checked));
    return h('li', { 'data-key': JSON.stringify([table.database, table.table]) }, h('label.check',
      h('input', { type: 'checkbox', checked: selection.has(database, table), onchange }),
      text(table.table), table.key.length === 0 && badge('warn', 'No key'),
      h('span.hint.push.number', table.rows > 0 && `about ${compact(table.rows)} ${table.rows === 1 ? 'row' : 'rows'}`)));
  }

  function content() {
    if (error) return h('div.padded', failure('The tables could not be listed', error, h('div.row', button('Try again', reload, { look: 'small' }))));
    if (!page) return loading('Listing the tables');
    if (page.total === 0) return empty('table', 'This account sees no table', 'Create a table, or grant the account SELECT on one.', button('Look again', reload));
    if (page.matching === 0) return empty('search', 'No table matches', `None has “${query.search}” in its name.`);
    const groups = Map.groupBy(page.tables, table => databases.get(table.database));
    return [
      h('ul', { 'aria-label': 'Tables' }, [...groups].map(([database, tables]) => [databaseRow(database), tables.map(table => tableRow(database, table))])),
      pager.footer(page.matching),
    ];
  }

  function draw() {
    render(list, content());
    render(chooser, databases?.size > 1 && select([['', 'All databases'], ...[...databases.keys()].map(name => [name, name])],
      { 'aria-label': 'Database', onchange: ({ target }) => ask({ database: target.value }) }));
    render(tools,
      page?.matching > 0 && button(`Tick all ${count(page.matching)}`, () => (ticking = tickMatching()), { look: 'link' }),
      button('Clear', () => change(() => selection.clear()), { look: 'link' }));
    render(summary, insisted ? h('strong.toned.bad', 'Tick at least one table.') : describe(selection.counts));
  }

  async function submit() {
    await Promise.allSettled([ticking]);
    insisted = !selection.filters;
    if (insisted) draw();
    else next();
  }

  const element = stepForm(
    { title: 'Choose tables', lead: 'Each table gets a topic. Tick a database to get its future tables too.', submit, back, buttons: submitButton('Continue') },
    h('div.stack.tight', h('div.row', searchBox('Search tables', search => ask({ search })), chooser, tools), list, summary));
  draw();
  return { element };
}

function describe({ tables, databases }) {
  return `${plural(tables, 'table')} ticked${databases > 0 ? `, and the future tables of ${plural(databases, 'database')}` : ''}.`;
}
