// What the guide has gathered. It lives in memory alone, since it holds a password.

import { Selection } from './selection.js';

// Far above the ids that people give their servers, and so many that two connectors will not draw the same.
const FIRST_SERVER_ID = 100_000_000;

export class Draft {
  name = '';
  connection = {};
  selection = new Selection();
  start = {};
  /** Is a whole config, which stands in for the connection, the selection and the start. */
  pasted;
  initialState;
  /** Holds the fixes that were applied, which win over the rest. An empty value removes its property. */
  fixes = {};
  #serverId = String(FIRST_SERVER_ID + Math.floor(Math.random() * 8 * FIRST_SERVER_ID));

  /** Is the config for looking at the server before the rest is chosen. */
  get probe() {
    return { ...withoutEmpty(this.#identity), name: 'new-connector', 'topic.prefix': 'new-connector' };
  }

  get config() {
    const config = { ...this.pasted ?? withoutEmpty({ name: this.name, ...this.#identity, ...this.selection.filters, ...this.start }) };
    for (const key of Object.keys(this.fixes)) delete config[key];
    return { ...config, ...withoutEmpty(this.fixes) };
  }

  get #identity() {
    return { 'connector.class': 'io.debezium.connector.mysql.MySqlConnector', ...this.connection, 'database.server.id': this.#serverId };
  }
}

function withoutEmpty(properties) {
  return Object.fromEntries(Object.entries(properties).filter(([, value]) => value !== ''));
}
