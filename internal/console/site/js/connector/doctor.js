// The doctor's checks of a stored connector.

import { h, render } from '../core/dom.js';
import { poll } from '../core/poll.js';
import { openDialog } from '../ui/dialog.js';
import { examine, findings } from '../ui/findings.js';
import { failure, loading } from '../ui/parts.js';

export function runDoctor({ name, call }) {
  const content = h('div', loading('Checking'));
  const closing = new AbortController();
  poll({
    signal: closing.signal,
    load: async signal => examine({ ...await call('GET', '/config', { signal }), name }, signal),
    show: (report, error) => render(content, error ? failure('The checks could not run', error) : findings(report)),
  });
  openDialog({ title: `The doctor’s checks of ${name}`, content, wide: true }).then(() => closing.abort());
}
