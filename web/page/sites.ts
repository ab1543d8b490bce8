// A whole site on its way into the page, from a folder or from `allot play`, and its edits on their way back.

import type { OpenedSite, TextFile } from "../generated/types.js";
import { callWorkbench } from "./engine.js";
import { fetchText } from "./fetching.js";
import { MAX_BYTES, watchFolders } from "./files.js";
import { fromEntry, fromHandle, fromList, save, textOf, type Folder, type Rewritten } from "./folder.js";
import { numbered } from "./history.js";
import { linkTo } from "./storage.js";

interface Opened {
  site: OpenedSite;
  /** The names of the files that can be saved. */
  editable: string[];
  histories: File[];
  save: (edits: Rewritten[]) => Promise<unknown>;
}

/** What a site's configuration does not name is passed over unread. */
const IS_NO_TEXT = /\.(png|jpe?g|gif|svg|ico|pdf|zip|gz|bz2|xz|tar|whl|so|pyc|woff2?|mp4|bam|h5|rda?|rds)$/i;
const TOKEN = "allot play";
const savers: Opened["save"][] = [];
let tell: (json: string) => void;

const causeOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

async function open(opening: () => Promise<Opened>, isReturn = false): Promise<void> {
  document.body.setAttribute("aria-busy", "true");
  try {
    const { site, editable, histories, save } = await opening();
    const number = savers.push(save) - 1;
    tell(JSON.stringify({ Ok: { number, site, editable, held: numbered(histories), is_return: isReturn } }));
  } catch (error) {
    if (!(error instanceof DOMException && error.name === "AbortError")) tell(JSON.stringify({ Err: causeOf(error) }));
  }
  document.body.removeAttribute("aria-busy");
}

async function ofFolder(folder: Folder): Promise<Opened> {
  const [files, writable, unfetched]: [TextFile[], TextFile[], string[]] = [[], [], []];
  for (const [name, { file, handle }] of folder) {
    if (file.size > MAX_BYTES || IS_NO_TEXT.test(name)) continue;
    const { text, mark } = await textOf(file);
    if (!text.includes("\0")) files.push({ name, text });
    if (handle && mark !== null) writable.push({ name, text });
  }
  let site = await callWorkbench<OpenedSite>("openSite", files);
  for (const name of site?.urls ?? []) {
    await fetchText(name).then(
      (text) => files.push({ name, text }),
      (error: unknown) => unfetched.push(`${name} is left out, so decisions may be wrong: ${causeOf(error)}`),
    );
  }
  if (site && site.urls.length > unfetched.length) site = await callWorkbench<OpenedSite>("openSite", files);
  if (!site) throw new DOMException("another folder was opened", "AbortError");
  site.notes.unshift(...unfetched);
  const isWhole = ({ name, text }: TextFile): boolean => writable.some((it) => it.name === name && it.text === text);
  const editable = [...site.rules, ...site.variables, ...site.tests].filter(isWhole).map(({ name }) => name);
  const isHistory = (path: string): boolean => site.histories.some((own) => `${path}/`.startsWith(`${own}/`));
  const histories = [...folder].filter(([path]) => isHistory(path)).map(([, { file }]) => file);
  return { site, editable, histories, save: (edits) => save(folder, edits) };
}

async function ofServer(token: string): Promise<Opened> {
  const request = async (path: string, body?: string): Promise<Response> => {
    const options = { method: body ? "POST" : "GET", body, headers: { authorization: `Bearer ${token}` } };
    const response = await fetch(path, options).catch(() => Promise.reject(new Error("`allot play` has stopped.")));
    if (!response.ok) throw new Error(await response.text());
    return response;
  };
  const { site, editable } = (await (await request("site")).json()) as Opened;
  const history = async (name: string, index: number): Promise<File> =>
    new File([await (await request(`site/history/${index}`)).blob()], name);
  const histories = await Promise.all(site.histories.map(history));
  return { site, editable, histories, save: (edits) => request("site", JSON.stringify(edits)) };
}

/** The token leaves the address bar, and is kept for as long as the tab is. */
function openServed(isFirst: boolean): void {
  const given = /^#site=(\w+)$/.exec(location.hash)?.[1];
  let token = given;
  try {
    if (given) sessionStorage.setItem(TOKEN, given);
    else if (isFirst && !location.hash) token = sessionStorage.getItem(TOKEN) ?? undefined;
  } catch {
    // A browser that blocks storage only forgets the site when the page is loaded again.
  }
  if (given) history.replaceState(null, "", linkTo(""));
  if (token) void open(() => ofServer(token), true);
}

export function watchSites(opened: typeof tell): void {
  tell = opened;
  watchFolders((dropped) => {
    // Both must be asked for before the drop is over.
    const handle = (
      dropped as { getAsFileSystemHandle?(): Promise<FileSystemDirectoryHandle | null> }
    ).getAsFileSystemHandle?.();
    const entry = dropped.webkitGetAsEntry() as FileSystemDirectoryEntry;
    void open(async () =>
      ofFolder(await Promise.resolve(handle).then((it) => (it ? fromHandle(it) : fromEntry(entry)))),
    );
  });
  addEventListener("hashchange", () => openServed(false));
  openServed(true);
}

export function pickFolder(): void {
  const { showDirectoryPicker } = window as { showDirectoryPicker?: () => Promise<FileSystemDirectoryHandle> };
  if (showDirectoryPicker)
    return void open(async () => ofFolder(await fromHandle(await showDirectoryPicker.call(window))));
  const input = Object.assign(document.createElement("input"), { type: "file", webkitdirectory: true });
  input.onchange = () => open(async () => ofFolder(fromList(input.files)));
  input.click();
}

/** Resolves to why not, if the edits could not be saved. */
export async function saveToSite(number: number, edits: string): Promise<string | undefined> {
  return savers[number]?.(JSON.parse(edits) as Rewritten[]).then(() => undefined, causeOf);
}
