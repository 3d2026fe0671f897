// Step 3: where the connector begins, and what it and its topics are called.

import { call } from '../core/api.js';
import { cluster } from '../core/cluster.js';
import { h } from '../core/dom.js';
import { submitButton } from '../ui/buttons.js';
import { choice, field, input } from '../ui/fields.js';
import { stepForm } from './step.js';

const MODES = {
  initial: ['Existing rows, then every change', 'Takes a snapshot while it streams, so that each topic holds its whole table.'],
  'latest-offset': ['Only changes from now on', 'Leaves the existing rows out. You can take a snapshot later.'],
  'earliest-offset': ['The oldest binlog', 'Replays all changes that the server still has, and no existing rows.'],
  timestamp: ['A point in time', 'Replays the changes since then, and no existing rows.'],
};

export function startStep({ draft, signal, next, back }) {
  const name = input({ required: true, value: freeName(draft.selection.firstDatabase) });
  const prefix = input({ required: true, value: name.value, pattern: '[A-Za-z0-9._\\-]+', title: 'Letters, digits, dots, dashes and underscores' });
  const since = input({ type: 'datetime-local', step: 1, required: true });
  const sinceField = field('Since', since, `In your time zone, ${Intl.DateTimeFormat().resolvedOptions().timeZone}.`);
  const modes = h('fieldset', { onchange: showSince }, h('legend', 'Start with'),
    h('div.stack.tight', Object.entries(MODES).map(([value, words]) => choice({ name: 'mode', value, checked: value === 'initial' }, ...words))));
  const mode = () => modes.querySelector(':checked').value;
  let prefixChosen = false;

  function showSince() {
    sinceField.hidden = since.disabled = mode() !== 'timestamp';
  }

  // The prefix follows the name until it has been given one of its own.
  prefix.oninput = () => {
    prefixChosen = true;
    prefix.setCustomValidity('');
  };
  name.oninput = () => {
    name.setCustomValidity(isTaken(name.value.trim()) ? 'Another connector has this name.' : '');
    if (prefixChosen) return;
    prefix.value = topicSafe(name.value);
    prefix.setCustomValidity('');
  };

  async function submit() {
    const owner = await ownerOf(prefix.value, signal);
    prefix.setCustomValidity(owner ? `The connector ${owner} has this prefix, so the two would share topics.` : '');
    if (!prefix.reportValidity()) return;
    draft.name = name.value.trim();
    draft.fixes = {};
    draft.start = {
      'topic.prefix': prefix.value,
      'scan.startup.mode': mode() === 'initial' ? '' : mode(),
      'scan.startup.timestamp-millis': since.disabled ? '' : String(new Date(since.value).getTime()),
    };
    next();
  }

  showSince();
  const element = stepForm(
    { title: 'Choose how it starts', lead: 'This counts for the first start only. Afterwards it goes on from its stored position.', submit, back, buttons: submitButton('Continue') },
    modes, sinceField,
    h('div.fields', field('Connector name', name, 'With a deleted connector’s name and prefix, it goes on from that one’s position.'), field('Topic prefix', prefix, 'Topics are named prefix.database.table.')));
  return { element };
}

function topicSafe(name) {
  return name.replace(/[^A-Za-z0-9_-]+/g, '-').replace(/^-+|-+$/g, '');
}

async function ownerOf(prefix, signal) {
  const connectors = await call('GET', 'connectors', { query: { expand: 'info' }, signal });
  return Object.values(connectors).find(({ info }) => info.config['topic.prefix'] === prefix)?.info.name;
}

function isTaken(name) {
  return cluster.connector(name) !== undefined;
}

function freeName(database) {
  const stem = topicSafe(database) || 'mysql';
  let name = stem;
  for (let number = 2; isTaken(name); number++) name = `${stem}-${number}`;
  return name;
}
