// Sets or deletes a connector's offset, which is the way on from a purged binlog, or past a transaction that cannot be published.

import { h } from '../core/dom.js';
import { openDialog } from '../ui/dialog.js';
import { choice, field, textArea } from '../ui/fields.js';
import { toast } from '../ui/toast.js';
import { whileStopped } from './stopped.js';

const EXAMPLE = '{"file":"mysql-bin.000042","pos":1684}';

export function askOffset(connector) {
  const { name, call } = connector;
  const editor = Object.assign(textArea(3, EXAMPLE), { required: true });
  const editing = field('New offset', editor, 'JSON, as an error gives it.');
  const onchange = ({ target }) => { editing.hidden = editor.disabled = target.value === 'delete'; };

  async function set() {
    const offset = readOffset(editor.value);
    const config = await call('GET', '/config');
    const partition = { server: config['topic.prefix'] ?? config['database.server.name'] };
    await whileStopped(connector, () => call('PATCH', '/offsets', { body: { offsets: [{ partition, offset }] } }));
  }

  openDialog({
    title: `Change the offset of ${name}?`,
    content: [
      h('p', 'This stops the connector. Changes that it skips never reach Kafka; Verify finds and repairs the rows that then differ.'),
      h('div.stack.tight', { role: 'radiogroup', 'aria-label': 'What to do', onchange },
        choice({ name: 'way', value: 'set', checked: true }, 'Set its offset', 'From an earlier one it publishes changes again.'),
        choice({ name: 'way', value: 'delete' }, 'Delete its offsets', 'It starts anew, as its config says for a first start.')),
      editing,
    ],
    verb: 'Stop and change',
    destructive: true,
    async action() {
      await (editor.disabled ? whileStopped(connector, () => call('DELETE', '/offsets')) : set());
      toast('Changed. Resume the connector to go on.');
    },
  });
}

// The worker would take null for a deletion.
function readOffset(text) {
  try {
    const offset = JSON.parse(text);
    if (offset?.constructor !== Object) throw new Error('it is not an object');
    return offset;
  } catch (error) {
    throw new Error(`The offset cannot be read: ${error.message}. Write it as ${EXAMPLE}`, { cause: error });
  }
}
