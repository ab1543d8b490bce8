// What `allot schema` prints, judged by Ajv on real documents. ALLOT names the native command.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { it } from "node:test";

import Ajv from "ajv";
import yaml from "js-yaml";

const folder = new URL("../../examples/", import.meta.url);
const read = (path) => yaml.load(readFileSync(new URL(path, folder), "utf8"));
const examples = read("index.json");

function allot(words, input) {
  const command = process.env.ALLOT ?? "../target/debug/allot";
  const { stdout, error } = spawnSync(command, words, { cwd: folder, input, encoding: "utf8" });
  assert.ifError(error);
  return stdout;
}

// Strict about unknown keywords. The formats are schemars' own names for the widths of numbers.
const ajv = new Ajv({ strictTypes: false, validateFormats: false });
for (const kind of ["rules", "job", "decision", "suite"]) ajv.addSchema(JSON.parse(allot(["schema", kind])), kind);
const check = (kind, document) =>
  assert.ok(ajv.validate(kind, document), `${ajv.errorsText()} in ${JSON.stringify(document)}`);

function decide(rules, jobs) {
  const lines = allot(["decide", ...rules, "--jobs", "-"], jobs.map((job) => JSON.stringify(job)).join("\n"));
  const decisions = lines.split(/(?<=\n)/).map((line) => JSON.parse(line));
  assert.equal(decisions.length, jobs.length);
  return decisions;
}

it("takes the examples' rules, jobs and suites, and their decisions of every status", () => {
  const statuses = new Set();
  for (const { files, rhai_files, job, tests, variables, broken } of examples) {
    const plain = [...files, ...rhai_files].filter((path) => !path.endsWith(".j2") && !broken);
    for (const path of plain) check("rules", read(path));
    check("suite", read(tests));
    const jobs = [read(job), ...read(tests).tests.map((test) => test.job)];
    for (const job of jobs) check("job", job);
    for (const decision of decide(variables ? [...files, "--vars", variables] : files, [...jobs, {}])) {
      check("decision", decision);
      statuses.add(decision.status);
    }
  }
  assert.deepEqual([...statuses].sort(), ["error", "needs_host", "no_destination", "ok", "refused", "wait"]);
});

it("agrees with the job reader on each kind of value at each key", () => {
  const full = {
    id: 1,
    tool: { id: "t", version: "1", type: "default", uuid: "u", requires_galaxy_python_environment: true },
    user: { id: 1, email: "a", username: "a", roles: ["r"], groups: ["g"] },
    inputs: [{ name: "a", size: 1, extension: "txt", id: 1, object_store_id: "s", metadata: {} }],
    request: { cores: 1, mem: 1, gpus: 1, walltime: 1, nodes: 1, tasks: 1, exclusive: true, qos: "q" },
    active: [{ pool: "p", cores: 1, mem: 1, gpus: 1, oversize: true }],
    params: {},
    history_tags: ["t"],
    state: "new",
    answers: {},
  };
  const variants = (value) => [
    ...[undefined, null, true, 2, "2", [], {}, { unknown: 2 }],
    ...Object.keys(typeof value === "object" ? value : {}).flatMap((key) =>
      variants(value[key]).map((inner) => Object.assign(structuredClone(value), { [key]: inner })),
    ),
  ];
  const jobs = JSON.parse(JSON.stringify(variants(full)));
  for (const [index, decision] of decide(["layers/shared.yml"], jobs).entries()) {
    assert.equal(ajv.validate("job", jobs[index]), decision.error !== "InvalidJob", JSON.stringify(jobs[index]));
  }
});

it("refuses mistakes in rules, suites and decisions", () => {
  assert.ok(!ajv.validate("rules", { tools: { bwa: { core: 1 } } }));
  assert.ok(!ajv.validate("suite", { version: 2, tests: [{ job: { tool: "t" } }] }));
  assert.ok(!ajv.validate("suite", { version: 1, tests: [{ job: { tool: "t" }, expect: { status: "fine" } }] }));
  assert.ok(!ajv.validate("decision", { status: "ok", message: "no destination is named" }));
});
