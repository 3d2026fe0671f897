// A button that drops a list of actions.

import { h, render } from '../core/dom.js';
import { whileBusy } from './buttons.js';
import { icon } from './icons.js';

/** Asks items() for the {label, symbol, run, destructive} to offer each time that it opens. */
export function menu(label, items) {
  const list = h('div', { role: 'menu', 'aria-label': label, hidden: true });
  const opener = h('button.button', { 'aria-haspopup': 'menu', 'aria-expanded': false, onclick: () => show(list.hidden) }, label, icon('down'));

  function show(open) {
    if (open) render(list, items().map(entry));
    list.hidden = !open;
    opener.ariaExpanded = String(open);
    if (open) list.firstChild.focus();
  }

  function entry({ label, symbol, run, destructive }) {
    const onclick = () => {
      opener.focus();
      show(false);
      whileBusy(opener, run);
    };
    return h(destructive ? 'button.bad' : 'button', { role: 'menuitem', tabindex: -1, onclick }, icon(symbol), label);
  }

  function onkeydown(event) {
    const entries = [...list.children];
    const at = entries.indexOf(document.activeElement);
    const target = { ArrowDown: (at + 1) % entries.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (event.key === 'Escape') {
      opener.focus();
      show(false);
    } else if (target !== undefined) {
      event.preventDefault();
      if (list.hidden) show(true);
      else entries.at(target).focus();
    }
  }

  // Safari gives a pressed button no focus, so the list would close before the click.
  const element = h('div.menu', { onkeydown, onmousedown: event => event.preventDefault() }, opener, list);
  element.addEventListener('focusout', event => { if (!element.contains(event.relatedTarget)) show(false); });
  return element;
}
