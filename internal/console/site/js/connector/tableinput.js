// An input for one of a connector's tables.

import { h, newId, render } from '../core/dom.js';
import { input } from '../ui/fields.js';

const SUGGESTIONS = 20;

/** Returns the {control, suggestions}; both belong in the page. The server picks the suggestions, since there may be thousands. */
export function tableInput({ call }, attributes) {
  const suggestions = h('datalist', { id: newId() });
  const control = input({ list: suggestions.id, placeholder: 'database.table', ...attributes });

  async function suggest() {
    const filter = control.value;
    // The input works without suggestions, and the banner tells of a lost worker.
    const page = await call('GET', '/tables', { query: { filter, limit: SUGGESTIONS } }).catch(() => null);
    if (page && filter === control.value) render(suggestions, page.tables.map(({ table }) => h('option', { value: table })));
  }

  control.addEventListener('focus', suggest);
  control.addEventListener('input', suggest);
  return { control, suggestions };
}
