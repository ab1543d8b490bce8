-- Settings for allot's job_submit.lua. Keep both files beside slurm.conf. This one is read at each submission.
return {
  -- The engine: the native command, or a WASI runtime with its arguments and allot.wasm.
  command = { "/usr/local/bin/allot" },
  -- Rule files in load order.
  rules = { "/etc/slurm/allot.yml" },
  -- "shadow" only logs what would change or be refused. "enforce", the default, applies the rules.
  mode = "shadow",
  -- A file to append each job to, for `allot diff --jobs`. Users' names are left out unless `record_names` is true.
  -- record_jobs = "/var/log/slurm/allot-jobs.jsonl",
  -- Seconds that one decision may take. The controller does nothing else meanwhile.
  deadline = 1,
  -- After a missed deadline, seconds during which the engine is not tried.
  pause = 30,
  -- When the engine is missing or late, or the rules do not load: "refuse" the job, or "accept" it as submitted.
  on_failure = "refuse",
}
