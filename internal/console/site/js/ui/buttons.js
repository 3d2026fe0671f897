// Buttons and forms whose work takes time.

import { h } from '../core/dom.js';
import { icon } from './icons.js';
import { toast } from './toast.js';

/** Runs work(element) unless the element is busy already. It stays enabled, since a disabled button loses the focus. */
export async function whileBusy(element, work) {
  if (element.hasAttribute('aria-busy') || element.ariaDisabled === 'true') return;
  element.setAttribute('aria-busy', 'true');
  try {
    await work(element);
  } catch (error) {
    if (error.name !== 'AbortError') toast(error.message, 'bad');
  } finally {
    element.removeAttribute('aria-busy');
  }
}

/** Is a button that runs an action. Its look is classes, such as 'primary' or 'quiet.small'. */
export function button(label, action, { look, symbol, ...attributes } = {}) {
  const onclick = event => whileBusy(event.currentTarget, action);
  return h(look ? `button.button.${look}` : 'button.button', { type: 'button', onclick, ...attributes }, symbol && icon(symbol), label);
}

export function submitButton(label, look = 'primary') {
  return h(`button.button.${look}`, { type: 'submit' }, label);
}

/** Is a form that runs an action when its submitButton, or Enter, is pressed. */
export function form(spec, action, ...content) {
  const onsubmit = event => {
    event.preventDefault();
    whileBusy(event.currentTarget.querySelector('[type=submit]'), action);
  };
  return h(spec, { onsubmit }, content);
}
