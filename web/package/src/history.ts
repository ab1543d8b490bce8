// Right-sizing from job history.

import * as engine from "../../generated/engine.js";
import type * as types from "../../generated/types.js";
import { AllotError, bare, call, checkKeys, defined, init, withRules } from "./engine.js";
import type { RuleFile, Variables } from "./engine.js";

/** A `Blob` or a `File`. */
interface Sliceable {
  size: number;
  slice(start: number, end: number): { arrayBuffer(): Promise<ArrayBuffer> };
}

/** A file in any format that `allot advise` reads, gzip too. A blob or a stream is never held in memory whole. */
export interface HistoryFile {
  name: string;
  data: string | Uint8Array | Sliceable | AsyncIterable<Uint8Array | string>;
}

export interface ReadHistoryOptions {
  /** The tool of the jobs that name none. */
  unnamed?: string;
  /** Told the number of bytes read so far. */
  onProgress?: (bytes: number) => void;
}

export interface AdviseOptions {
  /** The site's rules: the baseline, which the advice is worded to take effect over. */
  rules?: readonly RuleFile[];
  /** The variables of Jinja templates among them. */
  variables?: Variables;
  /** Jobs that ran after the advice was deployed. */
  later?: History;
  /** The least memory to advise, in GiB. */
  floor?: number;
  /** The least headroom, in percent. */
  margin?: number;
  /** The largest factor by which a tool's memory may change. */
  maxStep?: number;
  /** Tools to leave alone: ids, short names or patterns. */
  exclude?: readonly string[];
  /** Job names that are one tool at this site, although unrelated jobs get them by default, such as `wrap`. */
  include?: readonly string[];
  /** Change only so many tools, those that save most. */
  top?: number;
  /** How many of each tool's jobs to list, for a plot. */
  dots?: number;
  /** Whether `edits` may replace a tool's own expression. */
  replaceExpressions?: boolean;
}

export interface Advice {
  /** What `allot advise --format json` prints. */
  report: types.AdviceReport;
  /** What the backtest showed, in sentences. */
  summary: string[];
  /** Each tool whose jobs would have failed in the backtest. */
  failures: string[];
  /** The rows that were set aside, and what was assumed. */
  caveats: string[];
  text: string;
  markdown: string;
  /** A rule file to load last. */
  rules: string;
  /** The site's own files with the advice written into them, if they were given. */
  edits: types.Edits | null;
}

const CHUNK = 1 << 20;

async function* chunks(data: HistoryFile["data"]): AsyncIterable<Uint8Array> {
  if (typeof data === "string") {
    yield* chunks(new TextEncoder().encode(data));
  } else if (ArrayBuffer.isView(data)) {
    for (let at = 0; at < data.length; at += CHUNK) yield data.subarray(at, at + CHUNK);
  } else if (typeof data !== "object" || data === null) {
    throw new AllotError("expected each history file as `{ name, data }`");
  } else if (Symbol.asyncIterator in data) {
    for await (const part of data) yield* chunks(part);
  } else if (typeof data.size === "number") {
    for (let at = 0; at < data.size; at += CHUNK) yield new Uint8Array(await data.slice(at, at + CHUNK).arrayBuffer());
  } else {
    throw new AllotError("expected a history file's `data` to be text, a Uint8Array, a Blob or a stream");
  }
}

/** Past jobs, on which advice can be asked any number of times. */
export class History {
  #history?: engine.History;

  /** @internal */
  constructor(history: engine.History) {
    this.#history = history;
  }

  /** What each tool should get, with a backtest. */
  advise(options: AdviseOptions = {}): Advice {
    const tuning = ["floor", "margin", "maxStep", "exclude", "include", "top", "dots"];
    checkKeys(options, ["rules", "variables", "later", "replaceExpressions", ...tuning]);
    const { rules = [], variables, later, replaceExpressions = false, maxStep, ...rest } = options;
    if (later !== undefined && !(later instanceof History)) throw new AllotError("`later` comes from `readHistory`");
    const tuned = defined({ ...rest, max_step: maxStep });
    const request = { history: [], options: tuned, edit: true, replace_expressions: replaceExpressions };
    const advise = (it: engine.Engine): Advice =>
      call(rules, () => it.advise(this.held(), later && later.held().share(), request));
    return rules.length > 0 ? withRules(rules, variables, advise) : advise(bare());
  }

  /** Gives the memory back now, rather than when the garbage collector gets to it. */
  free(): void {
    this.#history?.free();
    this.#history = undefined;
  }

  /** @internal */
  held(): engine.History {
    if (!this.#history) throw new AllotError("this history has been freed; read it again");
    return this.#history;
  }
}

/** Reads files into one history. Rejects with an {@link AllotError} that says what a file lacks. */
export async function readHistory(files: readonly HistoryFile[], options: ReadHistoryOptions = {}): Promise<History> {
  checkKeys(options, ["unnamed", "onProgress"]);
  return read(files, options, false);
}

/** @internal */
export async function read(
  files: readonly HistoryFile[],
  options: ReadHistoryOptions,
  isForQueue: boolean,
): Promise<History> {
  await init();
  const reader = new engine.Reader(options.unnamed, isForQueue);
  try {
    let bytes = 0;
    for (const { name, data } of files) {
      reader.start(String(name));
      for await (const chunk of chunks(data)) {
        call([], () => reader.feed(chunk));
        bytes += chunk.length;
        options.onProgress?.(bytes);
      }
      call([], () => reader.end());
    }
    return new History(call([], () => reader.finish()));
  } finally {
    reader.free();
  }
}
