// One change of a row. An update is shown as a difference.

import { h } from '../core/dom.js';
import { plural } from '../core/format.js';
import { badge, time } from '../ui/parts.js';

const OPERATIONS = {
  read: ['neutral', 'Read'],
  create: ['good', 'Insert'],
  update: ['info', 'Update'],
  delete: ['bad', 'Delete'],
  truncate: ['warn', 'Truncate'],
};

const graphemes = new Intl.Segmenter();

export function change({ op, table, time: when, position, columns = [] }) {
  const side = op === 'delete' ? 'before' : 'after';
  const key = columns.filter(column => column.key && !column.masked).map(column => `${column.name} = ${column[side]}`).join(', ');
  return h('li.entry',
    h('div.row', badge(...OPERATIONS[op]), h('span.name.text', table), h('code.muted.text.clamp', key),
      h('span.hint.push', h('code.position', position), time(when))),
    op === 'update' ? difference(columns) : values(columns, side));
}

function values(columns, side) {
  return columns.length > 0 && h('dl.values', columns.map(column => h('div', h('dt.text', column.name), h('dd', value(column, column[side])))));
}

function difference(columns) {
  const { true: changed = [], false: same = [] } = Object.groupBy(columns, column => Boolean(column.changed));
  return [
    changed.length > 0 && h('table.difference',
      h('thead.unseen', h('tr', ['Column', 'Before', 'After'].map(title => h('th', { scope: 'col' }, title)))),
      h('tbody', changed.map(column => h('tr',
        h('th.text', { scope: 'row' }, column.name),
        h('td', h('del', value(column, column.before, column.after))),
        h('td', h('ins', value(column, column.after, column.before))))))),
    same.length > 0 && h('details', h('summary.small', `${plural(same.length, 'column')} unchanged`), values(same, 'after')),
  ];
}

// NULL and the like are set apart from a text that spells them.
function value({ masked, cut }, content, other) {
  if (masked) return h('em.absent', 'masked');
  if (content == null) return h('em.absent', 'NULL');
  if (content === '') return h('em.absent', 'empty');
  return [h('span.text', other ? marked(content, other) : content), cut && h('em.absent', { title: 'Only the start is shown' }, '…')];
}

/** Marks the part of a text that another lacks, where most of the two is the same, or where it is only white space. */
function marked(text, other) {
  const [ours, theirs] = [text, other].map(each => Array.from(graphemes.segment(each), part => part.segment));
  const shortest = Math.min(ours.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < shortest && ours[head] === theirs[head]) head++;
  while (head + tail < shortest && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const part = (from, to) => ours.slice(from, to).join('');
  const middle = part(head, ours.length - tail);
  if (middle.trim() && head + tail < Math.max(8, shortest / 2)) return text;
  return [part(0, head), middle && h('mark', middle), part(ours.length - tail)];
}
