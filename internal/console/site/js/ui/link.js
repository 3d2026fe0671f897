// Says, in the bar and in a banner under it, whether the console still hears its worker.

import { cluster } from '../core/cluster.js';
import { h, render } from '../core/dom.js';
import { moment } from '../core/format.js';
import { button } from './buttons.js';
import { icon } from './icons.js';

export function showLink(pulse, shelf) {
  const { overview, error } = cluster;
  const trouble = overview?.workers.find(worker => worker.id === overview.worker)?.trouble;
  document.body.toggleAttribute('data-stale', Boolean(error && overview));
  render(pulse, error ? h('span.badge.dotted.bad', 'Offline') : overview && h('span.badge.dotted.good', { title: `Through ${overview.worker}` }, 'Live'));
  render(shelf, error ? lost(error) : trouble && banner('warn', 'This worker is not healthy.', trouble));
}

function lost({ status, message }) {
  if (status === 401) return banner('bad', 'You are signed out.', 'The worker no longer accepts this password.', button('Sign in', () => location.reload(), { look: 'small.push' }));
  const age = cluster.heardAt ? ` What you see is from ${moment(cluster.heardAt)}.` : '';
  const title = status === 0 ? 'The console has lost the worker.' : 'The worker is not ready.';
  return banner('bad', title, `${message.replace(/\.?$/, '.')}${age} This page keeps trying.`);
}

function banner(tone, title, explanation, action) {
  return h(`div.banner.${tone}`, icon(tone), h('p.text', h('strong', title), ' ', explanation), action);
}
