// Loads, uses and frees rules 1,000 times, and prints by how many bytes the engine's memory grew meanwhile:
//   node web/tests/many-loads.js JOB RULES...

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const WARM_UP = 10;

// The engine's memory is only to be had by watching it being made.
let memory;
const instantiate = WebAssembly.instantiate;
WebAssembly.instantiate = async (...given) => {
  const instance = await instantiate(...given);
  memory = instance.exports.memory;
  return instance;
};

const { load } = createRequire(new URL("../../target/npm-alone/", import.meta.url))("allot");
const [job, ...files] = process.argv.slice(2).map((name) => ({ name, text: readFileSync(name, "utf8") }));
const sizes = [];
while (sizes.length < WARM_UP + 1000) {
  const rules = await load(files);
  rules.explain(job.text);
  rules.free();
  sizes.push(memory.buffer.byteLength);
}
console.log(sizes.at(-1) - sizes[WARM_UP - 1]);
