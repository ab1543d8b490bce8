// Puts dist/playground, the npm tarball and the VS Code extension together from the WebAssembly that `cargo xtask` left in generated/.
// Run it alone, as `node web/build.js playground`, after a change to styles or TypeScript only.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

import { zipSync } from "fflate";

process.chdir(import.meta.dirname);
// Imported after that, since esbuild notes the working directory as it loads.
const { build } = await import("esbuild");

const read = (/** @type {string} */ path) => readFileSync(path, "utf8");

const version = /^version = "(.+)"/m.exec(read("../Cargo.toml"))?.[1];

/** The command, for Node. It needs dist/allot.wasm. @param {string} folder */
function addCommand(folder) {
  cpSync("package/bin.js", `${folder}/bin.js`);
  for (const name of ["run-wasi.mjs", "launcher.mjs"]) cpSync(`../wasi-cli/${name}`, `${folder}/${name}`);
  cpSync("../dist/allot.wasm", `${folder}/allot.wasm`);
}

/** @param {string} folder */
function emptied(folder) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** The examples with the text of their files, each in both languages. */
function examples() {
  /** @type {{ id: string, files: string[], rhai_files: string[], job: string, tests?: string, variables?: string, tools?: string[] }[]} */
  const listed = JSON.parse(read("../examples/index.json"));
  const text = (/** @type {string | undefined} */ path) => (path ? read(join("../examples", path)) : "");
  // Named alike in both languages, since that is the name that the example's tests give.
  const file = (/** @type {string} */ path) => ({ name: basename(path).replace(".rhai", ""), text: text(path) });
  return listed.flatMap(({ id, files, rhai_files, job, tests, variables, tools = [], ...about }) => {
    const site = { tools: tools.map(file) };
    const shared = { job: text(job), tests: text(tests), variables: text(variables) };
    return [
      { ...about, id, site, language: "Python", workspace: { files: files.map(file), ...shared } },
      { ...about, id: `${id}-rhai`, site, language: "Rhai", workspace: { files: rhai_files.map(file), ...shared } },
    ];
  });
}

/** The licences of the npm packages and fonts that went into a bundle. @param {string[]} inputs */
function licences(inputs) {
  const packages = new Set(inputs.flatMap((path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const files = [...packages].sort().flatMap((folder) => ["LICENSE", "License.txt"].map((name) => `${folder}/${name}`));
  const texts = files
    .filter(existsSync)
    .map((path) => `${dirname(path).replace("node_modules/", "")}\n\n${read(path)}`);
  return [`allot\n\n${read("../LICENSE")}`, ...texts].join("\n\n");
}

/**
 * Gives the package's code another engine than that of its main entry.
 * @param {string} name
 * @returns {import("esbuild").Plugin[]}
 */
function withEngine(name) {
  const path = join(import.meta.dirname, `generated/${name}.js`);
  return [{ name, setup: (build) => build.onResolve({ filter: /generated\/engine\.js$/ }, () => ({ path })) }];
}

async function playground() {
  const site = emptied("../dist/playground");
  const common = {
    bundle: true,
    minify: true,
    target: "es2022",
    outdir: site,
    logLevel: /** @type {const} */ ("error"),
  };
  const { metafile } = await build({
    ...common,
    entryPoints: [
      { in: "page/main.ts", out: "app" },
      { in: "style/app.css", out: "app" },
    ],
    format: "esm",
    alias: { "#page": "./page/index.ts" },
    loader: { ".woff2": "file" },
    define: { EXAMPLES: JSON.stringify(JSON.stringify(examples())) },
    metafile: true,
  });
  await build({
    ...common,
    entryPoints: ["page/worker.ts"],
    plugins: withEngine("workbench"),
    define: { "import.meta.url": "location.href" },
  });
  cpSync("../index.html", `${site}/index.html`);
  cpSync("style/icon.svg", `${site}/icon.svg`);
  cpSync("generated/workbench_bg.wasm", `${site}/engine.wasm`);
  cpSync("generated/playground_bg.wasm", `${site}/playground.wasm`);
  const files = readdirSync(site).sort();
  const hash = files.reduce((sum, file) => sum.update(readFileSync(join(site, file))), createHash("sha256"));
  const SITE = JSON.stringify({ files, hash: hash.digest("hex").slice(0, 16) });
  await build({ ...common, entryPoints: ["page/offline.ts"], define: { SITE } });
  writeFileSync(`${site}/licences.txt`, licences(Object.keys(metafile.inputs)));
}

/** Needs dist/playground, for `allot play`. */
async function tarball() {
  const folder = emptied("generated/package");
  for (const [engine, prefix] of Object.entries({ engine: "", lite: "lite-" })) {
    const common = { bundle: true, target: "es2022", outdir: folder, plugins: withEngine(engine) };
    const forNode = { ...common, entryPoints: [`package/src/${prefix}node.ts`] };
    await build({ ...common, entryPoints: [`package/src/${prefix}browser.ts`], format: "esm" });
    await build({ ...forNode, format: "esm", platform: "node" });
    await build({
      ...forNode,
      platform: "node",
      outExtension: { ".js": ".cjs" },
      define: { "import.meta.url": "ownUrl" },
      banner: { js: `"use strict";\nconst ownUrl = require("node:url").pathToFileURL(__filename);` },
    });
    cpSync(`generated/${engine}_bg.wasm`, `${folder}/${engine}.wasm`);
  }
  cpSync("generated/node/engine_bg.wasm", `${folder}/node.wasm`);
  // One set of declarations serves both kinds of module: as CommonJS, which an ES module can re-export.
  const declare = ["-p", "package", "--noEmit", "false", "--emitDeclarationOnly", "--outDir", `${folder}/types`];
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...declare], { stdio: "inherit" });
  writeFileSync(`${folder}/types/package.json`, `{ "type": "commonjs" }\n`);
  writeFileSync(`${folder}/index.d.ts`, `export * from "./types/package/src/index.js";\n`);
  writeFileSync(`${folder}/lite.d.ts`, `export * from "./types/package/src/lite.js";\n`);
  writeFileSync(`${folder}/package.json`, JSON.stringify({ ...JSON.parse(read("package/package.json")), version }));
  addCommand(folder);
  cpSync("../dist/playground", `${folder}/playground`, { recursive: true });
  cpSync("../docs/embed/npm.md", `${folder}/README.md`);
  cpSync("../LICENSE", `${folder}/LICENSE`);
  execFileSync("npm", ["pack", "--loglevel=error", "--pack-destination=../dist", `./${folder}`], { stdio: "inherit" });
}

/** A `.vsix` is a zip of the extension's folder and two files that describe it. */
async function extension() {
  const folder = emptied("generated/vsix/extension");
  const options = { bundle: true, minify: true, external: ["vscode"], outfile: `${folder}/main.cjs`, metafile: true };
  const { metafile } = await build({ ...options, platform: "node", entryPoints: ["vscode/main.ts"] });
  const manifest = { ...JSON.parse(read("vscode/package.json")), version };
  writeFileSync(`${folder}/package.json`, JSON.stringify(manifest));
  writeFileSync(`${folder}/LICENSE.txt`, licences(Object.keys(metafile?.inputs ?? {})));
  addCommand(folder);
  const files = Object.fromEntries(
    readdirSync(folder).map((name) => [`extension/${name}`, readFileSync(join(folder, name))]),
  );
  files["extension.vsixmanifest"] = Buffer.from(
    read("vscode/extension.vsixmanifest").replace("VERSION", String(version)),
  );
  files["[Content_Types].xml"] = readFileSync("vscode/content-types.xml");
  writeFileSync(`../dist/allot-${version}.vsix`, zipSync(files));
}

const step = new Map(Object.entries({ playground, tarball, extension })).get(process.argv[2] ?? "");
if (!step) throw new Error("usage: node build.js playground | tarball | extension");
await step();
