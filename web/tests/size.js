// Holds the package's two engines and the whole playground to their gzipped sizes.

import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const at = (path) => new URL(`../../${path}`, import.meta.url);
const playground = readdirSync(at("dist/playground")).map((name) => `dist/playground/${name}`);
const inPackage = (...names) => names.map((name) => `web/generated/package/${name}`);
const downloads = [
  ["allot/lite", 580_000, inPackage("lite.wasm", "lite-browser.js")],
  ["allot", 1_600_000, inPackage("engine.wasm", "browser.js")],
  ["the playground", 2_500_000, playground],
];

for (const [name, limit, paths] of downloads) {
  const sizes = paths.map((path) => gzipSync(readFileSync(at(path))).length);
  const size = sizes.reduce((sum, each) => sum + each);
  console.log(`${String(size).padStart(9)}  ${name} (${size > limit ? "OVER" : "at most"} ${limit})`);
  paths.forEach((path, index) => console.log(`${String(sizes[index]).padStart(13)}  ${path.split("/").at(-1)}`));
  if (size > limit) process.exitCode = 1;
}
