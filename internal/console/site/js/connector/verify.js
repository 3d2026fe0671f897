// The Verify tab: compares topics with their tables, and repairs them.

import { h } from '../core/dom.js';
import { count, duration, moment, plural } from '../core/format.js';
import { button, form, submitButton } from '../ui/buttons.js';
import { openDialog } from '../ui/dialog.js';
import { Pager } from '../ui/pager.js';
import { badge, card, empty, notice, progress, table } from '../ui/parts.js';
import { differenceList } from './differences.js';
import { live } from './live.js';
import { tableInput } from './tableinput.js';

const PAGE = 25;
// A report lists every table that is done, so a long one is asked for less often.
const followMs = ({ tables }) => 500 + tables.length / 2;
const RETRY_MS = 2000;

// Worst first, which is the order of the tables.
const VERDICTS = {
  different: { tone: 'bad', label: 'Different', headline: 'The topics differ from their tables' },
  unknown: { tone: 'warn', label: 'Cannot tell', headline: 'Not everything could be compared' },
  repaired: { tone: 'good', label: 'Repaired', headline: 'The topics have been repaired' },
  equal: { tone: 'good', label: 'Equal', headline: 'The topics equal their tables' },
};

const counted = (title, field) => ({ title, numeric: true, cell: each => h(each[field] > 0 ? 'span' : 'span.muted', count(each[field])) });
const COLUMNS = [
  { title: 'Table', cell: ({ table, reason, notes = [] }) => [h('span.name.text', table), [reason, ...notes].map(why => why && h('p.hint.text', why))] },
  { title: 'Verdict', cell: ({ verdict }) => badge(VERDICTS[verdict].tone, VERDICTS[verdict].label) },
  counted('Rows', 'rows'), counted('Missing', 'missing'), counted('Extra', 'extra'), counted('Different', 'different'), counted('Repaired', 'repaired'),
];

export function verifyTab(connector, signal) {
  const { call } = connector;
  const { control, suggestions } = tableInput(connector, { type: 'search', 'aria-label': 'Table to verify', placeholder: 'All tables' });
  const differences = differenceList(connector, signal);
  const pager = new Pager(PAGE, () => result.redraw());
  const result = live({
    signal,
    every: (report, error) => error ? RETRY_MS : report.state === 'running' && followMs(report),
    label: 'the verification',
    load: current => call('GET', '/verify', { signal: current }).catch(noneIfMissing),
    view(report) {
      differences.showFor(report.state === 'done' && report.verdict !== 'equal' ? report.id : undefined);
      if (!report.id) return empty('shield', 'Check that the topics are complete', 'Compares each topic with its table at the same binlog position, while writes go on. It reads all of both, and changes nothing.');
      return [
        h('div.padded', report.state === 'running' ? underWay(report, cancel) : outcome(report, askRepair)),
        report.tables.length > 0 && table('Verified tables', COLUMNS, pager.slice(worstFirst(report.tables)), each => each.table),
        pager.footer(report.tables.length),
      ];
    },
  });

  async function start(tables, repair) {
    await call('POST', '/verify', { body: { tables, repair } });
    await result.reload();
  }

  async function cancel(id) {
    await call('DELETE', '/verify', { query: { id } });
    await result.reload();
  }

  function askRepair(tables) {
    openDialog({
      title: `Repair ${plural(tables.length, 'topic')}?`,
      content: h('p', 'The tables are compared again, and the connector publishes the difference: missing and changed rows, and a delete for each extra one. Consumers act on these events like on any other.'),
      verb: 'Repair',
      destructive: true,
      action: () => start(tables, true),
    });
  }

  const starter = form('form.row.starter', () => start([control.value.trim()].filter(Boolean), false), control, suggestions, submitButton('Start verification'));
  return h('div.stack', card('Verify', starter, result.element), differences.element);
}

function noneIfMissing(error) {
  if (error.status === 404) return {};
  throw error;
}

function worstFirst(tables) {
  const order = Object.keys(VERDICTS);
  return tables.toSorted((a, b) => order.indexOf(a.verdict) - order.indexOf(b.verdict));
}

function underWay({ id, repair, seconds, progress: { phase, rows, records, rows_estimated: allRows, records_estimated: allRecords } }, cancel) {
  return h('div.stack.tight',
    h('div.row', h('strong', `${repair ? 'Repairing' : 'Verifying'}: ${phase}`), button('Cancel', () => cancel(id), { look: 'small.push' })),
    progress('Verification', rows + records, allRows + allRecords),
    h('p.hint', `${plural(rows, 'row')} and ${plural(records, 'record')} read in ${duration(seconds)}. It goes on if you leave this page.`));
}

function outcome({ verdict, reason, tables, seconds, started_at: startedAt }, askRepair) {
  const { tone, headline } = VERDICTS[verdict];
  const differing = tables.filter(each => each.verdict === 'different').map(each => each.table);
  return h('div', { role: 'status' }, notice(tone, headline,
    reason && h('p.text', reason),
    h('p.hint', `${plural(tables.length, 'table')} in ${duration(seconds)}, started at ${moment(startedAt)}.`),
    differing.length > 0 && h('div.row', button('Repair…', () => askRepair(differing), { look: 'small' }))));
}
