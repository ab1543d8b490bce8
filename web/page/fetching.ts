// Fetching files from URLs: all at once, so that a slow one holds up no other, and each until it is cancelled.

import { deliver, MAX_BYTES, showLoading, TOO_LARGE, type Arrival } from "./files.js";

/** How long the files that have arrived wait for the rest, so as to be added together. */
const PATIENCE_MS = 1_000;

interface Loading {
  number: number;
  address: string;
  bytes: number;
  control: AbortController;
}

const loading = new Set<Loading>();
let unloaded: string[] = [];
let lastNumber = 0;

const report = (): void => showLoading(JSON.stringify([...loading]));

/** The address of the file itself, given that of GitHub's or GitLab's page about it. */
function rawAddress(url: URL): URL {
  const [, repository, path] = /^(\/[^/]+\/[^/]+)\/(?:blob|raw)(\/.+)$/.exec(url.pathname) ?? [];
  if (url.host === "github.com" && path) return new URL(`https://raw.githubusercontent.com${repository}${path}`);
  return new URL(url.href.replace("/-/blob/", "/-/raw/"));
}

export async function fetchText(address: string): Promise<string> {
  const control = new AbortController();
  const timer = setTimeout(() => control.abort(), 30_000);
  return (await fetchFile({ number: 0, address, bytes: 0, control }).finally(() => clearTimeout(timer))).text();
}

async function fetchFile(own: Loading): Promise<File> {
  if (!/^https?:\/\//i.test(own.address)) throw new Error("an address starts with https:// or http://");
  const url = rawAddress(new URL(own.address));
  const options = { credentials: "omit", referrerPolicy: "no-referrer", signal: own.control.signal } as const;
  const response = await fetch(url, options).catch(() => {
    throw new Error("the server cannot be reached, or does not let other sites read it. Download it and drop it here");
  });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  if (response.headers.get("content-type")?.includes("text/html")) throw new Error("it is a web page, not a rule file");
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, out) {
      own.bytes += chunk.length;
      if (own.bytes > MAX_BYTES) out.error(new Error(TOO_LARGE));
      else out.enqueue(chunk);
      report();
    },
  });
  const bytes = await new Response(response.body?.pipeThrough(bounded)).arrayBuffer().catch(() => {
    throw new Error(own.bytes > MAX_BYTES ? TOO_LARGE : "the download broke off");
  });
  return new File([bytes], decodeURIComponent(url.pathname.split("/").pop() ?? ""));
}

export function fetchFiles(typed: string): void {
  const addresses = typed.split(/\s+/).filter(Boolean);
  const request = ++lastNumber;
  const arrived: Arrival[] = [];
  let left = addresses.length;
  let timer: number | undefined;
  const handOver = (): void => {
    clearTimeout(timer);
    timer = undefined;
    void deliver(
      arrived.splice(0).sort((one, other) => one.place - other.place),
      request,
    );
  };
  unloaded = addresses;
  addresses.forEach(async (address, place) => {
    const own = { number: ++lastNumber, address, bytes: 0, control: new AbortController() };
    loading.add(own);
    try {
      arrived.push({ place, file: await fetchFile(own) });
      unloaded = unloaded.filter((other) => other !== address);
    } catch (error) {
      if (!own.control.signal.aborted)
        arrived.push({ place, file: new File([], address), problem: (error as Error).message });
    }
    loading.delete(own);
    report();
    if (--left === 0) handOver();
    else timer ??= window.setTimeout(handOver, PATIENCE_MS);
  });
  report();
}

export function cancelFetch(number: number): void {
  for (const own of loading) if (own.number === number) own.control.abort();
}

/** The addresses last typed that have given no file, one a line. */
export const unloadedAddresses = (): string => unloaded.join("\n");
