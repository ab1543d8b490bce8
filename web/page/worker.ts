// One engine in a worker. Its first message is the compiled module, and each later one a call into the npm package.

import * as allot from "../package/src/browser.js";
import type { Outcome } from "./engine.js";
import * as workbench from "./workbench.js";
import type { Rules } from "./workbench.js";

interface Call {
  /** With rules, `name` is a method of `RuleSet`; without, a function of the package or the workbench. */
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

async function answer(call: Call, site?: string): Promise<Outcome> {
  try {
    if (site !== undefined) {
      await allot.init();
      loaded?.rules.free();
      loaded = undefined;
      workbench.takeSite(site);
    }
    const owner = call.rules ? await ruleSet(call.rules) : { ...allot, ...workbench };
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

/** A call as JSON, the histories, and the site if it is new. */
type Message = [string, Map<number, File>, string?];

onmessage = async ({ data }: MessageEvent<WebAssembly.Module | Message>) => {
  if (!Array.isArray(data)) return allot.init(data);
  const [request, held, site] = data as Message;
  held.forEach((file, number) => workbench.heldFiles.set(number, file));
  postMessage(await answer(JSON.parse(request) as Call, site));
};
