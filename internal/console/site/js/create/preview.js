// One real row, as the connector would publish it.

import { call } from '../core/api.js';
import { h, render } from '../core/dom.js';
import { indent, payloadOf } from '../core/json.js';
import { poll } from '../core/poll.js';
import { code } from '../ui/code.js';
import { select } from '../ui/fields.js';
import { loading, notice } from '../ui/parts.js';

const CHOICES = 100;

/** Returns the preview's {element, reload}, for whatever config() gives. */
export function preview(config, signal) {
  const chooser = h('div');
  const body = h('div.stack', loading('Reading a row'));
  let chosen = {};
  let tables;

  const showEvent = poll({
    signal,
    load: current => call('POST', 'doctor/preview', { body: config(), query: chosen, signal: current }),
    show: (event, error) => {
      render(body, error ? notice('neutral', 'There is no preview', h('p.text', error.message)) : describe(event));
      if (event) chosen = { database: event.database, table: event.table };
      drawChooser();
    },
  });
  const listTables = poll({
    signal,
    load: current => call('POST', 'doctor/tables', { body: config(), query: { captured: true, limit: CHOICES }, signal: current }),
    show: page => {
      tables = page?.tables.map(({ database, table }) => ({ database, table }));
      drawChooser();
    },
  });

  function drawChooser() {
    if (!(tables?.length > 1)) return render(chooser);
    const onchange = ({ target }) => {
      chosen = tables[target.value];
      showEvent();
    };
    const options = tables.map(({ database, table }, index) => [index, `${database}.${table}`]);
    render(chooser, select(options, { 'aria-label': 'Table to preview', onchange }));
    chooser.firstChild.value = tables.findIndex(({ database, table }) => database === chosen.database && table === chosen.table);
  }

  function reload() {
    chosen = {};
    listTables();
    showEvent();
  }

  return { element: h('section.stack.tight', h('div.row', h('h3', 'Preview of an event'), h('span.push'), chooser), body), reload };
}

function describe({ database, table, empty, dropped, records }) {
  if (empty) return notice('neutral', `${database}.${table} has no row to show yet`);
  if (dropped) return notice('neutral', `A transform drops the first row of ${database}.${table}`);
  return records.map(({ topic, key, value, headers }) => h('dl.facts.record',
    h('dt', 'Topic'), h('dd.mono.text', topic),
    h('dt', 'Key'), h('dd', part('the key', key)),
    h('dt', 'Value'), h('dd', part('the value', value)),
    headers.length > 0 && [h('dt', 'Headers'), h('dd', folded(`Show ${headers.length}`, 'the headers', headers.map(headerLine).join('\n')))]));
}

function headerLine({ name, value }) {
  return `${name}: ${value?.text ?? null}`;
}

// A schema is many times as long as its payload, so it is folded away.
function part(label, content) {
  if (!content) return h('span.muted', 'None');
  const whole = ['json', 'avro'].includes(content.format) ? indent(content.text) : content.text;
  const payload = content.format === 'json' ? payloadOf(whole) : null;
  return h('div.stack.tight',
    code(label, payload ?? whole),
    payload && folded('With its schema, as it is published', `${label} with its schema`, whole),
    content.schema && folded('Its Avro schema', `the schema of ${label}`, indent(content.schema)),
    content.format === 'base64' && h('p.hint', 'These bytes are shown in base64.'),
    content.cut && h('p.hint', 'Only the start is shown.'));
}

function folded(summary, label, content) {
  return h('details', h('summary.small', summary), code(label, content));
}
