// Steps through a long list, of which only one page is ever in the DOM.

import { h } from '../core/dom.js';
import { count } from '../core/format.js';
import { button } from './buttons.js';

export class Pager {
  offset = 0;

  /** Calls turned() when another page is wanted. */
  constructor(limit, turned) {
    this.limit = limit;
    this.turned = turned;
  }

  turnTo(offset) {
    this.offset = offset;
    return this.turned();
  }

  /** Returns this page of a list that is all at hand. */
  slice(items) {
    if (this.offset >= items.length) this.offset = 0;
    return items.slice(this.offset, this.offset + this.limit);
  }

  /** Returns the controls for a list of some length, unless it fits on one page. */
  footer(total) {
    const { offset, limit } = this;
    if (total <= limit && offset === 0) return null;
    const step = (label, to, possible) => button(label, () => this.turnTo(to), { look: 'small', 'aria-disabled': !possible });
    return h('footer', { 'data-key': 'pager' },
      h('span.hint', { role: 'status' }, `${count(Math.min(offset + 1, total))}–${count(Math.min(offset + limit, total))} of ${count(total)}`),
      h('span.push'),
      step('Previous', offset - limit, offset > 0),
      step('Next', offset + limit, offset + limit < total));
  }
}
