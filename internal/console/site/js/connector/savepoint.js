// Savepoints: a connector's position and definitions as a file.

import { call } from '../core/api.js';
import { cluster } from '../core/cluster.js';
import { h, render } from '../core/dom.js';
import { count, moment } from '../core/format.js';
import { download } from '../ui/code.js';
import { openDialog } from '../ui/dialog.js';
import { field } from '../ui/fields.js';
import { facts, failure, loading } from '../ui/parts.js';
import { toast } from '../ui/toast.js';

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
      await restore(connector, file);
      toast('Restored. Resume the connector to go on from the savepoint.');
    },
  });
}

// A worker hangs up on a larger body, which a browser reports as a lost connection.
async function summarize(file) {
  if (file.size > LARGEST_MIB << 20) throw new Error(`A savepoint has at most ${LARGEST_MIB} MiB, so this file is not one.`);
  return call('POST', 'savepoints/summary', { body: file });
}

async function restore(connector, file) {
  const { state } = cluster.connector(connector.name);
  await connector.call('PUT', '/stop');
  try {
    await connector.call('PUT', '/savepoint', { body: file });
  } catch (error) {
    // A refusal has changed nothing, so the connector goes back to what it was doing.
    if (error.status === 400 && state !== 'STOPPED') await connector.call('PUT', state === 'PAUSED' ? '/pause' : '/resume');
    throw error;
  } finally {
    cluster.refresh();
  }
}

function describe({ connector, saved_at: savedAt, position, tables, snapshot }) {
  return facts(
    ['Saved from', connector],
    ['Saved at', moment(savedAt)],
    ['Position', h('code', `${position.file}:${position.pos}`)],
    ['Tables', count(tables)],
    snapshot && ['Still to snapshot', count(snapshot.length)]);
}
