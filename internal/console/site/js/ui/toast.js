// Short messages about what an action did.

import { h } from '../core/dom.js';
import { icon } from './icons.js';

const SHOWN_MS = 5000;
const MOST = 3;

/** Shows a message for a moment, in place of the last one. A failure stays until it is dismissed. */
export function toast(message, tone = 'good') {
  const shelf = document.getElementById('toasts');
  const dismiss = () => element.remove();
  const element = h(`div.toast.${tone}`, icon(tone), h(tone === 'bad' ? 'p.text' : 'p.text.clamp', message),
    h('button.button.quiet.small.square', { 'aria-label': 'Dismiss', onclick: dismiss }, icon('close')));
  for (const outdated of shelf.querySelectorAll('.toast:not(.bad)')) outdated.remove();
  shelf.append(element);
  if (shelf.children.length > MOST) shelf.firstChild.remove();
  if (tone !== 'bad') setTimeout(dismiss, SHOWN_MS);
}
