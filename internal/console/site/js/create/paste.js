// The first step for a config that exists already.

import { readConnectorFile } from '../core/api.js';
import { h, render } from '../core/dom.js';
import { submitButton } from '../ui/buttons.js';
import { field, input, textArea } from '../ui/fields.js';
import { failure } from '../ui/parts.js';
import { stepForm } from './step.js';

const EXAMPLE = `{
  "name": "shop",
  "config": {
    "connector.class": "io.debezium.connector.mysql.MySqlConnector",
    "database.hostname": "mysql.example.com",
    …
  }
}`;

export function pasteStep({ draft, next }) {
  const pasted = Object.assign(textArea(16, EXAMPLE), { required: true });
  const name = input();
  const trouble = h('div.stack');

  async function submit() {
    render(trouble);
    try {
      const file = await readConnectorFile(pasted.value);
      draft.name = name.value.trim() || file.name;
      draft.pasted = { ...file.config, name: draft.name };
      draft.initialState = file.initial_state;
      draft.fixes = {};
    } catch (error) {
      return render(trouble, failure('The config cannot be read', error));
    }
    if (draft.name) return next();
    render(trouble, failure('The config has no name', new Error('Give the connector one below.')));
    name.focus();
  }

  const element = stepForm(
    { title: 'Paste a config', lead: 'A Debezium connector’s JSON works as it is, flat or wrapped in name and config. So do Java properties.', submit, buttons: submitButton('Continue') },
    field('Config', pasted), trouble,
    h('div.fields', field('Connector name', name, 'Leave it empty to keep the name in the config.')));
  return { element, focus: pasted };
}
