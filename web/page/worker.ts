// One engine in a worker. Its first message is the compiled module, and each later one a call into the npm package.

import * as allot from "../package/src/browser.js";
import type { Outcome } from "./engine.js";

interface Rules {
  files: allot.RuleFile[];
  variables: string;
}

interface Call {
  /** With rules, `name` is a method of `RuleSet`; without, a function of the package. */
  rules: Rules | null;
  name: string;
  arguments: unknown[] | null;
}

let loaded: { from: Rules; rules: allot.RuleSet } | undefined;

function isLoaded({ files, variables }: Rules): boolean {
  const old = loaded?.from;
  if (old?.variables !== variables || old.files.length !== files.length) return false;
  return old.files.every(({ name, text }, index) => name === files[index]?.name && text === files[index].text);
}

async function ruleSet(from: Rules): Promise<allot.RuleSet> {
  if (loaded && isLoaded(from)) return loaded.rules;
  const [earlier, options] = [loaded?.rules, { variables: from.variables }];
  const rules = earlier?.reload(from.files, options) ?? (await allot.load(from.files, options));
  // Freeing takes a while, and can wait until the answer is on its way.
  setTimeout(() => earlier?.free());
  loaded = { from, rules };
  return rules;
}

let read: { from: string; history: allot.History } | undefined;

/** Reads the page's files again only when they are other ones. */
async function adviseOnHeld(
  held: Map<number, File>,
  ...[files, unnamed, options]: [{ number: number; name: string }[], string, allot.AdviseOptions]
): Promise<allot.Advice> {
  const from = JSON.stringify([files, unnamed]);
  if (read?.from !== from) {
    read?.history.free();
    read = undefined;
    const given = files.map(({ number, name }) => ({ name, data: held.get(number) ?? "" }));
    const history = await allot.readHistory(given, { unnamed: unnamed || undefined }).catch((error: unknown) => {
      if (!(error instanceof DOMException)) throw error;
      throw new allot.AllotError("a history is a folder, or has changed since it was opened; add it again");
    });
    read = { from, history };
  }
  return read.history.advise(options);
}

async function answer(call: Call, held: Map<number, File>): Promise<Outcome> {
  try {
    const owner = call.rules ? await ruleSet(call.rules) : { ...allot, adviseOnHeld: adviseOnHeld.bind(null, held) };
    const method = Reflect.get(owner, call.name) as (...given: unknown[]) => unknown;
    return { reply: JSON.stringify({ Ok: (await method.apply(owner, call.arguments ?? [])) ?? null }), broken: false };
  } catch (error) {
    const isExpected = error instanceof allot.AllotError;
    const failure = isExpected
      ? { message: error.message, diagnostics: error.diagnostics }
      : { message: `the engine stopped (${String(error)})`, diagnostics: [] };
    return { reply: JSON.stringify({ Err: failure }), broken: !isExpected };
  }
}

onmessage = async ({ data }: MessageEvent<WebAssembly.Module | [string, Map<number, File>]>) => {
  if (Array.isArray(data)) postMessage(await answer(JSON.parse(data[0]) as Call, data[1]));
  else await allot.init(data);
};
