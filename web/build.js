// Puts dist/playground and the npm tarball together from the WebAssembly that `cargo xtask` left in generated/.
// Run it alone, as `node web/build.js playground`, after a change to styles or TypeScript only.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

process.chdir(import.meta.dirname);
// Imported after that, since esbuild notes the working directory as it loads.
const { build } = await import("esbuild");

const read = (/** @type {string} */ path) => readFileSync(path, "utf8");

/** @param {string} folder */
function emptied(folder) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** The examples with the text of their files, each in both languages. */
function examples() {
  /** @type {{ id: string, files: string[], rhai_files: string[], job: string, tests?: string, variables?: string }[]} */
  const listed = JSON.parse(read("../examples/index.json"));
  const text = (/** @type {string | undefined} */ path) => (path ? read(join("../examples", path)) : "");
  // Named alike in both languages, since that is the name that the example's tests give.
  const file = (/** @type {string} */ path) => ({ name: basename(path).replace(".rhai", ""), text: text(path) });
  return listed.flatMap(({ id, files, rhai_files, job, tests, variables, ...about }) => {
    const shared = { job: text(job), tests: text(tests), variables: text(variables) };
    return [
      { ...about, id, language: "Python", workspace: { files: files.map(file), ...shared } },
      { ...about, id: `${id}-rhai`, language: "Rhai", workspace: { files: rhai_files.map(file), ...shared } },
    ];
  });
}

/** The licences of the npm packages and fonts that went into a bundle. @param {string[]} inputs */
function licences(inputs) {
  const packages = new Set(inputs.flatMap((path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const licensed = [...packages].sort().filter((folder) => existsSync(`${folder}/LICENSE`));
  const texts = licensed.map((folder) => `${folder.replace("node_modules/", "")}\n\n${read(`${folder}/LICENSE`)}`);
  return [`allot\n\n${read("../LICENSE")}`, ...texts].join("\n\n");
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
  await build({ ...common, entryPoints: ["page/worker.ts"], define: { "import.meta.url": "location.href" } });
  cpSync("../index.html", `${site}/index.html`);
  cpSync("style/icon.svg", `${site}/icon.svg`);
  cpSync("generated/engine_bg.wasm", `${site}/engine.wasm`);
  cpSync("generated/playground_bg.wasm", `${site}/playground.wasm`);
  const files = readdirSync(site).sort();
  const hash = files.reduce((sum, file) => sum.update(readFileSync(join(site, file))), createHash("sha256"));
  const SITE = JSON.stringify({ files, hash: hash.digest("hex").slice(0, 16) });
  await build({ ...common, entryPoints: ["page/offline.ts"], define: { SITE } });
  writeFileSync(`${site}/licences.txt`, licences(Object.keys(metafile.inputs)));
}

/** Needs dist/allot.wasm, the WASI command. */
async function tarball() {
  const folder = emptied("generated/package");
  const common = { bundle: true, target: "es2022", outdir: folder };
  await build({ ...common, entryPoints: ["package/src/browser.ts"], format: "esm" });
  await build({ ...common, entryPoints: ["package/src/node.ts"], format: "esm", platform: "node" });
  await build({
    ...common,
    entryPoints: ["package/src/node.ts"],
    platform: "node",
    outExtension: { ".js": ".cjs" },
    define: { "import.meta.url": "ownUrl" },
    banner: { js: `"use strict";\nconst ownUrl = require("node:url").pathToFileURL(__filename);` },
  });
  // One set of declarations serves both kinds of module: as CommonJS, which an ES module can re-export.
  const declare = ["-p", "package", "--noEmit", "false", "--emitDeclarationOnly", "--outDir", `${folder}/types`];
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...declare], { stdio: "inherit" });
  writeFileSync(`${folder}/types/package.json`, `{ "type": "commonjs" }\n`);
  writeFileSync(`${folder}/index.d.ts`, `export * from "./types/package/src/index.js";\n`);
  const version = /^version = "(.+)"/m.exec(read("../Cargo.toml"))?.[1];
  writeFileSync(`${folder}/package.json`, JSON.stringify({ ...JSON.parse(read("package/package.json")), version }));
  cpSync("generated/engine_bg.wasm", `${folder}/engine.wasm`);
  cpSync("package/bin.js", `${folder}/bin.js`);
  cpSync("../wasi-cli/run-wasi.mjs", `${folder}/run-wasi.mjs`);
  cpSync("../dist/allot.wasm", `${folder}/allot.wasm`);
  cpSync("../docs/npm.md", `${folder}/README.md`);
  cpSync("../LICENSE", `${folder}/LICENSE`);
  execFileSync("npm", ["pack", "--loglevel=error", "--pack-destination=../dist", `./${folder}`], { stdio: "inherit" });
}

const step = new Map(Object.entries({ playground, tarball })).get(process.argv[2] ?? "");
if (!step) throw new Error("usage: node build.js playground | tarball");
await step();
