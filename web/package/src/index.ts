// The package's public face. Each call only converts: the work is the engine's, in web/engine.

import * as engine from "../../generated/engine.js";
import type * as types from "../../generated/types.js";
import { AllotError, call, checkKeys, init, textOf, type RuleFile } from "./engine.js";
import type { Job } from "./job.js";
import { Positions, type Located } from "./positions.js";

export type * from "../../generated/types.js";
export { AllotError, init, type EngineSource, type RuleFile } from "./engine.js";
export { History, readHistory } from "./history.js";
export type { Advice, AdviseOptions, HistoryFile, ReadHistoryOptions } from "./history.js";
export type { Job, JobData } from "./job.js";
export type { Located, Utf16Range } from "./positions.js";

export interface LoadOptions {
  /** The variables of Jinja templates, as an object, as YAML, or as files of which later ones win. */
  variables?: Record<string, unknown> | string | readonly RuleFile[];
}

export interface DecideOptions {
  /** Whether rules' draws are random. If not, each gives its likeliest outcome. Only `decide` is by default. */
  random?: boolean;
  /** Makes the draws random but repeatable. */
  seed?: number;
}

/** These sit over the destination's own `render` key. */
export interface RenderSettings {
  /** Leaves out what the target cannot express, with a warning, instead of refusing. */
  lossy?: boolean;
  slurm_gpus?: "gres" | "gpus";
  /** Nextflow's executor. By default, the one that the destination's `runner` names. */
  executor?: string;
  /** The engine that Nextflow starts containers with. */
  container?: string;
  /** The image of the Kubernetes Pod. */
  image?: string;
}

export interface Pipeline {
  /** The pipeline's `.nf` and `.config` files, each named by its path from the pipeline's folder. */
  files?: readonly { name: string; text: string }[];
  /** The names of those `files` that the run is given with `-c`. `nextflow.config` is read anyway. */
  configs?: readonly string[];
  /** The profiles that the run will have. */
  profiles?: readonly string[];
  /** The parameters that the run will have. */
  params?: Record<string, unknown>;
  /** The text of more `.nf` files. */
  scripts?: readonly string[];
  /** More processes, by name. */
  processes?: readonly string[];
  /** How often every task that is killed is tried in all. By default that is left to the pipeline. */
  attempts?: number;
}

function surroundings(options: DecideOptions = {}, randomByDefault = false): object {
  checkKeys(options, ["random", "seed"]);
  if (options.random === false && options.seed !== undefined) throw new AllotError("a `seed` needs random draws");
  const seed = options.seed ?? ((options.random ?? randomByDefault) ? Math.floor(Math.random() * 2 ** 53) : undefined);
  return { seed, milliseconds: Date.now() };
}

/** Loaded rules. Wherever a job is taken, its JSON or YAML text will do too. */
export class RuleSet {
  #rules?: engine.Rules;
  readonly #files: readonly RuleFile[];
  readonly #positions: Positions;

  /** @internal */
  constructor(files: readonly RuleFile[], variables: string, earlier?: engine.Rules) {
    this.#rules = call(files, () => earlier?.reload(files, variables) ?? new engine.Rules(files, variables));
    this.#files = files.map(({ name, text }) => ({ name, text }));
    this.#positions = new Positions(this.#files);
  }

  /** What {@link load} gives for these files, but sooner after a small edit. This rule set stays as it is. */
  reload(files: readonly RuleFile[], options: LoadOptions = {}): RuleSet {
    checkKeys(options, ["variables"]);
    return new RuleSet(files, textOf(options.variables), this.#rules);
  }

  /** What loading found doubtful. */
  get warnings(): Located<types.Diagnostic>[] {
    return this.#located<types.Diagnostic[]>((rules) => rules.warnings());
  }

  /** What the job gets. A malformed job gets a decision too, whose `status` is `error`. */
  decide(job: Job | string, options?: DecideOptions): types.Decision {
    return this.#ask((rules) => rules.decide(textOf(job), surroundings(options, true)));
  }

  /** The decision, with the entries, rules and destinations behind it and the line that set each value. */
  explain(job: Job | string, options?: DecideOptions): Located<types.Explanation> {
    return this.#located<types.Explanation>((rules) => rules.explain(textOf(job), surroundings(options)));
  }

  /** Why a rule did or did not fire. Name it by its id, which several rules may share, or by `FILE:LINE`. */
  whyRule(job: Job | string, rule: string, options?: DecideOptions): Located<types.Why>[] {
    return this.#located<types.Why[]>((rules) => rules.why_rule(textOf(job), String(rule), surroundings(options)));
  }

  /** Why a destination did or did not get the job. */
  whyDestination(job: Job | string, id: string, options?: DecideOptions): Located<types.Why> {
    return this.#located<types.Why>((rules) => rules.why_destination(textOf(job), String(id), surroundings(options)));
  }

  /** The job's decision as its input grows from nothing to 2 TiB, with each threshold found to the byte. */
  sweep(job: Job | string, options?: DecideOptions): types.Sweep {
    return this.#ask((rules) => rules.sweep(textOf(job), surroundings(options)));
  }

  /** The job's decision, and the same in a scheduler's own language, or what that scheduler cannot express. */
  render(job: Job | string, target: types.Target, settings?: RenderSettings, options?: DecideOptions): types.Rendering {
    return this.#ask((rules) =>
      rules.render(textOf(job), String(target), textOf(settings ?? {}), surroundings(options)),
    );
  }

  /** A `nextflow.config` for a pipeline's processes. Use it only if `unplaced` is empty. */
  nextflowConfig(pipeline: Pipeline, settings?: RenderSettings, options?: DecideOptions): types.NextflowConfig {
    checkKeys(pipeline, ["files", "configs", "profiles", "params", "scripts", "processes", "attempts"]);
    const { files = [], configs = [], profiles = [], params = {}, scripts = [], processes = [], attempts } = pipeline;
    const given = { files, configs, profiles, params: textOf(params), scripts, processes, attempts };
    return this.#ask((rules) => rules.nextflow_config(given, textOf(settings ?? {}), surroundings(options)));
  }

  /** `answers` that take a `needs_host` job to a decision: those of a server on which nothing is going on. */
  standIns(job: Job | string): Record<string, types.Data> {
    return this.#ask((rules) => rules.stand_ins(textOf(job), surroundings()));
  }

  /** A job for which the rule that starts at this line fires, or null if none can be found. */
  jobFiring(rule: { file: string; line: number }): Job | null {
    return this.#ask((rules) => rules.job_firing(String(rule.file), rule.line, surroundings()));
  }

  /** Runs a YAML test suite against these rules, whichever files it names. */
  test(suite: RuleFile): Located<types.TestReport> {
    const report = this.#ask<types.TestReport>((rules) => rules.test(suite, surroundings()), suite);
    return new Positions([...this.#files, suite]).locate(report);
  }

  /** The suite's text, with each failed test expecting what is decided now. */
  updateTests(suite: RuleFile): string {
    return this.#ask((rules) => rules.update_tests(suite, surroundings()), suite);
  }

  /** The suite's text, with one more test that expects the job's present decision. Empty text starts a suite. */
  addTest(suite: RuleFile, name: string, job: Job | string): string {
    return this.#ask((rules) => rules.add_test(suite, String(name), textOf(job), surroundings()), suite);
  }

  /** The merged rules. */
  dump(): types.Data {
    return this.#ask((rules) => rules.dump());
  }

  /** Gives the memory back now, rather than when the garbage collector gets to it. */
  free(): void {
    this.#rules?.free();
    this.#rules = undefined;
  }

  #ask<T>(question: (rules: engine.Rules) => T, suite?: RuleFile): T {
    const rules = this.#rules;
    if (!rules) throw new AllotError("these rules have been freed; load them again");
    return call(suite ? [suite] : this.#files, () => question(rules));
  }

  #located<T>(question: (rules: engine.Rules) => T): Located<T> {
    return this.#positions.locate(this.#ask(question));
  }
}

/** Later files override earlier ones. Rejects with an {@link AllotError} that lists every fault. */
export async function load(files: readonly RuleFile[], options: LoadOptions = {}): Promise<RuleSet> {
  checkKeys(options, ["variables"]);
  await init();
  return new RuleSet(files, textOf(options.variables));
}

export interface LintOptions extends LoadOptions {
  /** The codes of checks to leave out. */
  ignore?: readonly string[];
  /** Real jobs, which show what the rules alone cannot: which tool ids and parameters exist. */
  jobs?: readonly (Job | string)[];
}

/** Every problem in the files, even in ones that cannot be loaded. */
export async function lint(
  files: readonly RuleFile[],
  options: LintOptions = {},
): Promise<Located<types.Diagnostic>[]> {
  checkKeys(options, ["variables", "ignore", "jobs"]);
  await init();
  const { variables, ignore = [], jobs } = options;
  const found: types.Diagnostic[] = call(files, () => engine.lint(files, textOf(variables), ignore, jobs?.map(textOf)));
  return new Positions(files).locate(found);
}

/** The tools, users, roles, tags and variables that the files name, and where each rule is. They may be half typed. */
export async function outline(files: readonly RuleFile[], options: LoadOptions = {}): Promise<types.Outline> {
  checkKeys(options, ["variables"]);
  await init();
  return call(files, () => engine.outline(files, textOf(options.variables)));
}

export interface DiffOptions extends LoadOptions {
  /** The variables of the old files, if they are not `variables`. */
  oldVariables?: LoadOptions["variables"];
  /** Without these, jobs are made from the rules themselves. */
  jobs?: readonly (Job | string)[];
  /** The most `changes` to list. The totals and groups still count them all. */
  maxChanges?: number;
}

/** Which jobs a change to the rules moves, resizes or breaks, grouped by cause. */
export async function diff(
  oldFiles: readonly RuleFile[],
  newFiles: readonly RuleFile[],
  options: DiffOptions = {},
): Promise<types.DiffReport & { changes: types.Change[] }> {
  checkKeys(options, ["variables", "oldVariables", "jobs", "maxChanges"]);
  await init();
  const [variables, jobs] = [textOf(options.variables), options.jobs?.map(textOf)];
  const before = call(oldFiles, () => new engine.Rules(oldFiles, textOf(options.oldVariables ?? variables)));
  try {
    const most = Math.min(options.maxChanges ?? Infinity, 2 ** 31);
    return call(newFiles, () => before.diff(new engine.Rules(newFiles, variables), jobs, most, surroundings()));
  } finally {
    before.free();
  }
}

/** The file's text, tidied. It keeps comments and never changes a decision. */
export async function format(file: RuleFile): Promise<string> {
  await init();
  return call([file], () => engine.format(file));
}

/**
 * The node types in a scheduler's listing of its machines. `text` has them as YAML: the `nodes` key, or with a
 * `destination` a rule file to load after the others.
 */
export async function inventory(
  listing: RuleFile,
  options: { destination?: string } = {},
): Promise<types.Inventory & { text: string }> {
  checkKeys(options, ["destination"]);
  await init();
  return call([listing], () => engine.inventory(listing, options.destination));
}

/** The job for an `sbatch`, `srun` or `salloc` command line or a batch script, and what of the text it leaves out. */
export async function jobFromSbatch(text: string): Promise<{ job: Job; warnings: types.Warning[] }> {
  await init();
  return call([], () => engine.job_from_sbatch(String(text)));
}

/** The JSON Schema of rule files. */
export async function schema(): Promise<Record<string, types.Data>> {
  await init();
  return engine.schema();
}

/** The documentation of every key of the rule format and every name in rule code. */
export async function reference(): Promise<types.Reference> {
  await init();
  return engine.reference();
}
