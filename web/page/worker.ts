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
  const rules = await allot.load(from.files, { variables: from.variables });
  loaded?.rules.free();
  loaded = { from, rules };
  return rules;
}

async function answer(call: Call): Promise<Outcome> {
  try {
    const owner = call.rules ? await ruleSet(call.rules) : allot;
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

onmessage = async ({ data }: MessageEvent<WebAssembly.Module | string>) => {
  if (typeof data === "string") postMessage(await answer(JSON.parse(data) as Call));
  else await allot.init(data);
};
