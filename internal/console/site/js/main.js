// Shows the page that the address names.
//
// A page is a function of an AbortSignal, which ends when the page is left, and of the route. It returns
// {title, element}, and may add the control to focus, and navigate(route) for the routes within it.

import { connectorPage } from './connector/page.js';
import { cluster } from './core/cluster.js';
import { troubleOf } from './core/condition.js';
import { h } from './core/dom.js';
import { currentRoute, HOME } from './core/routes.js';
import { guidePage, pastePage } from './create/page.js';
import { overviewPage } from './overview/page.js';
import { showLink } from './ui/link.js';
import { empty } from './ui/parts.js';
import { startTheme } from './ui/theme.js';

const PAGES = new Map([['', overviewPage], ['new', guidePage], ['paste', pastePage], ['connectors', connectorPage]]);

const byId = id => document.getElementById(id);
const main = byId('page');
const session = new AbortController();
let shown;

function missingPage() {
  return { title: 'Not found', element: h('div.card', empty('search', 'There is no such page', 'Its address may be mistyped.', h('a.button', { href: HOME }, 'See all connectors'))) };
}

function navigate() {
  const route = currentRoute();
  if (shown?.route.page === route.page && shown.route.name === route.name) return shown.page.navigate?.(route);
  const first = !shown;
  shown?.leaving.abort();
  const leaving = new AbortController();
  const page = (PAGES.get(route.page) ?? missingPage)(AbortSignal.any([session.signal, leaving.signal]), route);
  shown = { route, page, leaving };
  main.replaceChildren(page.element);
  scrollTo(0, 0);
  (page.focus ?? (first ? null : main))?.focus({ preventScroll: true });
  showTitle();
}

function showTitle() {
  const troubled = cluster.overview?.connectors.filter(troubleOf).length;
  const mark = cluster.error ? '(offline) ' : troubled ? `(${troubled}) ` : '';
  document.title = `${mark}${shown.page.title} · binwire`;
}

function showCluster() {
  showLink(byId('pulse'), byId('banner'));
  showTitle();
  // Each further call would have the browser ask for the password again.
  if (cluster.error?.status === 401) session.abort();
}

byId('skip').onclick = () => main.focus();
addEventListener('hashchange', navigate);
cluster.start(session.signal);
navigate();
cluster.watch(session.signal, showCluster);
startTheme(byId('theme'));
