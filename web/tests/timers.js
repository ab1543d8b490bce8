// Runs in the page before its own code, so that no test depends on how busy the machine is.

/**
 * Gives the page `hasTimer(ms)`, which says whether a timer of at most that length is yet to run. Yew leaves the rest of
 * a slow drawing to one of no length. Those of five seconds or more, which take notices away, never run.
 */
export function watchTimers() {
  const [set, clear, pending] = [setTimeout, clearTimeout, new Map()];
  window.setTimeout = (run, delay = 0, ...given) => {
    const id = set(() => pending.delete(id) && delay < 5_000 && run(...given), delay);
    pending.set(id, delay);
    return id;
  };
  window.clearTimeout = (id) => (pending.delete(id), clear(id));
  window.hasTimer = (longest) => [...pending.values()].some((delay) => delay <= longest);
}
