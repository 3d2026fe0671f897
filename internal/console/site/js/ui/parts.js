// The small pieces of every page. A tone is 'good', 'info', 'warn', 'bad' or 'neutral'.

import { h } from '../core/dom.js';
import { moment } from '../core/format.js';
import { HOME } from '../core/routes.js';
import { icon } from './icons.js';

/** Shows what came from a user or a server. */
export function text(value) {
  return h('span.text', value);
}

export function badge(tone, label) {
  return h(`span.badge.${tone}`, label);
}

export function notice(tone, title, ...content) {
  return h(`div.notice.${tone}`, icon(tone), h('div', h('strong.text', title), content));
}

/** Says that something has failed, and is read out at once. */
export function failure(title, error, ...more) {
  return h('div', { role: 'alert' }, notice('bad', title, h('p.text', error.message), more));
}

export function empty(symbol, title, explanation, ...actions) {
  return h('div.empty', icon(symbol), h('h3.text', title), h('p.text', explanation), actions.length > 0 && h('div.row', actions));
}

export function loading(label) {
  return h('div.loading', { role: 'status' }, h('span.unseen', label), h('i'), h('i'), h('i'));
}

export function card(title, tools, ...content) {
  return h('section.card', h('header', h('h2', title), tools), content);
}

/** Lists [term, description] pairs. One that is false is skipped. */
export function facts(...pairs) {
  return h('dl.facts', pairs.filter(Boolean).map(([term, description]) => [h('dt', term), h('dd.text', description)]));
}

/** Is a row of large figures, each {label, value, note, tone}. */
export function stats(...figures) {
  return h('dl.card.stats', figures.map(({ label, value, note, tone }) =>
    h('div', h('dt', label), h(tone ? `dd.figure.toned.${tone}` : 'dd.figure', value), h('dd.hint', note))));
}

export function time(when) {
  const exact = new Date(when).toISOString();
  return h('time', { datetime: exact, title: exact }, moment(when));
}

/** Is a bar for work whose total is an estimate, so it is never quite full. */
export function progress(label, done, total) {
  return h('progress', { 'aria-label': label, max: 100, value: total > 0 ? Math.min(99, Math.floor(100 * done / total)) : 0 });
}

export function backLink() {
  return h('a.back', { href: HOME }, icon('left'), 'Connectors');
}

/**
 * Is a table of items. A column is {title, cell(item), numeric}; the first one names its row.
 * In a narrow window each row folds into a block.
 */
export function table(label, columns, items, keyOf) {
  const heads = columns.map(({ title, numeric }) => h(numeric ? 'th.number' : 'th', { scope: 'col' }, title));
  const cells = item => columns.map(({ title, cell, numeric }, index) => {
    if (index === 0) return h('th', { scope: 'row' }, cell(item));
    return numeric ? h('td.number', { 'data-label': title }, cell(item)) : h('td', cell(item));
  });
  return h('table.folding', { 'aria-label': label },
    h('thead', h('tr', heads)),
    h('tbody', items.map(item => h('tr', { 'data-key': keyOf(item) }, cells(item)))));
}
