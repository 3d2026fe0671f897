// The keys that a verification found to differ.

import { h, render } from '../core/dom.js';
import { count } from '../core/format.js';
import { poll } from '../core/poll.js';
import { Pager } from '../ui/pager.js';
import { badge, card, table, text } from '../ui/parts.js';
import { staleNotice } from './live.js';

const PAGE = 25;

const KINDS = { missing: 'Missing in the topic', extra: 'Only in the topic', different: 'Different' };
const COLUMNS = [
  { title: 'Table', cell: each => h('span.name.text', each.table) },
  { title: 'Key', cell: each => [h('code.text', each.key), each.count && h('span.muted', ` × ${count(each.count)}`)] },
  { title: 'Difference', cell: each => badge('neutral', KINDS[each.kind]) },
  { title: 'Columns', cell: each => each.columns && text(each.columns.join(', ')) },
];

/** Returns {element, showFor(id)}, which lists the differences of a verification, or nothing without an id. */
export function differenceList({ call }, signal) {
  const element = h('div.stack');
  const pager = new Pager(PAGE, draw);
  let id, found, failed;

  const reload = poll({
    signal,
    load: async current => id && call('GET', '/verify/differences', { query: { id }, signal: current }),
    show(page, error) {
      [found, failed] = [page, error];
      pager.turnTo(0);
    },
  });

  function draw() {
    if (!found?.differences.length) return render(element, staleNotice('the differences', failed));
    render(element, card('Differences found',
      found.next && h('span.hint', 'These are the first. ', h('code', 'binwire verify'), ' lists them all.'),
      table('Differences', COLUMNS, pager.slice(found.differences), () => null),
      pager.footer(found.differences.length)));
  }

  return {
    element,
    showFor(latest) {
      if (latest === id) return;
      id = latest;
      reload();
    },
  };
}
