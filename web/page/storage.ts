// What outlives the page: saved work, the theme, and the link in the address bar.

// Several playgrounds may share an origin, each under its own path.
const WORK = `allot work ${new URL(".", location.href).pathname}`;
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

export const savedWork = (): string | undefined => read(WORK);

/** Keeps work that this version cannot read, so that saving does not destroy it. */
export function setSavedWorkAside(): void {
  write(`${WORK} (unreadable)`, read(WORK) ?? "");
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

/** `changed` hears what other tabs save, so that an old tab never writes over newer work. */
export function keepWork(encode: () => string, failed: () => void, changed: (text: string) => void): void {
  saveNow = () => write(WORK, encode()) || failed();
  addEventListener("pagehide", flush);
  document.addEventListener("visibilitychange", flush);
  addEventListener("storage", ({ key, newValue }) => {
    if (key === WORK && newValue) changed(newValue);
  });
}

/** Calls back with each fragment that the page is opened with, and takes it out of the address bar. */
export function watchFragment(opened: (fragment: string) => void): void {
  const take = (): void => {
    const fragment = location.hash.slice(1);
    if (!fragment) return;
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
