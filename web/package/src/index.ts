// The package's public face. Each call only converts: the work is the engine's, in web/engine.

import type { Job } from "../../generated/types.js";
import type * as types from "../../generated/types.js";
import { DecidingRules } from "./deciding-rules.js";
import { about, seedOf, type DecideOptions } from "./draws.js";
import { ask, bare, checkKeys, init, plain, ruleFiles, textOf, withRules } from "./engine.js";
import type { RuleFile, Variables } from "./engine.js";
import { Positions, type Located } from "./positions.js";

export type * from "../../generated/types.js";
export type { DecideOptions } from "./draws.js";
export { AllotError, init, type EngineSource, type RuleFile } from "./engine.js";
export { History, readHistory } from "./history.js";
export type { Advice, AdviseOptions, HistoryFile, ReadHistoryOptions } from "./history.js";
export type { Located, Utf16Range } from "./positions.js";

export interface LoadOptions {
  /** The variables of Jinja templates, as an object, as YAML, or as files of which later ones win. */
  variables?: Variables;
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

export interface ToolOptions {
  /** The site's tools: Galaxy's XML with its macros, saved answers of `/api/tools` and lock files, named by their paths. */
  tools?: readonly RuleFile[];
}

export interface QueryOptions extends ToolOptions {
  /** Keeps the rows for which this expression, in the rules' language, is true. */
  where?: string;
  /** The ids of destinations to drain. */
  without?: readonly string[];
  /** Whose jobs they are. By default, those of a signed-in user who has no entry. */
  user?: string;
  roles?: readonly string[];
}

function dataOf(document: unknown): unknown {
  return JSON.parse(textOf(document ?? {}));
}

/** Loaded rules. Wherever a job is taken, its JSON or YAML text will do too. */
export class RuleSet extends DecidingRules {
  /** What {@link load} gives for these files, but sooner after a small edit. This rule set stays as it is. */
  reload(files: readonly RuleFile[], options: LoadOptions = {}): RuleSet {
    checkKeys(options, ["variables"]);
    return new RuleSet(files, options.variables, this.engine);
  }

  /** Why a rule did or did not fire. Name it by its id, which several rules may share, or by `FILE:LINE`. */
  whyRule(job: Job | string, rule: string, options?: DecideOptions): Located<types.Why>[] {
    return this.#why({ ...about(job, options), rules: [String(rule)] });
  }

  /** Why a destination did or did not get the job. */
  whyDestination(job: Job | string, id: string, options?: DecideOptions): Located<types.Why> {
    return this.#why({ ...about(job, options), destinations: [String(id)] })[0] as Located<types.Why>;
  }

  /** The job's decision as its input grows from nothing to 2 TiB, with each threshold found to the byte. */
  sweep(job: Job | string, options?: DecideOptions): types.Sweep {
    return this.ask("sweep", about(job, options));
  }

  /** The job's decision, and the same in a scheduler's own language, or what that scheduler cannot express. */
  render(job: Job | string, target: types.Target, settings?: RenderSettings, options?: DecideOptions): types.Rendering {
    return this.ask("render", { ...about(job, options), target: String(target), settings: dataOf(settings) });
  }

  /** A `nextflow.config` for a pipeline's processes. Use it only if `unplaced` is empty. */
  nextflowConfig(pipeline: Pipeline, settings?: RenderSettings, options?: DecideOptions): types.NextflowConfig {
    checkKeys(pipeline, ["files", "configs", "profiles", "params", "scripts", "processes", "attempts"]);
    const [files, params] = [pipeline.files?.map(plain), dataOf(pipeline.params)];
    return this.ask("nextflow", { ...pipeline, files, params, settings: dataOf(settings), seed: seedOf(options) });
  }

  /** `answers` that take a `needs_host` job to a decision: those of a server on which nothing is going on. */
  standIns(job: Job | string): Record<string, types.Data> {
    return this.ask("idle_answers", { job: textOf(job) });
  }

  /** A job for which the rule that starts at this line fires, or null if none can be found. */
  jobFiring(rule: { file: string; line: number }): Job | null {
    return this.ask("job_firing", { file: String(rule.file), line: rule.line });
  }

  /** What each tool gets, with a row for each condition that changes it. */
  query(options: QueryOptions = {}): types.QueryTable {
    checkKeys(options, ["tools", "where", "without", "user", "roles"]);
    return this.ask("query", { ...options, tools: options.tools?.map(plain) }, options.tools);
  }

  /** Runs a YAML test suite against these rules, whichever files it names. */
  test(suite: RuleFile): Located<types.TestReport> {
    const report = this.ask<types.TestReport>("test", { suite: plain(suite) }, [suite]);
    return new Positions([...this.files, suite]).locate(report);
  }

  /** The suite's text, with each failed test expecting what is decided now. */
  updateTests(suite: RuleFile): string {
    return this.ask("update_tests", { suite: plain(suite) }, [suite]);
  }

  /** The suite's text, with one more test that expects the job's present decision. Empty text starts a suite. */
  addTest(suite: RuleFile, name: string, job: Job | string): string {
    return this.ask("add_test", { suite: plain(suite), name: String(name), job: textOf(job) }, [suite]);
  }

  /** The merged rules. */
  dump(): types.Data {
    return this.ask("dump", {});
  }

  #why(keys: object): Located<types.Why>[] {
    return this.positions.locate(this.ask<{ why: types.Why[] }>("why", keys).why);
  }
}

/** Later files override earlier ones. Rejects with an {@link AllotError} that lists every fault. */
export async function load(files: readonly RuleFile[], options: LoadOptions = {}): Promise<RuleSet> {
  checkKeys(options, ["variables"]);
  await init();
  return new RuleSet(files, options.variables);
}

export interface LintOptions extends LoadOptions, ToolOptions {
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
  checkKeys(options, ["variables", "ignore", "jobs", "tools"]);
  await init();
  const request = {
    rules: ruleFiles(files, options.variables),
    ignore: options.ignore,
    jobs: options.jobs?.map(textOf),
    tools: options.tools?.map(plain),
  };
  return new Positions(files).locate(ask<types.Diagnostic[]>(bare(), "lint", request, files));
}

/** The tools, users, roles, tags and variables that the files name, and where each rule is. They may be half typed. */
export async function outline(files: readonly RuleFile[], options: LoadOptions = {}): Promise<types.Outline> {
  checkKeys(options, ["variables"]);
  await init();
  return ask(bare(), "outline", { rules: ruleFiles(files, options.variables) }, files);
}

export interface DiffOptions extends LoadOptions, ToolOptions {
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
  checkKeys(options, ["variables", "oldVariables", "jobs", "maxChanges", "tools"]);
  await init();
  const { variables, oldVariables = variables, jobs, maxChanges = Infinity } = options;
  const max_changes = Math.floor(Math.min(maxChanges, 2 ** 31));
  const given = { jobs: jobs?.map(textOf), tools: options.tools?.map(plain) };
  const request = { new: ruleFiles(newFiles, variables), ...given, max_changes };
  return withRules(oldFiles, oldVariables, (before) => ask(before, "diff", request, newFiles));
}

/** The id, version and parameters of each tool in these files, which are as the option `tools` takes them. */
export async function tools(files: readonly RuleFile[]): Promise<types.ToolSummary[]> {
  await init();
  return ask(bare(), "tools", { tools: files.map(plain) }, files);
}

/** The file's text, tidied. It keeps comments and never changes a decision. */
export async function format(file: RuleFile): Promise<string> {
  await init();
  return ask(bare(), "format", { file: plain(file) }, [file]);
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
  return ask(bare(), "inventory", { listing: plain(listing), ...options }, [listing]);
}

/** The job for an `sbatch`, `srun` or `salloc` command line or a batch script, and what of the text it leaves out. */
export async function jobFromSbatch(text: string): Promise<{ job: Job; warnings: types.Warning[] }> {
  await init();
  return ask(bare(), "job_from_sbatch", { text: String(text) });
}

/** The JSON Schema of rule files. */
export async function schema(): Promise<Record<string, types.Data>> {
  await init();
  return ask(bare(), "schema", {});
}

/** The documentation of every key of the rule format and every name in rule code. */
export async function reference(): Promise<types.Reference> {
  await init();
  return ask(bare(), "reference", {});
}
