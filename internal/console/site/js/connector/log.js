// The Log tab: the connector's last lines, newest first.

import { h } from '../core/dom.js';
import { select } from '../ui/fields.js';
import { badge, card, empty, time } from '../ui/parts.js';
import { live } from './live.js';

const LEVELS = { ERROR: ['bad', 'Error'], WARN: ['warn', 'Warning'], INFO: ['neutral', 'Info'] };

export function logTab({ call }, signal) {
  const levels = select([['', 'All lines'], ['trouble', 'Warnings and errors']], { 'aria-label': 'Lines to show', onchange: () => list.redraw() });
  const list = live({
    signal,
    label: 'the log',
    load: current => call('GET', '/log', { signal: current }),
    view({ lines }) {
      const shown = lines.filter(({ level }) => !levels.value || level === 'WARN' || level === 'ERROR');
      if (shown.length === 0) return empty('lines', 'Nothing to report', 'The log is quiet while all is well. It holds the last lines from the connector’s present worker.');
      return h('ol.log', { 'aria-label': 'Log' }, shown.reverse().map(line));
    },
  });
  return card('Recent log', h('div', levels), list.element);
}

function line({ time: when, level, message, attributes }) {
  return h('li', { 'data-key': `${when} ${message}` },
    h('span.hint', time(when)),
    h('span', badge(...LEVELS[level] ?? ['neutral', 'Debug'])),
    h('div', h('p.text', message), h('p.attributes', attributes.map(({ key, value }) => h('code.text', h('span.muted', `${key} `), value)))));
}
