// Starting the WebAssembly engine, and what crosses into and out of it.

import instantiate, { Engine } from "../../generated/engine.js";
import type { Diagnostic } from "../../generated/types.js";
import { Positions, type Located } from "./positions.js";

/** A rule file. One whose name ends in `.j2` is a Jinja template. */
export interface RuleFile {
  name: string;
  text: string;
}

/** Input that cannot be used. */
export class AllotError extends Error {
  override name = "AllotError";

  constructor(
    message: string,
    /** Empty if the fault has no place in a file. */
    readonly diagnostics: Located<Diagnostic>[] = [],
  ) {
    super(message);
  }
}

/** The bytes of `allot/engine.wasm`, or a `WebAssembly.Module` compiled from them. */
export type EngineSource = ArrayBuffer | ArrayBufferView | object;

let find: () => Promise<EngineSource>;
let started: Promise<void> | undefined;

export function findEngineWith(finder: typeof find): void {
  find = finder;
}

async function start(given?: EngineSource): Promise<void> {
  const source = given ?? (await find());
  const module = source instanceof WebAssembly.Module ? source : await WebAssembly.compile(source as BufferSource);
  await instantiate({ module_or_path: module });
}

/** Starts the engine. Every function does so itself: call this first only to supply the engine from elsewhere. */
export function init(source?: EngineSource): Promise<void> {
  return (started ??= start(source).catch((error: unknown) => {
    started = undefined;
    throw error;
  }));
}

/** Calls the engine, which throws plain objects, and turns those into errors placed in `files`. */
export function call<T>(files: readonly RuleFile[], engine: () => T): T {
  try {
    return engine();
  } catch (thrown) {
    if (thrown instanceof Error) throw thrown;
    const { message, diagnostics } = thrown as { message: string; diagnostics: Diagnostic[] };
    throw new AllotError(message, new Positions(files).locate(diagnostics));
  }
}

let withoutRules: Engine | undefined;
let siteAnswers: unknown;

/** For the playground: all later rules are loaded from this engine, which has a site's tools. @internal */
export function useSite(engine: Engine, answers: unknown): void {
  withoutRules?.free();
  [withoutRules, siteAnswers] = [engine, answers];
}

/** An engine with no rules, for the requests that need none and to load others from. @internal */
export function bare(): Engine {
  return (withoutRules ??= Engine.without_rules());
}

/** The keys that have a value, since the engine takes `undefined` for `null`. */
export function defined(keys: object): object {
  return Object.fromEntries(Object.entries(keys).filter(([, value]) => value !== undefined));
}

/** Sends one request of the engine's API, whose faults are placed in `files`. @internal */
export function ask<T>(engine: Engine, name: string, keys: object, files: readonly RuleFile[] = []): T {
  return call(files, () => engine.ask(name, defined(keys)));
}

export type Variables = Record<string, unknown> | string | readonly RuleFile[];

/** A file with no other keys than the engine takes. */
export function plain(file: RuleFile): RuleFile {
  return { name: file?.name, text: file?.text };
}

/** Rule files as the engine takes them. */
export function ruleFiles(files: readonly RuleFile[], variables?: Variables): object {
  return {
    files: Array.isArray(files) ? files.map(plain) : files,
    variables: Array.isArray(variables) ? variables.map(plain) : textOf(variables),
    answers: siteAnswers,
  };
}

/** Lends `use` an engine with these rules. @internal */
export function withRules<T>(files: readonly RuleFile[], variables: Variables | undefined, use: (it: Engine) => T): T {
  const engine = call(files, () => bare().load(ruleFiles(files, variables)));
  try {
    return use(engine);
  } finally {
    engine.free();
  }
}

/** JSON alone would turn these into `{}` or `null` without a word. */
function faithfully(key: string, value: unknown): unknown {
  if (value instanceof Set) return { $set: [...value] };
  if (value instanceof Map) return Object.fromEntries(value);
  if (typeof value === "number" && !Number.isFinite(value)) throw new AllotError(`\`${key}\` is ${value}`);
  return value;
}

/** A document as the engine reads it: text is JSON or YAML already. */
export function textOf(document: unknown): string {
  return typeof document === "string" ? document : (JSON.stringify(document, faithfully) ?? "null");
}

export function checkKeys(options: object, known: string[]): void {
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new AllotError(`there is no option \`${unknown}\`; there are ${known.join(", ")}`);
}
