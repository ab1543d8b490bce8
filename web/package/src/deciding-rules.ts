// What the rule sets of both entries can do.

import type { Engine } from "../../generated/engine.js";
import type { Job } from "../../generated/types.js";
import type * as types from "../../generated/types.js";
import { about, seedOf, type DecideOptions } from "./draws.js";
import { AllotError, ask, bare, call, plain, ruleFiles, textOf, type RuleFile, type Variables } from "./engine.js";
import { Positions, type Located } from "./positions.js";

export class DecidingRules {
  /** @internal */
  protected engine?: Engine;
  /** @internal */
  protected readonly files: readonly RuleFile[];
  /** @internal */
  protected readonly positions: Positions;

  /** @internal */
  constructor(files: readonly RuleFile[], variables?: Variables, earlier = bare()) {
    this.engine = call(files, () => earlier.load(ruleFiles(files, variables)));
    this.files = files.map(plain);
    this.positions = new Positions(this.files);
  }

  /** What loading found doubtful. */
  get warnings(): Located<types.Diagnostic>[] {
    return this.positions.locate<types.Diagnostic[]>(this.#held().warnings());
  }

  /** What the job gets. A malformed job gets a decision too, whose `status` is `error`. */
  decide(job: Job | string, options?: DecideOptions): types.Decision {
    return call(this.files, () => this.#held().decide(textOf(job), seedOf(options, true)));
  }

  /** The decision, with the entries, rules and destinations behind it and the line that set each value. */
  explain(job: Job | string, options?: DecideOptions): Located<types.Explanation> {
    return this.positions.locate(this.ask<types.Explanation>("explain", about(job, options)));
  }

  /** Gives the memory back now, rather than when the garbage collector gets to it. */
  free(): void {
    this.engine?.free();
    this.engine = undefined;
  }

  #held(): Engine {
    if (!this.engine) throw new AllotError("these rules have been freed; load them again");
    return this.engine;
  }

  /** @internal */
  protected ask<T>(name: string, keys: object, files = this.files): T {
    return ask(this.#held(), name, keys, files);
  }
}
