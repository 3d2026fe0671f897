// The Config tab. A secret is shown as a mask, which the worker takes for the stored secret.

import { readConnectorFile } from '../core/api.js';
import { cluster } from '../core/cluster.js';
import { h, render } from '../core/dom.js';
import { plural } from '../core/format.js';
import { poll } from '../core/poll.js';
import { button, form, submitButton } from '../ui/buttons.js';
import { openDialog } from '../ui/dialog.js';
import { field, textArea } from '../ui/fields.js';
import { card, failure, loading, notice, table } from '../ui/parts.js';
import { toast } from '../ui/toast.js';

const FEWEST_ROWS = 12;
const MOST_ROWS = 30;

// Edits outlast a look at another tab of the same page.
const unsaved = new WeakMap();

export function configTab(connector, signal) {
  const { name, call } = connector;
  const editor = Object.assign(textArea(FEWEST_ROWS), { required: true });
  const outcome = h('div.stack', { 'aria-live': 'polite' });
  const waiting = h('div', loading('Loading the config'));
  const editing = form('form', save,
    h('div.padded.stack', field('Properties', editor, 'JSON or Java properties. Leave ******** as it is to keep a secret.'), outcome),
    h('footer', button('Discard', discard, { look: 'quiet' }), h('span.push'), button('Validate', validate), submitButton('Save…')));
  editing.hidden = true;

  const reload = poll({
    signal,
    load: current => call('GET', '/config', { signal: current }),
    show(config, error) {
      render(waiting, error && h('div.padded', failure('The config could not be read', error, h('div.row', button('Try again', reload, { look: 'small' })))));
      editing.hidden = !config;
      if (!config) return;
      editor.value = unsaved.get(connector) ?? JSON.stringify(config, null, 2);
      editor.rows = Math.min(Math.max(editor.value.split('\n').length + 1, FEWEST_ROWS), MOST_ROWS);
    },
  });

  editor.oninput = () => unsaved.set(connector, editor.value);

  function discard() {
    unsaved.delete(connector);
    showOutcome(null, true);
    return reload();
  }

  function showOutcome(content, valid) {
    editor.ariaInvalid = String(!valid);
    render(outcome, content);
    outcome.scrollIntoView({ block: 'nearest' });
  }

  /** Shows the verdict, and returns the {config, changes} if there is something to save. */
  async function validate() {
    try {
      const { config, lines } = await readConnectorFile(editor.value);
      const { changes, problems } = await call('POST', '/difference', { body: config });
      if (problems.length > 0) return showOutcome(problemList(problems, lines, editor), false);
      showOutcome(notice('good', changes.length > 0 ? `Valid, with ${plural(changes.length, 'change')}` : 'Valid, and the same as the stored config'), true);
      if (changes.length > 0) return { config, changes };
    } catch (error) {
      showOutcome(failure('The config could not be validated', error), false);
    }
  }

  async function save() {
    const edit = await validate();
    if (!edit) return;
    openDialog({
      title: `Save ${plural(edit.changes.length, 'change')} to ${name}?`,
      content: [h('div.card', changeTable(edit.changes)), h('p', 'A running connector restarts with the new config.')],
      verb: 'Save config',
      wide: true,
      async action() {
        await call('PUT', '/config', { body: edit.config });
        toast('Saved the config.');
        await Promise.all([discard(), cluster.refresh()]);
      },
    });
  }

  return card('Config', null, waiting, editing);
}

function problemList(problems, lines, editor) {
  const item = ({ key, message }) => h('li.problem',
    Object.hasOwn(lines, key) && button(`Line ${lines[key]}`, () => selectLine(editor, lines[key]), { look: 'small' }),
    h('span.text', message));
  return notice('bad', `${plural(problems.length, 'problem')} to fix`, h('ul.stack.tight', problems.map(item)));
}

function selectLine(editor, number) {
  const lines = editor.value.split('\n').slice(0, number);
  const end = lines.join('\n').length;
  editor.setSelectionRange(end - lines.at(-1).length, end);
  editor.focus();
}

function changeTable(changes) {
  const side = (tag, value) => value == null ? h('em.absent', 'not set') : h(`${tag}.text`, value);
  return table('Changes', [
    { title: 'Property', cell: ({ key }) => h('code.text', key) },
    { title: 'Now', cell: ({ from }) => side('del', from) },
    { title: 'After saving', cell: ({ to }) => side('ins', to) },
  ], changes, each => each.key);
}
