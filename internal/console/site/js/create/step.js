// The frame that all steps share.

import { h } from '../core/dom.js';
import { button, form } from '../ui/buttons.js';

/** Is a step's form. Its buttons follow a Back button, if there is a way back. */
export function stepForm({ title, lead, submit, back, buttons }, ...content) {
  return form('form.card.step', submit,
    h('div.padded.stack', h('div', h('h2', { tabindex: -1 }, title), h('p.muted', lead)), content),
    h('footer', back && button('Back', back), h('span.push'), buttons));
}
