// Repeats a read for as long as its page is shown.

/**
 * Calls load(signal) now, and again some time after each outcome, which goes to show(value, error). The time is
 * `every` milliseconds, or what every(value, error) returns; with none, it loads again only on demand.
 * While the tab is hidden the time is whileHidden, and without that it rests. It ends with signal.
 * The function that it returns loads at once, and drops the answer to a load that is under way.
 */
export function poll({ signal, every, whileHidden, load, show }) {
  let timer;
  let attempt;

  async function run() {
    clearTimeout(timer);
    attempt?.abort();
    if (signal.aborted) return;
    attempt = new AbortController();
    const current = AbortSignal.any([signal, attempt.signal]);
    const outcome = await load(current).then(value => [value], error => [undefined, error]);
    if (current.aborted) return;
    const pause = typeof every === 'function' ? every(...outcome) : every;
    if (pause) timer = setTimeout(runIfWanted, document.hidden && whileHidden || pause);
    show(...outcome);
  }

  function runIfWanted() {
    if (whileHidden || !document.hidden) run();
  }

  if (every) document.addEventListener('visibilitychange', runIfWanted, { signal });
  // The caller gets its function before the first load, which may refer to it.
  queueMicrotask(run);
  return run;
}
