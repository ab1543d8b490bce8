// Files on their way into and out of the page.

import { zipSync } from "fflate";

import { isBusy } from "./attention.js";
import { hold, isHistory } from "./history.js";

/** The engine's limit on a whole rule set. */
export const MAX_BYTES = 16 << 20;
export const TOO_LARGE = `it is larger than ${MAX_BYTES >> 20} MiB`;

/** A file, or its name and why there is none, and its place among those that were asked for with it. */
export interface Arrival {
  file: File;
  problem?: string;
  place: number;
}

interface App {
  receive(
    name: string,
    bytes: Uint8Array,
    problem: string | undefined,
    request: number | undefined,
    place: number,
  ): void;
  /** Says that there are no more files for now. */
  admit(isBusy: boolean): void;
  loading(json: string): void;
}

let app: App | undefined;
let takeFolder: ((dropped: DataTransferItem) => void) | undefined;

export function watchFolders(take: typeof takeFolder): void {
  takeFolder = take;
}

export const showLoading = (json: string): void => app?.loading(json);

/** Hands files to the app together. Those of a numbered `request` arrive when the user may have gone on to other work. */
export async function deliver(arrivals: Arrival[], request?: number, target?: EventTarget | null): Promise<void> {
  const histories: File[] = [];
  const others: Parameters<App["receive"]>[] = [];
  for (const { file, problem, place } of arrivals) {
    if (!problem && (await isHistory(file, target))) {
      histories.push(file);
      continue;
    }
    const bytes = file.size > MAX_BYTES ? undefined : await file.arrayBuffer().catch(() => undefined);
    const unread = file.size > MAX_BYTES ? TOO_LARGE : "it is a folder, or cannot be read";
    others.push([file.name, new Uint8Array(bytes ?? []), bytes ? problem : unread, request, place]);
  }
  hold(histories);
  for (const other of others) app?.receive(...other);
  app?.admit(request !== undefined && isBusy());
}

const inOrder = (files: FileList | null): Arrival[] => [...(files ?? [])].map((file, place) => ({ file, place }));

export function pickFiles(): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => deliver(inOrder(input.files));
  input.click();
}

/** Takes files that are dropped or pasted anywhere but on an element with `data-own-files`. */
export function watchFiles(receive: App["receive"], admit: App["admit"], loading: App["loading"]): void {
  app = { receive, admit, loading };
  const isOurs = (event: Event, data: DataTransfer | null): data is DataTransfer =>
    !!data?.types.includes("Files") && !(event.target instanceof Element && event.target.closest("[data-own-files]"));
  const highlight = (on: boolean): boolean => document.body.classList.toggle("dropping", on);
  const take = (event: Event, data: DataTransfer | null): void => {
    highlight(false);
    if (!isOurs(event, data)) return;
    event.preventDefault();
    event.stopPropagation();
    const [only, ...others] = data.items;
    if (only?.webkitGetAsEntry()?.isDirectory && others.length === 0) return takeFolder?.(only);
    void deliver(inOrder(data.files), undefined, event.target);
  };
  addEventListener("dragover", (event) => {
    if (highlight(isOurs(event, event.dataTransfer))) event.preventDefault();
  });
  addEventListener("dragleave", () => highlight(false));
  addEventListener("drop", (event) => take(event, event.dataTransfer), true);
  addEventListener("paste", (event) => take(event, event.clipboardData), true);
}

export function download(name: string, content: string | Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** `bytes` has the files end to end, and `listing` is JSON of each one's name and size. */
export function downloadZip(name: string, listing: string, bytes: Uint8Array): void {
  let end = 0;
  const files = (JSON.parse(listing) as [string, number][]).map(([path, size]) => [
    path,
    bytes.subarray(end, (end += size)),
  ]);
  download(name, new Uint8Array(zipSync(Object.fromEntries(files))));
}

/** Resolves to whether the browser allowed it. */
export async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}
