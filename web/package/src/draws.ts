// How a caller says whether rules draw at random.

import type { Job } from "../../generated/types.js";
import { AllotError, checkKeys, textOf } from "./engine.js";

export interface DecideOptions {
  /** Whether rules' draws are random. If not, each gives its likeliest outcome. Only `decide` is by default. */
  random?: boolean;
  /** Makes the draws random but repeatable. */
  seed?: number;
}

export function seedOf(options: DecideOptions = {}, randomByDefault = false): number | undefined {
  checkKeys(options, ["random", "seed"]);
  const { random, seed } = options;
  if (seed == null) return (random ?? randomByDefault) ? Math.floor(Math.random() * 2 ** 53) : undefined;
  if (random === false) throw new AllotError("a `seed` needs random draws");
  if (!Number.isSafeInteger(seed) || seed < 0) throw new AllotError("expected `seed` to be a whole number, 0 or more");
  return seed;
}

export function about(job: Job | string, options?: DecideOptions): object {
  return { job: textOf(job), seed: seedOf(options) };
}
