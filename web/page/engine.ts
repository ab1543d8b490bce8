// Runs the engine in workers, so that no rule can hold up the page. Each lane is one worker with its own queue.

import { heldFiles } from "./history.js";

/** A worker that is busy with a question nobody waits for is stopped after this long. */
const OVERTAKEN_MS = 2_000;
/** Slow work, once begun, competes with the decision. So it waits for a pause as long as itself, up to this. */
const LONGEST_DELAY_MS = 1_000;
const TIME_LIMIT_MS = 60_000;

interface Question {
  /** Who asks. A newer question from the same asker takes the place of this one. */
  asker: number;
  /** Called only when the question's turn comes, since most are overtaken before that. */
  request: () => string;
  settle: (reply?: string) => void;
}

/** What a worker sends back: `reply` is JSON, and `broken` says that its engine must not be used again. */
export interface Outcome {
  reply: string;
  broken: boolean;
}

let compiled: Promise<WebAssembly.Module> | undefined;

/** Compiled once for all the workers. Not streamed, because many file servers give `.wasm` the wrong media type. */
export function engineModule(): Promise<WebAssembly.Module> {
  compiled ??= fetch(new URL("engine.wasm", import.meta.url)).then(async (response) =>
    WebAssembly.compile(await response.arrayBuffer()),
  );
  return compiled;
}

const failure = (message: string): string => JSON.stringify({ Err: { message, diagnostics: [] } });

/** How long each asker's latest question took. */
const lastTook = new Map<number, number>();

/** The tools and the host's answers, as JSON. They may be large, so each worker is sent them only once. */
let site: { json: string } | undefined;

export function setSite(json: string): void {
  site = { json };
}

class Lane {
  private worker?: Worker;
  private site: typeof site;
  private waiting: Question[] = [];
  private running?: { question: Question; since: number; timer: number };

  add(question: Question): void {
    this.waiting.push(question);
    this.next();
  }

  withdraw(asker: number): void {
    for (const question of this.waiting) if (question.asker === asker) question.settle();
    this.waiting = this.waiting.filter((question) => question.asker !== asker);
    if (this.running?.question.asker !== asker) return;
    clearTimeout(this.running.timer);
    const left = this.running.since + OVERTAKEN_MS - performance.now();
    this.running.timer = window.setTimeout(() => this.finish(undefined, true), left);
  }

  private next(): void {
    const question = this.running ? undefined : this.waiting.shift();
    if (!question) return;
    const late = failure(`the engine was stopped after ${TIME_LIMIT_MS / 1000} seconds`);
    const timer = window.setTimeout(() => this.finish(late, true), TIME_LIMIT_MS);
    this.running = { question, since: performance.now(), timer };
    const request = question.request();
    engineModule().then(
      (module) => {
        if (this.running?.question !== question) return;
        const news = this.worker && this.site === site ? undefined : site?.json;
        (this.worker ??= this.start(module)).postMessage([request, heldFiles, news]);
        this.site = site;
      },
      (error: unknown) => this.finish(failure(`the engine could not be loaded (${String(error)})`), true),
    );
  }

  private start(module: WebAssembly.Module): Worker {
    const worker = new Worker(new URL("worker.js", import.meta.url));
    worker.onmessage = ({ data }: MessageEvent<Outcome>) => this.finish(data.reply, data.broken);
    worker.onerror = () => this.finish(failure("the engine could not be started; reload the page"), true);
    worker.postMessage(module);
    return worker;
  }

  private finish(reply: string | undefined, stop: boolean): void {
    if (stop) {
      this.worker?.terminate();
      this.worker = undefined;
    }
    clearTimeout(this.running?.timer);
    if (this.running) lastTook.set(this.running.question.asker, performance.now() - this.running.since);
    this.running?.question.settle(reply);
    this.running = undefined;
    this.next();
  }
}

const lanes = new Map<string, Lane>();
const delayed = new Map<number, () => void>();

/** Asks after `delay` milliseconds or more. Resolves to the reply, or to nothing if the question was withdrawn in time. */
export function ask(asker: number, lane: string, delay: number, request: () => string): Promise<string | undefined> {
  withdraw(asker);
  const queue = lanes.get(lane) ?? new Lane();
  lanes.set(lane, queue);
  return new Promise((settle) => {
    if (delay === 0) return queue.add({ asker, request, settle });
    const pause = Math.max(delay, Math.min(lastTook.get(asker) ?? 0, LONGEST_DELAY_MS));
    const timer = setTimeout(() => {
      delayed.delete(asker);
      queue.add({ asker, request, settle });
    }, pause);
    delayed.set(asker, () => {
      clearTimeout(timer);
      settle(undefined);
    });
  });
}

export function withdraw(asker: number): void {
  delayed.get(asker)?.();
  delayed.delete(asker);
  for (const lane of lanes.values()) lane.withdraw(asker);
}

/** The app's askers count up from nothing. */
const OWN_ASKERS = { complete: -1, hover: -2, openSite: -3 };

/** Calls a function of the workbench for the page itself. It gives nothing if a later call overtook it. */
export async function callWorkbench<T>(name: keyof typeof OWN_ASKERS, ...given: unknown[]): Promise<T | undefined> {
  const request = (): string => JSON.stringify({ rules: null, name, arguments: given });
  const reply = await ask(OWN_ASKERS[name], name === "openSite" ? "history" : "live", 0, request);
  const { Ok, Err } = JSON.parse(reply ?? "{}") as { Ok?: T; Err?: { message: string } };
  if (Err) throw new Error(Err.message);
  return Ok;
}
