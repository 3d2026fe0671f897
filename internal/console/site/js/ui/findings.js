// The doctor's report: each finding with its fix, and the state of every check.

import { call } from '../core/api.js';
import { h } from '../core/dom.js';
import { count } from '../core/format.js';
import { button } from './buttons.js';
import { code } from './code.js';
import { icon } from './icons.js';
import { notice, text } from './parts.js';

const TONES = { passed: 'good', warning: 'warn', fault: 'bad', skipped: 'neutral' };
const VERDICTS = { passed: 'Passed', warning: 'Warning', fault: 'Fault', skipped: 'Not checked' };
const PLACES = {
  sql: 'Run on MySQL',
  'my.cnf': 'Put in the server’s option file',
  shell: 'Run in a shell',
  broker: 'Set in the broker’s properties',
  worker: 'Set in the worker’s properties',
  connector: 'Set in the connector’s config',
};

export function examine(config, signal) {
  return call('POST', 'doctor/findings', { body: config, signal });
}

/** Shows a report. If apply(steps) is given, a fix that only changes the connector's config gets a button. */
export function findings(report, apply) {
  const titleOf = id => report.checks.find(check => check.id === id)?.title;
  const faultsFirst = report.findings.toSorted((a, b) => (b.level === 'fault') - (a.level === 'fault'));
  return h('div.stack',
    faultsFirst.map(each => finding(each, titleOf(each.check), apply)),
    h('ul.checks', { 'aria-label': 'Checks' }, report.checks.map(check)));
}

function check({ title, state, detail }) {
  return h(`li.${TONES[state]}`, icon(TONES[state]),
    h('span', title, h('span.unseen', `: ${VERDICTS[state]}`)),
    h('span.hint.text', detail ?? VERDICTS[state]));
}

function finding({ level, message, subjects, more_subjects: more, fix }, title, apply) {
  const steps = fix?.steps ?? [];
  const applicable = apply && steps.length > 0 && steps.every(step => step.kind === 'connector');
  return notice(TONES[level], `${VERDICTS[level]}: ${title}`,
    h('p.text', message),
    subjects && h('p.mono', text(subjects.join(', ')), more && ` and ${count(more)} more`),
    fix?.advice && h('p.text', fix.advice),
    steps.map(step => [h('p.hint', PLACES[step.kind]), code('the fix', step.text)]),
    applicable && h('div.row', button('Apply this fix', () => apply(steps), { look: 'small' })));
}
