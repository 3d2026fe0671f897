// Savepoints: a connector's position and definitions as a file.

import { call } from '../core/api.js';
import { h, render } from '../core/dom.js';
import { count, moment, plural } from '../core/format.js';
import { download } from '../ui/code.js';
import { openDialog } from '../ui/dialog.js';
import { field } from '../ui/fields.js';
import { facts, failure, loading } from '../ui/parts.js';
import { toast } from '../ui/toast.js';
import { whileStopped } from './stopped.js';

const LARGEST_MIB = 16;

export async function downloadSavepoint(connector) {
  const content = await connector.call('GET', '/savepoint', { raw: true });
  const stamp = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
  download(new Blob([content]), connector.name, `-${stamp}.savepoint`);
  toast('The savepoint is in your downloads.');
}

export function restoreSavepoint(connector) {
  const picker = h('input.input', { type: 'file', required: true, autofocus: true, onchange: inspect });
  const summary = h('div.stack', { 'aria-live': 'polite' });

  async function inspect() {
    const [file] = picker.files;
    render(summary, file && loading('Reading the file'));
    if (!file) return;
    const content = await summarize(file).then(describe, error => failure('This file cannot be restored', error));
    if (file === picker.files[0]) render(summary, content);
  }

  openDialog({
    title: `Restore a savepoint into ${connector.name}?`,
    content: [
      h('p', 'This stops the connector and replaces its position. From an earlier position it publishes changes again; from a later one it leaves some out.'),
      field('Savepoint file', picker), summary,
    ],
    verb: 'Stop and restore',
    destructive: true,
    async action() {
      const [file] = picker.files;
      render(summary, describe(await summarize(file).finally(() => render(summary))));
      await whileStopped(connector, () => connector.call('PUT', '/savepoint', { body: file }));
      toast('Restored. Resume the connector to go on from the savepoint.');
    },
  });
}

// A worker hangs up on a larger body, which a browser reports as a lost connection.
async function summarize(file) {
  if (file.size > LARGEST_MIB << 20) throw new Error(`A savepoint has at most ${LARGEST_MIB} MiB, so this file is not one.`);
  return call('POST', 'savepoints/summary', { body: file });
}

function describe({ connector, saved_at: savedAt, position, tables, snapshot }) {
  return facts(
    ['Saved from', connector],
    ['Saved at', moment(savedAt)],
    ['Position', h('code', `${position.file}:${position.pos}`)],
    ['Table definitions', count(tables)],
    snapshot && ['Still to snapshot', plural(snapshot.length, 'table')]);
}
