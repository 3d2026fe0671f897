// The last step: the doctor's findings, a preview, the config, and the button that creates the connector.

import { call } from '../core/api.js';
import { cluster } from '../core/cluster.js';
import { h, render } from '../core/dom.js';
import { plural } from '../core/format.js';
import { poll } from '../core/poll.js';
import { connectorPage } from '../core/routes.js';
import { button, submitButton } from '../ui/buttons.js';
import { code } from '../ui/code.js';
import { openDialog } from '../ui/dialog.js';
import { examine, findings } from '../ui/findings.js';
import { badge, failure, loading } from '../ui/parts.js';
import { toast } from '../ui/toast.js';
import { preview } from './preview.js';
import { stepForm } from './step.js';

const SECRET_KEY = /password|secret|jaas|token|credential|\.key$|user\.info/i;

/** Its draft has a name, a config, fixes that it adds to, and perhaps an initialState. */
export function reviewStep({ draft, signal, back }) {
  const verdict = h('span', { role: 'status' });
  const report = h('div', loading('Checking'));
  const settings = h('details');
  const trouble = h('div.stack');
  const event = preview(() => draft.config, signal);
  let examination;

  const check = poll({
    signal,
    load: current => (examination = examine(draft.config, current)),
    show: (found, error) => {
      render(verdict, found && summary(found));
      render(report, error ? failure('The checks could not run', error) : findings(found, applyFix));
    },
  });

  function checkAgain() {
    render(trouble);
    event.reload();
    return check();
  }

  function applyFix(steps) {
    for (const { key, value } of steps) draft.fixes[key] = value ?? '';
    drawSettings();
    again.focus();
    return checkAgain();
  }

  function drawSettings() {
    render(settings, h('summary', 'The config, without its secrets'), code('the config', JSON.stringify({ name: draft.name, config: draft.config }, hideSecret, 2)));
  }

  async function create() {
    await call('POST', 'connectors', { body: { name: draft.name, config: draft.config, initial_state: draft.initialState } });
    await cluster.refresh();
    toast(`Created ${draft.name}.`);
    if (!signal.aborted) location.hash = connectorPage(draft.name);
  }

  // The worker refuses only what prevents a start, so it would take some of what the doctor calls a fault.
  async function submit() {
    render(trouble);
    const { faults } = await examination.catch(() => ({ faults: 0 }));
    signal.throwIfAborted();
    if (faults > 0) return askDespite(faults, create);
    try {
      await create();
    } catch (error) {
      render(trouble, failure('The connector was not created', error));
      trouble.scrollIntoView({ block: 'nearest' });
    }
  }

  const again = button('Check again', checkAgain, { look: 'link.small.push', symbol: 'restart' });
  const element = stepForm(
    { title: 'Review and create', lead: 'Nothing has been stored or published yet.', submit, back, buttons: submitButton('Create connector') },
    h('section.stack.tight', h('div.row', h('h3', 'The doctor’s checks'), verdict, again), report),
    event.element, settings, trouble);
  drawSettings();
  return { element };
}

function askDespite(faults, create) {
  openDialog({
    title: `Create it with ${plural(faults, 'fault')}?`,
    content: h('p', 'A fault stops the connector, or has it publish what you did not mean. The fixes are under the doctor’s checks.'),
    verb: 'Create anyway',
    destructive: true,
    action: create,
  });
}

function summary({ faults, warnings, checks }) {
  const skipped = checks.filter(check => check.state === 'skipped').length;
  if (faults > 0) return badge('bad', plural(faults, 'fault'));
  if (warnings > 0) return badge('warn', plural(warnings, 'warning'));
  return skipped > 0 ? badge('neutral', `${skipped} not checked`) : badge('good', 'All passed');
}

function hideSecret(key, value) {
  return SECRET_KEY.test(key) && typeof value === 'string' && !/^\$\{.*\}$/.test(value) ? '********' : value;
}
