// What the playground asks beyond the npm package. The build gives both the engine of web/workbench.

import type * as types from "../generated/types.js";
import { Engine } from "../generated/workbench.js";
import { AllotError, ask, bare, call, ruleFiles, useSite, withRules, type RuleFile } from "../package/src/engine.js";
import { read, type AdviseOptions, type Advice, type History } from "../package/src/history.js";

export interface Rules {
  files: RuleFile[];
  variables: string;
}

/** Why the site's tools could not be read. The rules then go without them. */
let toolsFault: unknown;
let lenient: Engine | undefined;

export function takeSite(json: string): void {
  const { tools, answers } = JSON.parse(json) as { tools: RuleFile[]; answers: string | null };
  let engine = Engine.without_rules();
  lenient?.free();
  [lenient, toolsFault] = [undefined, undefined];
  try {
    engine = call(tools, () => engine.with_tools(tools));
  } catch (fault) {
    toolsFault = fault;
  }
  useSite(engine, JSON.parse(answers ?? "null"));
}

/** Asks of the rules as far as they load, since they may be half typed. */
function askLeniently<T>({ files, variables }: Rules, name: string, keys: object): T {
  const earlier = lenient;
  lenient = call(files, () => (earlier ?? (bare() as Engine)).load_leniently(ruleFiles(files, variables)));
  earlier?.free();
  return ask(lenient, name, keys, files);
}

export const complete = (rules: Rules, at: object): types.Completions => askLeniently(rules, "complete", at);

export const hover = (rules: Rules, at: object): types.Hover | null => askLeniently(rules, "hover", at);

export function toolNames(rules: Rules): types.ToolName[] {
  if (toolsFault) throw toolsFault;
  return askLeniently(rules, "tool_names", {});
}

export function toolForm(job: string): types.ShownForm | null {
  if (toolsFault) throw toolsFault;
  return ask(bare(), "tool_form", { job });
}

export const readJob = (text: string): unknown => ask(bare(), "read_job", { file: { name: "the record", text } });

export const openSite = (files: RuleFile[]): types.OpenedSite => ask(bare(), "open_site", { files }, files);

/** The page's histories, by their numbers. */
export const heldFiles = new Map<number, File>();

type Held = { number: number; name: string }[];
let last: { from: string; history: History } | undefined;

/** Reads the page's files again only when they are other ones. */
async function historyOf(files: Held, unnamed: string, isForQueue: boolean): Promise<History> {
  const from = JSON.stringify([files, unnamed, isForQueue]);
  if (last?.from !== from) {
    last?.history.free();
    last = undefined;
    const given = files.map(({ number, name }) => ({ name, data: heldFiles.get(number) ?? "" }));
    const history = await read(given, { unnamed: unnamed || undefined }, isForQueue).catch((error: unknown) => {
      if (!(error instanceof DOMException)) throw error;
      throw new AllotError("a history is a folder, or has changed since it was opened; add it again");
    });
    last = { from, history };
  }
  return last.history;
}

export async function adviseOnHeld(files: Held, unnamed: string, options: AdviseOptions): Promise<Advice> {
  return (await historyOf(files, unnamed, false)).advise(options);
}

export async function simulateOnHeld(
  files: Held,
  rules: Rules,
  old: Rules | null,
  nodes: RuleFile | null,
): Promise<unknown> {
  const history = (await historyOf(files, "", true)).held();
  const request = { history: [], nodes, old: old && ruleFiles(old.files, old.variables) };
  const simulate = (engine: unknown): unknown => call(rules.files, () => (engine as Engine).simulate(history, request));
  return rules.files.length > 0 ? withRules(rules.files, rules.variables, simulate) : simulate(bare());
}
