// Holds the engine and the whole playground to their gzipped sizes.

import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const site = new URL("../../dist/playground/", import.meta.url);
const sizes = readdirSync(site).map((name) => [name, gzipSync(readFileSync(new URL(name, site))).length]);
const limits = new Map([
  ["engine.wasm", 1_600_000],
  ["the whole playground", 2_500_000],
]);

for (const [name, size] of [...sizes, ["the whole playground", sizes.reduce((sum, [, size]) => sum + size, 0)]]) {
  const limit = limits.get(name);
  console.log(`${String(size).padStart(9)}  ${name}${limit ? ` (${size > limit ? "OVER" : "at most"} ${limit})` : ""}`);
  if (size > limit) process.exitCode = 1;
}
