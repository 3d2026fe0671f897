// Changes to a connector's position, which the worker takes only while the connector is stopped.

import { cluster } from '../core/cluster.js';

/** Stops a connector, runs move(), and leaves it stopped. A refusal has changed nothing, so it then goes back to what it was doing. */
export async function whileStopped({ name, call }, move) {
  const { state } = cluster.connector(name) ?? {};
  await call('PUT', '/stop');
  try {
    await move();
  } catch (error) {
    if (error.status !== 400) throw new Error(`${error.message}\nThe connector stays stopped. Look at its position before you resume it.`, { cause: error });
    if (state !== 'STOPPED') await call('PUT', state === 'PAUSED' ? '/pause' : '/resume');
    throw error;
  } finally {
    await cluster.refresh();
  }
}
