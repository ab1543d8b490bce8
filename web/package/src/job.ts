// The job document. The engine reads it by hand, in several short forms, so this one type is written by hand too.

import type { Data } from "../../generated/types.js";

/** Data in which a `Set` may stand for `{ $set: [...] }`. */
export type JobData = Data | Set<Data> | JobData[] | { [key: string]: JobData | undefined };

/** Everything a decision may know about one job. Sizes and times may be text, such as `"12 GiB"` and `"4h"`. */
export interface Job {
  id?: number;
  /** Its id alone will do. */
  tool:
    | string
    | {
        id: string;
        version?: string;
        type?: string;
        uuid?: string;
        requirements?: Record<string, number>;
        requires_galaxy_python_environment?: boolean;
      };
  /** The email alone will do. Absent for an anonymous job. */
  user?:
    | string
    | null
    | { id?: number; email: string; username?: string; roles?: string[]; groups?: string[]; preferences?: JobData };
  /** `{ $input: NAME }` stands for that input's dataset. */
  params?: Record<string, JobData>;
  inputs?: {
    name?: string;
    /** Bytes. */
    size?: number | string;
    extension?: string;
    id?: number;
    object_store_id?: string;
    metadata?: Record<string, JobData>;
  }[];
  history_tags?: string[];
  state?: string;
  resource_params?: Record<string, JobData>;
  destination_params?: Record<string, JobData>;
  now?: string | Date;
  /** What the submitter asked for. `mem` is GiB and `walltime` seconds. */
  request?: {
    /** For each task. */
    cores?: number;
    /** On each node, as is `gpus`. */
    mem?: number | string;
    gpus?: number;
    walltime?: number | string;
    accelerator?: JobData;
    nodes?: number;
    tasks?: number;
    /** The three totals are worked out from the amounts above unless they are given. */
    total_cores?: number;
    total_mem?: number | string;
    total_gpus?: number;
    exclusive?: boolean;
    partition?: string;
    account?: string;
    qos?: string;
  };
  /** What this user's running jobs hold. */
  active?: { pool: string; cores?: number; mem?: number | string; gpus?: number; oversize?: boolean }[];
  /** What stands in for the live host, by the dotted name that the rule uses. */
  answers?: Record<string, JobData>;
}
