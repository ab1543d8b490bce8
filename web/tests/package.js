// The packed tarball, installed in an empty folder, as each kind of user meets it. ALLOT names the native command.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { pathToFileURL } from "node:url";

import * as vite from "vite";

import { serve } from "../serve.js";
import { launch, root } from "./browser.js";

const project = join(root, "target/npm-alone");
const run = (program, ...words) => execFileSync(program, words, { cwd: project, encoding: "utf8" });
const write = (name, text) => writeFileSync(join(project, name), text);
const file = (name) => ({ name, text: readFileSync(join(root, name), "utf8") });

function native(words, input) {
  const command = process.env.ALLOT ?? join(root, "target/debug/allot");
  const { stdout, error } = spawnSync(command, words, { cwd: root, input, encoding: "utf8", maxBuffer: Infinity });
  assert.ifError(error);
  return stdout;
}

rmSync(project, { recursive: true, force: true });
mkdirSync(project, { recursive: true });
write("package.json", `{ "private": true, "type": "module" }`);
const tarball = readdirSync(join(root, "dist")).find((name) => /^allot-.*\.tgz$/.test(name));
run("npm", "install", "--offline", "--no-audit", "--no-fund", join(root, "dist", tarball));

write("entry.js", `export * from "allot";`);
const allot = await import(pathToFileURL(join(project, "entry.js")));

const examples = JSON.parse(file("examples/index.json").text);
const [gpu, typo] = ["gpu", "gpu-typo"].map((id) => [file(`examples/${id}/rules.yml`)]);
const gpuJob = file("examples/gpu/job.yml").text;
const withoutUtf16 = (result) =>
  JSON.parse(JSON.stringify(result, (key, value) => (key === "utf16" ? undefined : value)));
const manual = /```js\n(.*?)```/s.exec(file("docs/embed/npm.md").text)[1];

it("decides, explains and tests every example as the command does", async () => {
  for (const example of examples) {
    for (const paths of [example.files, example.rhai_files]) {
      const [job, suite, variables] = [example.job, example.tests, example.variables].map(
        (path) => path && file(`examples/${path}`),
      );
      const files = paths.map((path) => file(`examples/${path}`));
      const rules = await allot.load(files, { variables: variables?.text });
      const words = [
        ...files.map(({ name }) => name),
        "--format=json",
        ...(variables ? ["--vars", variables.name] : []),
      ];
      const explained = JSON.parse(native(["explain", ...words, "--job", job.name]));
      assert.deepEqual(rules.decide(job.text, { random: false }), explained.decision);
      assert.deepEqual(withoutUtf16(rules.explain(job.text)), explained);
      assert.deepEqual(withoutUtf16(rules.test(suite)), JSON.parse(native(["test", suite.name, "--rules", ...words])));
    }
  }
});

it("lints, compares and formats as the command does", async () => {
  assert.deepEqual(withoutUtf16(await allot.lint(typo)), JSON.parse(native(["lint", typo[0].name, "--format=json"])));
  assert.deepEqual(await allot.lint(typo, { ignore: ["unknown-key"] }), []);
  const compared = await allot.diff(gpu, typo);
  assert.deepEqual(
    compared,
    JSON.parse(native(["diff", "--old", gpu[0].name, "--new", typo[0].name, "--format=json"])),
  );
  assert.equal(compared.changes[0].new.destination, "cpu_cluster");
  assert.equal((await allot.diff(gpu, typo, { jobs: [gpuJob, { tool: "other" }] })).totals.changed, 1);
  const template = [{ name: "a.yml.j2", text: "tools: {t: {mem: {{ size }} }}\ndestinations: {d: {runner: local}}" }];
  const varied = await allot.diff(template, template, { oldVariables: { size: 4 }, variables: { size: 8 } });
  assert.deepEqual(varied.edits[0].rises, [{ key: "mem", old: 4, new: 8, tool: "t" }]);
  const text = "tools:\n  t:\n    mem: 4\n    cores: 2\n";
  assert.equal(await allot.format({ name: "a.yml", text }), "tools:\n  t:\n    cores: 2\n    mem: 4\n");
});

it("reloads edited files as it loads them, and keeps the earlier rules", async () => {
  const text = "tools:\n  a: {cores: 2}\n  b: {cores: 3}\ndestinations: {d: {runner: local}}\n";
  const edited = [{ name: "a.yml", text: text.replace("2}", "16,\n    mme: 1}") }];
  const before = await allot.load([{ name: "a.yml", text }]);
  const [after, afresh] = [before.reload(edited), await allot.load(edited)];
  assert.deepEqual([before.decide({ tool: "a" }).cores, after.decide({ tool: "a" }).cores], [2, 16]);
  assert.deepEqual([after.warnings, after.explain({ tool: "b" })], [afresh.warnings, afresh.explain({ tool: "b" })]);
  assert.throws(() => before.reload([{ name: "a.yml", text: text.replace("2}", "2") }]), allot.AllotError);
});

it("holds rules to real tools as the command does", async () => {
  const tools = ["fold.xml", "macros.xml", "listing.json"].map((name) => file(`docs/samples/tools/site/${name}`));
  const printed = (...words) => JSON.parse(native([...words, "--format", "json"]));
  const [rules, mistakes] = ["rules", "mistakes"].map((name) => `docs/samples/tools/${name}.yml`);
  assert.deepEqual(await allot.tools(tools), printed("tools", "docs/samples/tools/site"));
  const { rows } = (await allot.load([file(rules)])).query({ tools, where: "gpus > 0" });
  assert.deepEqual(rows, printed("query", rules, "--tools", "docs/samples/tools/site", "--where", "gpus > 0"));
  const codes = (await allot.lint([file(mistakes)], { tools })).map(({ code }) => code);
  assert.deepEqual(codes, ["never-equal", "missing-tool"]);
});

it("speaks to schedulers as the command does", async () => {
  const [path, job, listing] = ["rules.yml", "job.yml", "sinfo.txt"].map((name) => `examples/gpu-toil/${name}`);
  const rules = await allot.load([file(path)]);
  for (const target of ["slurm", "htcondor", "kubernetes", "nextflow", "toil", "docker", "apptainer"]) {
    const { rendered } = rules.render(file(job).text, target, { lossy: true });
    assert.equal(rendered.text, native(["decide", path, "--job", job, "--format", target, "--lossy"]));
  }
  assert.throws(() => rules.render({ tool: "t" }, "pbs"), /no target `pbs`/);
  assert.throws(() => rules.render({ tool: "t" }, "slurm", { slurm_gpu: "gpus" }), /slurm_gpus/);

  const names = ["main.nf", "modules/sort.nf", "nextflow.config", "conf/base.config"];
  const parts = names.map((name) => ({ name, text: file(`tests/hosts/pipeline/${name}`).text }));
  assert.equal(
    rules.nextflowConfig({ files: parts }).text,
    native(["nextflow", path, "--pipeline", "tests/hosts/pipeline"]),
  );
  assert.match(rules.nextflowConfig({ scripts: [parts[1].text], attempts: 3 }).text, /'24576 MB'/);
  assert.throws(() => rules.nextflowConfig({}), /no process/);

  const { text } = await allot.inventory(file(listing), { destination: "cluster" });
  assert.equal(text, native(["inventory", listing, "--destination", "cluster"]));
  await assert.rejects(allot.inventory({ name: "nodes.txt", text: "nothing" }), /nodes.txt:1/);
  assert.equal((await allot.jobFromSbatch("sbatch -c 4 run.sh")).job.request.cores, 4);
  await assert.rejects(allot.jobFromSbatch("#SBATCH -t soon"), /line 1/);
  assert.deepEqual(await allot.schema(), JSON.parse(native(["schema"])));
});

it("throws errors with diagnostics, placed in UTF-16 too", async () => {
  const text = '\ufeff# 🧬\r\ntools: {"🧬🧬": {cores: 1, inherits: nobody}}\r\n';
  const error = await allot.load([{ name: "a.yml", text }]).catch((thrown) => thrown);
  assert(error instanceof allot.AllotError && error instanceof Error);
  const [{ line, column, utf16 }] = error.diagnostics;
  assert.deepEqual([line, column, utf16.column, text.slice(utf16.start, utf16.end)], [2, 36, 38, "nobody"]);
});

it("refuses what it would otherwise have to ignore, and stays usable", async () => {
  const rules = await allot.load(gpu);
  await assert.rejects(allot.load("rules.yml"), /array of `{ name, text }`/);
  await assert.rejects(allot.lint(gpu, { ignore: ["unknwon"] }), /no check `unknwon`/);
  await assert.rejects(allot.diff(gpu, gpu, { jobs: [gpuJob, {}] }), /jobs\[1\]/);
  assert.throws(() => rules.decide(gpuJob, { randon: false }), /no option `randon`/);
  assert.throws(() => rules.decide(gpuJob, { seed: -1 }), /`seed`/);
  assert.throws(() => rules.decide({ tool: "t", params: { ratio: NaN } }), /`ratio` is NaN/);
  assert.throws(() => rules.whyRule(gpuJob, "gnn_need_gpu"), /did you mean `gnn_needs_gpu`/);
  assert.match(rules.decide({ tool: "t", userr: "ann" }).message, /userr/);
  assert.equal(rules.decide(gpuJob).gpus, 1);
  rules.free();
  rules.free();
  assert.throws(() => rules.decide(gpuJob), /freed/);
});

it("ends runaway rules with an error, and stays usable", async () => {
  const deep = (open, close) => `${open.repeat(95)}1${close.repeat(95)}`;
  const runaways = {
    python: [
      "while True: pass",
      "def f(): return [f() for _ in [1]]\nf()",
      "x = 'a'\nwhile True: x += x",
      "x = []\nfor _ in range(200000): x = [x]\nstr(x)",
      `def f(): return ${deep("[", "]").replace("1", "f()")}\nf()`,
      `x = ${"1 + ".repeat(50_000)}(`,
    ],
    rhai: ["loop {}", "fn f() { f() } f()", 'let x = "a"; loop { x += x; }', "let x = []; loop { x = [x]; }"],
  };
  for (const [language, blocks] of Object.entries(runaways)) {
    for (const execute of blocks) {
      const site = {
        global: { language },
        tools: { t: { rules: [{ if: true, execute }] } },
        destinations: { d: { runner: "local" } },
      };
      const rules = await allot.load([{ name: "a.yml", text: JSON.stringify(site) }]);
      assert.equal(rules.decide({ tool: "t" }).status, "error", execute.slice(0, 60));
      assert.equal(rules.decide({ tool: "other" }).destination, "d");
      rules.free();
    }
  }
});

it("draws at random unless told otherwise", async () => {
  const text =
    "tools:\n  t:\n    mem: |\n      import random\n      random.random()\ndestinations: {d: {runner: local}}";
  const rules = await allot.load([{ name: "a.yml", text }]);
  const draw = (options) => rules.decide({ tool: "t" }, options).mem;
  assert.notEqual(draw(), draw());
  assert.equal(draw({ seed: 7 }), draw({ seed: 7 }));
  assert.equal(draw({ random: false }), 0.5);
});

it("does not grow over 1,000 loads that are each released", () => {
  // In a process of its own, whose engine has no spare memory from the other tests.
  for (const rules of ["rules.yml", "rules.rhai.yml"]) {
    const paths = ["web/tests/many-loads.js", "examples/gpu/job.yml", `examples/gpu/${rules}`];
    assert.equal(run(process.execPath, ...paths.map((path) => join(root, path))), "0\n");
  }
});

it("runs the manual's example as an ES module and as CommonJS", () => {
  write("manual.js", manual);
  write("manual.cjs", `(async () => {${manual.replace(/import (.*) from (.*);/, "const $1 = require($2);")}})();`);
  for (const name of ["manual.js", "manual.cjs"]) assert.equal(run(process.execPath, name), "cluster 10\n");
});

it("has a lite entry that decides and explains alike, and refuses Rhai and templates", async () => {
  write("lite-entry.js", `export * from "allot/lite";`);
  const lite = await import(pathToFileURL(join(project, "lite-entry.js")));
  for (const example of examples) {
    const [python, rhai] = [example.files, example.rhai_files].map((all) =>
      all.map((path) => file(`examples/${path}`)),
    );
    const job = file(`examples/${example.job}`).text;
    await assert.rejects(lite.load(rhai), /not `allot\/lite`/, example.id);
    if (example.variables) {
      await assert.rejects(lite.load(python), /cannot render Jinja/);
      continue;
    }
    const [small, full] = [await lite.load(python), await allot.load(python)];
    assert.deepEqual(small.explain(job), full.explain(job));
    assert.deepEqual(small.decide(job, { seed: 1 }), full.decide(job, { seed: 1 }));
  }
});

it("starts in Node.js from the browser's engine too", () => {
  const script = `
    import { readFileSync } from "node:fs";
    import { init, load } from "allot";
    await init(readFileSync(new URL(import.meta.resolve("allot/engine.wasm"))));
    const rules = await load([{ name: "rules.yml", text: "destinations: {here: {}}" }]);
    console.log(rules.decide({ tool: "any" }).destination);`;
  write("given-engine.mjs", script);
  assert.equal(run("node", "given-engine.mjs").trim(), "here");
});

it("has the command as its bin", () => {
  write("rules.yml", gpu[0].text);
  assert.match(run("npx", "--no", "allot", "decide", "rules.yml", "--tool", "any"), /^cpu_cluster: 2 cores/);
  assert.equal(spawnSync("npx", ["--no", "allot", "decide", "none.yml", "--tool", "any"], { cwd: project }).status, 2);
});

it("has types that take what the engine really gives, and refuse mistakes", async () => {
  const nodes = examples.find(({ id }) => id === "gpu-nodes");
  const rules = await allot.load(nodes.files.map((path) => file(`examples/${path}`)));
  const job = file(`examples/${nodes.job}`).text;
  const results = {
    "Located<allot.Explanation>": rules.explain(job),
    "Located<allot.TestReport>": rules.test(file(`examples/${nodes.tests}`)),
    "Located<allot.Diagnostic>[]": await allot.lint(typo),
    "DiffReport & { changes: allot.Change[] }": await allot.diff(gpu, typo),
    Decision: rules.decide({}),
    Outline: await allot.outline(gpu),
    Reference: await allot.reference(),
    Rendering: rules.render(job, "kubernetes"),
    Sweep: rules.sweep(job),
  };
  const source = `import * as allot from "allot";
    ${Object.entries(results)
      .map(([type, result], index) => `export const r${index}: allot.${type} = ${JSON.stringify(result)};`)
      .join("\n")}
    export async function use(): Promise<string> {
      const rules = await allot.load([{ name: "a", text: "" }]);
      // @ts-expect-error: a job has a tool
      rules.decide({ user: "ann" });
      const decision = rules.decide({ tool: "bwa", answers: { trainings: new Set(["a"]) } });
      // @ts-expect-error: only a placed job has a destination
      void decision.destination;
      return decision.status === "ok" ? decision.destination : decision.message;
    }`;
  write("typed.ts", source);
  write("typed.cts", source);
  const compilerOptions = { strict: true, noEmit: true, module: "node16", lib: ["es2022"], types: [] };
  write("tsconfig.json", JSON.stringify({ compilerOptions, files: ["typed.ts", "typed.cts"] }));
  const tsc = spawnSync(process.execPath, [join(root, "web/node_modules/typescript/bin/tsc")], {
    cwd: project,
    encoding: "utf8",
  });
  assert.deepEqual([tsc.stdout, tsc.status], ["", 0]);
});

it("works in a browser: without a bundler, and under Vite's dev server and build", async (test) => {
  const page = (head) => `<!doctype html>${head}<script type="module" src="./in-browser.js"></script>`;
  write("in-browser.js", manual.replace("console.log(", "document.body.append("));
  write("index.html", page(""));
  write(
    "plain.html",
    page(`<script type="importmap">{"imports": {"allot": "./node_modules/allot/browser.js"}}</script>`),
  );
  const settings = { root: project, base: "./", logLevel: "error", configFile: false };
  await vite.build(settings);
  const dev = await (await vite.createServer({ ...settings, server: { host: "127.0.0.1", watch: null } })).listen();
  const [files, browser] = await Promise.all([serve(project), launch()]);
  test.after(() => Promise.all([dev.close(), files.stop(), browser.close()]));
  for (const url of [`${files.url}plain.html`, `${files.url}dist/`, dev.resolvedUrls.local[0]]) {
    const tab = await browser.newPage();
    const failed = new Promise((_, reject) => tab.on("pageerror", reject));
    await Promise.race([failed, tab.goto(url).then(() => tab.getByText("cluster10").waitFor())]);
  }
});
