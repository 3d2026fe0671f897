// What is wrong with a connector, and the ways on. It stands above every tab.

import { troubleOf } from '../core/condition.js';
import { h } from '../core/dom.js';
import { connectorPage } from '../core/routes.js';
import { button } from '../ui/buttons.js';
import { notice } from '../ui/parts.js';
import { restart } from './actions.js';
import { runDoctor } from './doctor.js';
import { askOffset } from './offset.js';

export function troublePanel(connector, summary) {
  const trouble = troubleOf(summary);
  if (!trouble) return null;
  const link = (tab, label) => h('a.button.small', { href: connectorPage(connector.name, tab) }, label);
  const failed = summary.state === 'FAILED';
  return notice(trouble.tone, `This connector ${trouble.headline}`,
    cause(trouble.cause),
    summary.state === 'RESTARTING' && h('p.hint', 'It goes on by itself once the cause is gone.'),
    !summary.silent && h('div.row',
      button('Run the doctor', () => runDoctor(connector), { look: 'small' }),
      link('log', 'Read the log'),
      failed && [
        link('config', 'Edit the config'),
        /\boffsets?\b/.test(trouble.cause) && button('Change its offset…', () => askOffset(connector), { look: 'small' }),
        button('Restart now', () => restart(connector), { look: 'small' }),
      ]));
}

// An error gives its cause and then its ways on, with semicolons between them. Each gets a line.
function cause(message) {
  const [what, ...ways] = message.split(/(?<=;) /);
  return h('div.cause', h('p.text', what), ways.length > 0 && h('ul', ways.map(way => h('li.text', way))));
}
