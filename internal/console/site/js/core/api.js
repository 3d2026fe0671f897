// Calls the worker's REST API.

// The worker gives up on a call after 25 s, and says why.
const PATIENCE_MS = 40_000;

// fetch refuses an address with a password in it, and the browser has remembered that anyway.
const root = Object.assign(new URL('..', location.href), { username: '', password: '' });

/** Is a failed call. Its status is 0 if the worker did not answer. */
export class CallError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Makes a call and returns its reply: parsed, or as it came if raw is set. A body that is a Blob is sent as it is,
 * and any other as JSON. A query's empty values are left out.
 */
export async function call(method, path, { query = {}, body, signal, raw = false, patience = PATIENCE_MS } = {}) {
  const url = new URL(path, root);
  for (const [key, value] of Object.entries(query)) {
    if (value != null && value !== '') url.searchParams.set(key, value);
  }
  let response, text;
  try {
    response = await fetch(url, {
      method,
      cache: 'no-store',
      headers: body && { 'Content-Type': 'application/json' },
      body: body instanceof Blob ? body : JSON.stringify(body),
      signal: AbortSignal.any([AbortSignal.timeout(patience), ...signal ? [signal] : []]),
    });
    text = await response.text();
  } catch {
    signal?.throwIfAborted();
    throw new CallError(0, `Nothing answers at ${root.host}.`);
  }
  // A proxy that has lost the worker answers with a page of its own.
  if (text && !response.headers.get('Content-Type')?.startsWith('application/json')) {
    throw new CallError(response.status === 401 ? 401 : 0, `Something other than the worker answered, with HTTP ${response.status}.`);
  }
  if (!response.ok) throw text ? new CallError(response.status, JSON.parse(text).message) : new CallError(0, `The answer was HTTP ${response.status}.`);
  return raw || !text ? text : JSON.parse(text);
}

/** Returns a function like call, whose paths start at one connector. */
export function callsOf(name) {
  // A browser resolves "." and ".." even if they are escaped, and many a proxy does so with slashes.
  const inQuery = /^\.\.?$|[/\\]/.test(name);
  const segment = inQuery ? '-' : encodeURIComponent(name);
  return (method, path, options = {}) => call(method, `connectors/${segment}${path}`,
    { ...options, query: { ...options.query, connector: inQuery ? name : null } });
}

/** Has the worker read a connector's file, and returns its {name, config, initial_state, lines}. */
export function readConnectorFile(text) {
  return call('POST', 'connector-files', { body: { text } });
}
