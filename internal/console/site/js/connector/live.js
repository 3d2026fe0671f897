// The parts of a tab that follow one call.

import { h, render } from '../core/dom.js';
import { poll } from '../core/poll.js';
import { loading, notice } from '../ui/parts.js';

/**
 * Polls load(signal), and draws each answer with view(answer). After a failure the last answer stays, under the cause.
 * Returns {element, reload, redraw}.
 */
export function live({ signal, every = 2000, label, load, view }) {
  const element = h('div', loading(`Loading ${label}`));
  let answer, failed;

  function redraw() {
    render(element, staleNotice(label, failed), answer ? view(answer) : !failed?.status && loading(`Loading ${label}`));
  }

  const reload = poll({
    signal, every, load,
    show(latest, error) {
      [answer, failed] = [latest ?? answer, error];
      redraw();
    },
  });
  return { element, reload, redraw };
}

/** Says why something could not be read. A lost worker and a refused password are left to the banner. */
export function staleNotice(label, error) {
  return error && ![0, 401].includes(error.status) && h('div.padded', notice('warn', `Cannot read ${label} just now`, h('p.text', error.message)));
}
