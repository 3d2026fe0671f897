// The Summary tab: figures, charts, warnings, and the place in the binlog.

import { cluster } from '../core/cluster.js';
import { isNearPurge } from '../core/condition.js';
import { h, render } from '../core/dom.js';
import { bytes, count, duration, plural, UNKNOWN } from '../core/format.js';
import { poll } from '../core/poll.js';
import { connectorPage } from '../core/routes.js';
import { rateAndLag } from '../ui/chart.js';
import { card, facts, notice, stats, time } from '../ui/parts.js';
import { live } from './live.js';
import { snapshotCard } from './snapshot.js';

const NOTES_SHOWN = 8;
const SLOWLY_MS = 5000;

export function summaryTab(connector, signal) {
  const { name, call } = connector;
  const get = path => current => call('GET', path, { signal: current });
  const figures = h('div.stack');
  const notes = h('div.stack.tight');
  const charts = rateAndLag('Rows per second', 'Lag');
  const position = live({ signal, label: 'the position', load: get('/position'), view: positionFacts });
  const source = live({ signal, every: SLOWLY_MS, label: 'the config', load: get('/config'), view: sourceFacts });

  poll({ signal, every: SLOWLY_MS, load: get('/status'), show: status => status && render(notes, statusNotes(name, status)) });
  cluster.watch(signal, () => {
    const summary = cluster.connector(name);
    if (summary) render(figures, snapshotCard(connector, summary), headlineFigures(summary));
    charts.update(cluster.historyOf(name));
  });
  return h('div.stack', notes, figures, charts.element,
    h('div.pair', card('Position', null, position.element), card('Source', h('a.small', { href: connectorPage(name, 'config') }, 'Edit'), source.element)));
}

function headlineFigures(summary) {
  const { state, rows, reconnects, lag_bytes: behind, checkpoint_age_seconds: age, purge_seconds: left } = summary;
  const behindNote = state === 'RESTARTING' ? 'as far as is known' : behind === 0 ? 'it has caught up' : 'up to the server’s end';
  const leftNote = left != null ? 'until MySQL may purge it' : behind != null ? 'no purge is foreseen' : 'it is not known';
  return stats(
    { label: 'Rows published', value: count(rows), note: reconnects > 0 ? `on this worker, over ${plural(reconnects, 'reconnect')}` : 'on this worker' },
    { label: 'Binlog to read', value: bytes(behind), note: behindNote },
    { label: 'Checkpoint age', value: duration(age), note: 'grows while MySQL is idle' },
    { label: 'Position is safe for', value: duration(left), note: leftNote, tone: isNearPurge(summary) && 'bad' });
}

function positionFacts({ checkpoint, server }) {
  const place = ({ file, pos }) => h('code', `${file}:${pos}`);
  return h('div.padded', facts(
    ['Checkpoint', checkpoint ? place(checkpoint) : 'None yet'],
    checkpoint?.gtids && ['GTIDs', h('code', checkpoint.gtids)],
    checkpoint?.time && ['Last transaction', time(checkpoint.time)],
    ['Server’s end', server ? place(server) : UNKNOWN],
    server && ['Oldest binlog', h('code', server.oldest_file)],
    server?.retention_seconds > 0 && ['Retention', duration(server.retention_seconds)]));
}

function sourceFacts(config) {
  const given = (term, key) => config[key] && [term, h('code.clamp', config[key])];
  return h('div.padded', facts(
    ['Server', h('code', `${config['database.hostname']}:${config['database.port'] || 3306}`)],
    given('Account', 'database.user'),
    given('Topic prefix', 'topic.prefix'),
    given('Databases', 'database.include.list'),
    given('Tables', 'table.include.list'),
    given('Transforms', 'transforms')));
}

function statusNotes(name, status) {
  const { warnings = [], diverged_tables: diverged = {}, cascading_keys: cascades = {}, unused_properties: unused = [] } = status;
  const byTable = entries => Object.entries(entries).map(([table, why]) => `${table}: ${[why].flat().join(', ')}`);
  const repair = h('div.row', h('a.button.small', { href: connectorPage(name, 'verify') }, 'Verify and repair'));
  return [
    note('warn', 'These topics may no longer equal their tables', byTable(diverged), repair),
    note('warn', 'Warnings', [...warnings, ...status.snapshot?.trouble ? [status.snapshot.trouble] : []]),
    note('neutral', 'Foreign keys can change these tables without row events', byTable(cascades)),
    note('neutral', 'These properties have no effect', unused.length > 0 ? [unused.join(', ')] : []),
  ];
}

function note(tone, title, lines, action) {
  const more = lines.length - NOTES_SHOWN;
  return lines.length > 0 && notice(tone, title,
    h('ul', lines.slice(0, NOTES_SHOWN).map(line => h('li.text', line)), more > 0 && h('li.muted', `and ${count(more)} more`)), action);
}
