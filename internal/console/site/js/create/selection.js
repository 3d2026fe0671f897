// The ticked tables, and the filter that captures just those.
//
// Databases and tables are those of POST /doctor/tables, which gives each the expression that matches it alone.

import { literal } from '../core/patterns.js';

export class Selection {
  // By name: {database, whole, listed}. Listed are the expressions of the ticked tables or, in a whole database, of the unticked.
  #ticks = new Map();

  #of(database) {
    if (!this.#ticks.has(database.database)) this.tickDatabase(database, false);
    return this.#ticks.get(database.database);
  }

  get #used() {
    return [...this.#ticks.values()].filter(({ whole, listed }) => whole || listed.size > 0);
  }

  /** Ticks a database, with the tables that it will get, or unticks all of it. */
  tickDatabase(database, whole) {
    this.#ticks.set(database.database, { database, whole, listed: new Set() });
  }

  tick(database, table, ticked) {
    const { whole, listed } = this.#of(database);
    if (ticked === whole) listed.delete(table.include);
    else listed.add(table.include);
  }

  has(database, table) {
    const { whole, listed } = this.#of(database);
    return whole !== listed.has(table.include);
  }

  /** Returns the state of a database's checkbox. */
  stateOf(database) {
    const { whole, listed } = this.#of(database);
    return { checked: whole && listed.size === 0, indeterminate: listed.size > 0 };
  }

  clear() {
    this.#ticks.clear();
  }

  /** Counts the ticked tables, and the whole databases among them. */
  get counts() {
    const tablesOf = ({ database, whole, listed }) => whole ? database.tables - listed.size : listed.size;
    return { tables: this.#used.reduce((sum, each) => sum + tablesOf(each), 0), databases: this.#used.filter(each => each.whole).length };
  }

  get firstDatabase() {
    return this.#used[0]?.database.database;
  }

  /** Returns the connector's filters, or null if nothing is ticked. */
  get filters() {
    const used = this.#used;
    if (used.length === 0) return null;
    return {
      'database.include.list': used.map(({ database }) => literal(database.database, database.case_twin)).join(','),
      ...used.some(({ listed }) => listed.size > 0) && { 'table.include.list': used.flatMap(expressions).join(',') },
    };
  }
}

function expressions({ database, whole, listed }) {
  if (!whole) return [...listed];
  return listed.size > 0 ? `(?!(?:${[...listed].join('|')})$)${database.include}` : database.include;
}
