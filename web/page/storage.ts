// What outlives the page: saved work, the theme, and the link in the address bar.

// Several playgrounds may share an origin, each under its own path.
const keyOf = (what: string): string => `allot ${what} ${new URL(".", location.href).pathname}`;
const THEME = "allot theme";
const SAVE_DELAY_MS = 400;

/** Browsers that block storage throw on any use of it. */
function read(key: string): string | undefined {
  try {
    return localStorage.getItem(key) ?? undefined;
  } catch {
    return undefined;
  }
}

function write(key: string, text: string): boolean {
  try {
    localStorage.setItem(key, text);
    return true;
  } catch {
    return false;
  }
}

/** What this tab last read or wrote, by what it is. */
const known = new Map<string, string | undefined>();

export function stored(what: string): string | undefined {
  return known.set(what, read(keyOf(what))).get(what);
}

export function store(what: string, text: string): boolean {
  const isWritten = write(keyOf(what), text);
  if (isWritten) known.set(what, text);
  return isWritten;
}

/** Keeps what this version cannot read, so that saving does not destroy it. */
export function setAside(what: string): void {
  write(`${keyOf(what)} (unreadable)`, read(keyOf(what)) ?? "");
}

let saveNow: (() => void) | undefined;
let saveTimer: number | undefined;

export function saveSoon(): void {
  clearTimeout(saveTimer);
  saveTimer = window.setTimeout(flush, SAVE_DELAY_MS);
}

function flush(): void {
  if (saveTimer === undefined) return;
  clearTimeout(saveTimer);
  saveTimer = undefined;
  saveNow?.();
}

/** `changed` hears what other tabs store, at the latest just before `save`, so that no tab writes over newer work. */
export function keepWork(save: () => void, changed: (what: string, text: string) => void): void {
  const catchUp = (): void => {
    for (const [what, old] of known) {
      const text = stored(what);
      if (text && text !== old) changed(what, text);
    }
  };
  saveNow = () => {
    catchUp();
    save();
  };
  addEventListener("pagehide", flush);
  addEventListener("blur", flush);
  document.addEventListener("visibilitychange", flush);
  addEventListener("storage", catchUp);
  addEventListener("pageshow", catchUp);
}

/** Calls back with each fragment that the page is opened with, and takes it out of the address bar. */
export function watchFragment(opened: (fragment: string) => void): void {
  const take = (): void => {
    const fragment = location.hash.slice(1);
    // That of `allot play` is for sites.ts.
    if (!fragment || fragment.startsWith("site=")) return;
    history.replaceState(null, "", linkTo(""));
    opened(fragment);
  };
  addEventListener("hashchange", take);
  take();
}

export function linkTo(fragment: string): string {
  return Object.assign(new URL(location.href), { hash: fragment }).href;
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

export function applyTheme(theme = read(THEME)): void {
  document.documentElement.dataset.theme = theme ?? (prefersDark.matches ? "dark" : "light");
}
prefersDark.addEventListener("change", () => applyTheme());

export function toggleTheme(): void {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  write(THEME, theme);
  applyTheme(theme);
}
