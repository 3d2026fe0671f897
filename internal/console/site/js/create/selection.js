// The ticked tables, and the filter that captures just those.

import { literal } from '../core/patterns.js';

export class Selection {
  // By name: {whole, listed}. Listed are the filter's entries for the ticked tables or, in a whole database, the unticked.
  #databases = new Map();
  /** Is set if the server has databases whose names differ from ticked ones only in case, which filters ignore. */
  exactCase = false;

  #of(database) {
    if (!this.#databases.has(database)) this.tickDatabase(database, false);
    return this.#databases.get(database);
  }

  /** Ticks a database, with the tables that it will get, or unticks all of it. */
  tickDatabase(database, whole) {
    this.#databases.set(database, { whole, listed: new Set() });
  }

  /** Ticks or unticks a table from the doctor's list. */
  tick({ database, include }, ticked) {
    const { whole, listed } = this.#of(database);
    if (ticked === whole) listed.delete(include);
    else listed.add(include);
  }

  has({ database, include }) {
    const { whole, listed } = this.#of(database);
    return whole !== listed.has(include);
  }

  /** Returns the state of a database's checkbox. */
  stateOf(database) {
    const { whole, listed } = this.#of(database);
    return { checked: whole && listed.size === 0, indeterminate: listed.size > 0 };
  }

  clear() {
    this.#databases.clear();
  }

  /** Counts the whole databases, the tables left out of those, and the tables ticked one by one. */
  get counts() {
    const counts = { databases: 0, exceptions: 0, tables: 0 };
    for (const { whole, listed } of this.#databases.values()) {
      if (whole) counts.databases++;
      counts[whole ? 'exceptions' : 'tables'] += listed.size;
    }
    return counts;
  }

  get #used() {
    return [...this.#databases].filter(([, { whole, listed }]) => whole || listed.size > 0);
  }

  get firstDatabase() {
    return this.#used[0]?.[0];
  }

  /** Is a filter for the databases that would make exactCase necessary. */
  get namesakes() {
    return { 'database.include.list': this.#used.map(([database]) => `(?!${literal(database, true)}$)${literal(database)}`).join(',') };
  }

  /** Returns the connector's filters, or null if nothing is ticked. */
  get filters() {
    const used = this.#used;
    if (used.length === 0) return null;
    return {
      'database.include.list': used.map(([database]) => literal(database, this.exactCase)).join(','),
      ...used.some(([, { listed }]) => listed.size > 0) && { 'table.include.list': used.flatMap(each => entries(each, this.exactCase)).join(',') },
    };
  }
}

function entries([database, { whole, listed }], exactCase) {
  if (!whole) return [...listed];
  const unless = listed.size > 0 ? `(?!(?:${[...listed].join('|')})$)` : '';
  return `${unless}${literal(database, exactCase)}\\..*`;
}
