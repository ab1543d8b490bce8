// Files on their way into and out of the page.

import { withoutHistories } from "./history.js";

/** The engine's limit on a whole rule set. */
const MAX_BYTES = 16 << 20;
const TOO_LARGE = `it is larger than ${MAX_BYTES >> 20} MiB`;

/** Takes a file's name and bytes, or its name and why it could not be read. */
type Receiver = (name: string, bytes: Uint8Array, problem?: string) => void;

async function deliver(files: Iterable<File>, receive: Receiver): Promise<void> {
  for (const file of [...files]) {
    const bytes = file.size > MAX_BYTES ? undefined : await file.arrayBuffer().catch(() => undefined);
    const problem = file.size > MAX_BYTES ? TOO_LARGE : "it is a folder, or cannot be read";
    receive(file.name, new Uint8Array(bytes ?? []), bytes ? undefined : problem);
  }
}

export function pickFiles(receive: Receiver): Promise<void> {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  return new Promise((resolve) => {
    input.onchange = () => resolve(deliver(withoutHistories(input.files ?? []), receive));
    input.oncancel = () => resolve();
    input.click();
  });
}

/** Takes files that are dropped or pasted anywhere but on an element with `data-own-files`. */
export function watchFiles(receive: Receiver): void {
  const isOurs = (event: Event, data: DataTransfer | null): data is DataTransfer =>
    !!data?.types.includes("Files") && !(event.target instanceof Element && event.target.closest("[data-own-files]"));
  const highlight = (on: boolean): boolean => document.body.classList.toggle("dropping", on);
  const take = (event: Event, data: DataTransfer | null): void => {
    highlight(false);
    if (!isOurs(event, data)) return;
    event.preventDefault();
    event.stopPropagation();
    void deliver(withoutHistories(data.files, event.target), receive);
  };
  addEventListener("dragover", (event) => {
    if (highlight(isOurs(event, event.dataTransfer))) event.preventDefault();
  });
  addEventListener("dragleave", () => highlight(false));
  addEventListener("drop", (event) => take(event, event.dataTransfer), true);
  addEventListener("paste", (event) => take(event, event.clipboardData), true);
}

/** The address of the file itself, given that of GitHub's or GitLab's page about it. */
function rawAddress(url: URL): URL {
  const [, repository, path] = /^(\/[^/]+\/[^/]+)\/(?:blob|raw)(\/.+)$/.exec(url.pathname) ?? [];
  if (url.host === "github.com" && path) return new URL(`https://raw.githubusercontent.com${repository}${path}`);
  return new URL(url.href.replace("/-/blob/", "/-/raw/"));
}

async function fetchBytes(url: URL): Promise<ArrayBuffer> {
  const response = await fetch(url, { credentials: "omit", referrerPolicy: "no-referrer" }).catch(() => {
    throw new Error("the server cannot be reached, or does not let other sites read it. Download it and drop it here");
  });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  if (response.headers.get("content-type")?.includes("text/html")) throw new Error("it is a web page, not a rule file");
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, out) {
      size += chunk.length;
      if (size > MAX_BYTES) out.error(new Error(TOO_LARGE));
      else out.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(bounded)).arrayBuffer().catch(() => {
    throw new Error(size > MAX_BYTES ? TOO_LARGE : "the download broke off");
  });
}

export async function fetchFile(address: string, receive: Receiver): Promise<void> {
  try {
    if (!/^https?:\/\//i.test(address)) throw new Error("an address starts with https:// or http://");
    const url = rawAddress(new URL(address));
    receive(decodeURIComponent(url.pathname.split("/").pop() ?? ""), new Uint8Array(await fetchBytes(url)));
  } catch (error) {
    receive(address, new Uint8Array(), (error as Error).message);
  }
}

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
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
