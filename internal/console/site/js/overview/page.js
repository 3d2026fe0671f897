// The first page: what is wrong, how fast things flow, every connector, and the workers.

import { cluster } from '../core/cluster.js';
import { stateOf, troubleOf } from '../core/condition.js';
import { h, render } from '../core/dom.js';
import { count, plural } from '../core/format.js';
import { connectorPage, GUIDE, PASTE } from '../core/routes.js';
import { rateAndLag } from '../ui/chart.js';
import { icon } from '../ui/icons.js';
import { empty, loading } from '../ui/parts.js';
import { connectorList } from './connectors.js';
import { workerList } from './workers.js';

const TROUBLES_SHOWN = 4;

export function overviewPage(signal) {
  const summary = h('p.verdict');
  const notices = h('div.stack.tight');
  const charts = rateAndLag('Rows per second', 'Longest lag');
  const list = connectorList();
  const workers = h('div.stack');

  cluster.watch(signal, () => {
    const { overview } = cluster;
    const connectors = overview?.connectors ?? [];
    charts.element.hidden = list.element.hidden = connectors.length === 0;
    if (!overview) return render(notices, h('div.card', loading('Asking the worker')));
    const troubled = connectors.filter(troubleOf).sort((a, b) => (troubleOf(b).tone === 'bad') - (troubleOf(a).tone === 'bad'));
    render(summary, verdict(overview, troubled));
    render(notices, connectors.length === 0 ? welcome() : troubles(troubled));
    charts.update(cluster.totals);
    list.update(connectors);
    render(workers, workerList(overview));
  });

  const heading = h('div.heading', h('div', h('h1', 'Connectors'), summary), h('a.button.primary', { href: GUIDE }, icon('plus'), 'New connector'));
  return { title: 'Connectors', element: h('div.stack', heading, notices, charts.element, list.element, workers) };
}

function verdict({ connectors, workers }, troubled) {
  if (connectors.length === 0) return 'None yet';
  const say = (tone, words) => [h(`span.toned.${tone}`, icon(tone)), words];
  if (troubled.length > 0) {
    return say(troubleOf(troubled[0]).tone, `${count(troubled.length)} of ${count(connectors.length)} ${troubled.length === 1 ? 'needs' : 'need'} attention`);
  }
  const states = Map.groupBy(connectors, connector => stateOf(connector).label.toLowerCase());
  const counts = [...states].map(([label, those]) => `${count(those.length)} ${label}`).join(', ');
  const warnings = connectors.reduce((sum, connector) => sum + connector.warnings, 0);
  const unhealthy = workers.filter(worker => worker.trouble).length;
  if (unhealthy > 0) return say('warn', `${counts}, with ${plural(unhealthy, 'unhealthy worker')}`);
  if (warnings > 0) return say('warn', `${counts}, with ${plural(warnings, 'warning')}`);
  return connectors.every(connector => connector.state === 'RUNNING') ? say('good', `All is well: ${counts}`) : say('neutral', counts);
}

// A lost worker or server gives many connectors one cause, which must not crowd out the others.
function troubles(troubled) {
  const groups = [...Map.groupBy(troubled, connector => JSON.stringify(troubleOf(connector))).values()];
  const more = groups.slice(TROUBLES_SHOWN).flat().length;
  return [groups.slice(0, TROUBLES_SHOWN).map(trouble), more > 0 && h('p.hint', `The top of the list has ${count(more)} more.`)];
}

function trouble([connector, ...alike]) {
  const { tone, headline, cause } = troubleOf(connector);
  const { name } = connector;
  return h(`div.notice.${tone}`, { 'data-key': name }, icon(tone),
    h('div', h('strong.clamp', h('a.name.text', { href: connectorPage(name) }, name), ` ${headline}`), h('p.text.clamp', cause),
      alike.length > 0 && h('p.hint.text.clamp', `The same goes for ${alike.map(each => each.name).join(', ')}.`)),
    h('a.button.small', { href: connectorPage(name), 'aria-label': `Open ${name}` }, 'Open'));
}

function welcome() {
  return h('div.card.welcome', empty('pulse', 'Stream your first database',
    'Give a MySQL address and tick some tables. binwire checks the server, shows you an event, and then publishes every change to Kafka.',
    h('a.button.primary', { href: GUIDE }, 'Connect to MySQL'),
    h('a.button', { href: PASTE }, 'Paste a Debezium config')));
}
