// One connector's page: its heading, its trouble, and one tab at a time.
//
// A tab is a function of the connector's {name, call}, of an AbortSignal that ends when the tab is left, and of
// the route's query. It returns its element.

import { callsOf } from '../core/api.js';
import { cluster } from '../core/cluster.js';
import { h, render } from '../core/dom.js';
import { connectorPage as address, HOME } from '../core/routes.js';
import { menu } from '../ui/menu.js';
import { backLink, empty, loading } from '../ui/parts.js';
import { stateBadge } from '../ui/state.js';
import { mainActions, moreActions } from './actions.js';
import { configTab } from './config.js';
import { ddlTab } from './ddl.js';
import { flinkTab } from './flink.js';
import { logTab } from './log.js';
import { summaryTab } from './summary.js';
import { tablesTab } from './tables.js';
import { tailTab } from './tail.js';
import { troublePanel } from './trouble.js';
import { verifyTab } from './verify.js';

const TABS = [
  ['', 'Summary', summaryTab],
  ['tables', 'Tables', tablesTab],
  ['tail', 'Live tail', tailTab],
  ['ddl', 'DDL history', ddlTab],
  ['log', 'Log', logTab],
  ['verify', 'Verify', verifyTab],
  ['config', 'Config', configTab],
  ['flink', 'Flink SQL', flinkTab],
];

export function connectorPage(signal, route) {
  const { name } = route;
  const connector = { name, call: callsOf(name) };
  const state = h('span.row', { role: 'status' });
  const place = h('p.muted.text');
  const buttons = h('div.row');
  const actions = h('div.row', buttons, menu('More', () => moreActions(connector)));
  const trouble = h('div.stack');
  const absence = h('div.stack');
  const tabs = h('nav.tabs', { 'aria-label': 'Parts of the connector' });
  const stage = h('div');
  let leaving;

  function showTab() {
    leaving?.abort();
    leaving = new AbortController();
    const [current, , make] = TABS.find(([path]) => path === route.tab) ?? TABS[0];
    render(tabs, TABS.map(([path, label]) => h('a', { href: address(name, path), 'aria-current': path === current ? 'page' : null }, label)));
    stage.replaceChildren(make(connector, AbortSignal.any([signal, leaving.signal]), route.query));
  }

  function hideTab() {
    leaving?.abort();
    leaving = undefined;
    stage.replaceChildren();
  }

  cluster.watch(signal, () => {
    const summary = cluster.connector(name);
    actions.hidden = tabs.hidden = !summary;
    render(state, summary && stateBadge(summary));
    render(place, summary?.worker ? `On worker ${summary.worker}` : null);
    render(buttons, summary && mainActions(connector, summary));
    render(trouble, summary && troublePanel(connector, summary));
    render(absence, !summary && h('div.card', cluster.overview ? notFound() : loading('Asking the worker')));
    if (!summary) hideTab();
    else if (!leaving) showTab();
  });

  return {
    title: name,
    element: h('div.stack', h('div.heading', h('div', backLink(), h('div.row', h('h1.text.clamp', name), state), place), actions), trouble, absence, tabs, stage),
    navigate(within) {
      route = within;
      if (leaving) showTab();
    },
  };
}

function notFound() {
  return empty('search', 'There is no such connector', 'It may have been deleted.', h('a.button', { href: HOME }, 'See all connectors'));
}
