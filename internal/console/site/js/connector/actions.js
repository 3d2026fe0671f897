// What can be done to a connector. What cannot be undone, or costs much, asks first.

import { cluster } from '../core/cluster.js';
import { isResting } from '../core/condition.js';
import { h } from '../core/dom.js';
import { connectorPage, HOME } from '../core/routes.js';
import { button } from '../ui/buttons.js';
import { openDialog } from '../ui/dialog.js';
import { toast } from '../ui/toast.js';
import { runDoctor } from './doctor.js';
import { askOffset } from './offset.js';
import { downloadSavepoint, restoreSavepoint } from './savepoint.js';
import { askSnapshot } from './snapshot.js';

export function mainActions(connector, summary) {
  return [
    isResting(summary)
      ? button('Resume', () => change(connector, 'PUT', '/resume', 'Resuming'), { symbol: 'play', look: 'primary' })
      : button('Pause', () => change(connector, 'PUT', '/pause', 'Pausing'), { symbol: 'pause' }),
    !isResting(summary) && button('Restart', () => restart(connector), { symbol: 'restart' }),
  ];
}

export function moreActions(connector) {
  const { state } = cluster.connector(connector.name);
  return [
    { label: 'Run the doctor', symbol: 'pulse', run: () => runDoctor(connector) },
    state === 'RUNNING' && { label: 'Snapshot…', symbol: 'table', run: () => askSnapshot(connector) },
    { label: 'Verify…', symbol: 'shield', run: () => { location.hash = connectorPage(connector.name, 'verify'); } },
    { label: 'Download a savepoint', symbol: 'download', run: () => downloadSavepoint(connector) },
    { label: 'Restore a savepoint…', symbol: 'upload', run: () => restoreSavepoint(connector) },
    { label: 'Change its offset…', symbol: 'skip', run: () => askOffset(connector) },
    state !== 'STOPPED' && { label: 'Stop…', symbol: 'stop', run: () => askStop(connector) },
    { label: 'Delete…', symbol: 'trash', destructive: true, run: () => askDelete(connector) },
  ].filter(Boolean);
}

export function restart(connector) {
  return change(connector, 'POST', '/restart', 'Restarting');
}

async function change({ name, call }, method, path, doing) {
  await call(method, path);
  toast(`${doing} ${name}.`);
  await cluster.refresh();
}

function askStop(connector) {
  openDialog({
    title: `Stop ${connector.name}?`,
    content: h('p', 'It publishes nothing until it is resumed, and then goes on from its position. MySQL has to keep its binlog until then.'),
    verb: 'Stop connector',
    destructive: true,
    action: () => change(connector, 'PUT', '/stop', 'Stopping'),
  });
}

function askDelete({ name, call }) {
  openDialog({
    title: `Delete ${name}?`,
    content: h('p', 'It stops, and its config is gone for good. Its topics and its position stay, so a new connector with this name and topic prefix goes on from there.'),
    verb: 'Delete connector',
    destructive: true,
    async action() {
      await call('DELETE', '');
      toast(`Deleted ${name}.`);
      location.hash = HOME;
      await cluster.refresh();
    },
  });
}
