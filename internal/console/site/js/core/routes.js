// The addresses of the pages. They are in the fragment, which neither a proxy nor the browser rewrites.

export const HOME = '#/';
export const GUIDE = '#/new';
export const PASTE = '#/paste';

/** Is the address of a connector's page, or of one of its tabs. */
export function connectorPage(name, tab = '', query = {}) {
  const search = String(new URLSearchParams(query));
  return `#/connectors/${encodeURIComponent(name)}${tab && `/${tab}`}${search && `?${search}`}`;
}

/** Reads the browser's address as {page, name, tab, query}. */
export function currentRoute() {
  const [path, search] = location.hash.split('?');
  const [, page = '', name = '', tab = ''] = path.split('/');
  try {
    return { page, name: decodeURIComponent(name), tab, query: new URLSearchParams(search) };
  } catch {
    return { page: 'unknown' };
  }
}
