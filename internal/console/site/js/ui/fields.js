// Labelled inputs.

import { h, newId } from '../core/dom.js';
import { icon } from './icons.js';

const TYPING_PAUSE_MS = 150;

export function input(attributes) {
  return h('input.input', { autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false', ...attributes });
}

export function textArea(rows, placeholder) {
  return h('textarea.input', { rows, placeholder, autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false' });
}

/** Is a list of [value, label] options. */
export function select(options, attributes = {}) {
  return h('select.input', attributes, options.map(([value, label]) => h('option', { value }, label)));
}

/** Puts a label above a control, and a hint below it. */
export function field(label, control, hint) {
  control.id = newId();
  if (hint) control.setAttribute('aria-describedby', `${control.id}-hint`);
  return h('div.field', h('label', { for: control.id }, label), control, hint && h('p.hint', { id: `${control.id}-hint` }, hint));
}

/** Is a radio button with an explanation. */
export function choice(attributes, title, explanation) {
  return h('label.choice', h('input', { type: 'radio', ...attributes }), h('span', h('strong', title), h('span.hint', explanation)));
}

/** Is a box that calls search(text) when the typing pauses. */
export function searchBox(label, search, value = '') {
  let timer;
  const oninput = ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => search(target.value.trim()), TYPING_PAUSE_MS);
  };
  // In a form, Enter would leave the step.
  const onkeydown = event => { if (event.key === 'Enter') event.preventDefault(); };
  return h('div.search', icon('search'), input({ type: 'search', 'aria-label': label, placeholder: label, value, oninput, onkeydown }));
}
