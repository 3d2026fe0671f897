// The Flink SQL tab. The call creates missing topics, so it is made only when asked for.

import { h, render } from '../core/dom.js';
import { button } from '../ui/buttons.js';
import { code, download } from '../ui/code.js';
import { card, empty, failure } from '../ui/parts.js';

// The script for thousands of tables would take the browser seconds to lay out.
const LONGEST_SHOWN = 200_000;

export function flinkTab({ name, call }, signal) {
  const bounded = h('input', { type: 'checkbox' });
  const body = h('div', { 'aria-live': 'polite' },
    empty('code', 'Query these topics from Flink', 'Generates a table and a view for each captured table, ready to run. It also creates the topics of tables that have had no row.'));

  async function generate() {
    try {
      const { sql } = await call('POST', '/flink-ddl', { body: {}, query: { bounded: bounded.checked }, signal });
      render(body,
        h('div.padded.script', sql.length > LONGEST_SHOWN ? h('p', 'The script is too long to show here.') : code('the SQL', sql)),
        h('footer', h('span.hint', 'Generate it again after DDL.'), button('Download', () => download(new Blob([sql]), name, '.sql'), { symbol: 'download', look: 'push' })));
    } catch (error) {
      render(body, h('div.padded', failure('There is no SQL for this connector', error)));
    }
  }

  return card('Flink SQL', [h('label.check', bounded, 'Bounded, for a job that ends'), button('Generate', generate, { look: 'primary' })], body);
}
