// The entry `allot/lite`, for pages that only show what a job will get. The build gives it the smaller engine.

import { DecidingRules } from "./deciding-rules.js";
import { AllotError, init, type RuleFile } from "./engine.js";

export type { Decision, Diagnostic, Explanation, Job } from "../../generated/types.js";
export type { DecideOptions } from "./draws.js";
export { AllotError, init, type EngineSource, type RuleFile } from "./engine.js";

/** Loaded rules. Wherever a job is taken, its JSON or YAML text will do too. */
export class RuleSet extends DecidingRules {}

/** Later files override earlier ones. Rejects with an {@link AllotError} for any fault, and for Rhai or a template. */
export async function load(files: readonly RuleFile[], options: Record<string, never> = {}): Promise<RuleSet> {
  if (Object.keys(options).length > 0)
    throw new AllotError("`allot/lite` takes no options; for templates, use `allot`");
  await init();
  return new RuleSet(files);
}
