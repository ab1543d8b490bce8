// The entry `allot/lite`, for pages that only show what a job will get. The build gives it the smaller engine.

import type { Engine } from "../../generated/engine.js";
import type { Decision, Diagnostic, Explanation, Job } from "../../generated/types.js";
import { about, seedOf, type DecideOptions } from "./draws.js";
import { AllotError, ask, bare, call, init, plain, ruleFiles, textOf, type RuleFile } from "./engine.js";
import { Positions, type Located } from "./positions.js";

export type { Decision, Diagnostic, Explanation, Job } from "../../generated/types.js";
export type { DecideOptions } from "./draws.js";
export { AllotError, init, type EngineSource, type RuleFile } from "./engine.js";

/** Loaded rules. Wherever a job is taken, its JSON or YAML text will do too. */
export class RuleSet {
  #rules?: Engine;
  readonly #files: readonly RuleFile[];

  /** @internal */
  constructor(files: readonly RuleFile[]) {
    this.#rules = call(files, () => bare().load(ruleFiles(files)));
    this.#files = files.map(plain);
  }

  /** What loading found doubtful. */
  get warnings(): Located<Diagnostic>[] {
    return new Positions(this.#files).locate<Diagnostic[]>(this.#held().warnings());
  }

  /** What the job gets. A malformed job gets a decision too, whose `status` is `error`. */
  decide(job: Job | string, options?: DecideOptions): Decision {
    return call(this.#files, () => this.#held().decide(textOf(job), seedOf(options, true)));
  }

  /** The decision, with the entries, rules and destinations behind it and the line that set each value. */
  explain(job: Job | string, options?: DecideOptions): Located<Explanation> {
    return new Positions(this.#files).locate(ask<Explanation>(this.#held(), "explain", about(job, options)));
  }

  /** Gives the memory back now, rather than when the garbage collector gets to it. */
  free(): void {
    this.#rules?.free();
    this.#rules = undefined;
  }

  #held(): Engine {
    if (!this.#rules) throw new AllotError("these rules have been freed; load them again");
    return this.#rules;
  }
}

/** Later files override earlier ones. Rejects with an {@link AllotError} for any fault, and for Rhai or a template. */
export async function load(files: readonly RuleFile[], options: Record<string, never> = {}): Promise<RuleSet> {
  if (Object.keys(options).length > 0)
    throw new AllotError("`allot/lite` takes no options; for templates, use `allot`");
  await init();
  return new RuleSet(files);
}
