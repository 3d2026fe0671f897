// The DDL history tab.

import { h } from '../core/dom.js';
import { code } from '../ui/code.js';
import { searchBox } from '../ui/fields.js';
import { Pager } from '../ui/pager.js';
import { badge, card, empty, time } from '../ui/parts.js';
import { live } from './live.js';

const PAGE = 25;

export function ddlTab({ call }, signal) {
  let filter = '';
  const pager = new Pager(PAGE, () => list.reload());
  const list = live({
    signal,
    label: 'the history',
    load: current => call('GET', '/ddl', { query: { filter, offset: pager.offset, limit: PAGE }, signal: current }),
    view({ total, matched, changes }) {
      if (total === 0) return empty('code', 'No DDL so far', 'Statements that create, alter or drop a captured table appear here.');
      if (matched === 0) return empty('search', 'No table matches', `No DDL is for a table with “${filter}” in its name.`);
      return [h('ol.entries', { 'aria-label': 'Statements' }, changes.map(entry)), pager.footer(matched)];
    },
  });
  return card('DDL history', searchBox('Search tables', typed => { filter = typed; pager.turnTo(0); }), list.element);
}

function entry({ table, position, time: when, dropped, ddl, columns }) {
  return h('li.entry', { 'data-key': `${position} ${table}` },
    h('div.row', h('span.name.text', table), dropped && badge('bad', 'Dropped'), h('span.hint.push', h('code.position', position), when && time(when))),
    ddl ? code('the statement', ddl) : columns && [h('p.hint', 'The statement was not kept. It left these columns:'), code('the columns', columns.join(',\n'))]);
}
