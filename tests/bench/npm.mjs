// Times the npm package in seconds: node npm.mjs ENTRY RULES... < jobs.jsonl

import { readFileSync } from "node:fs";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { pathToFileURL } from "node:url";

const [entry, ...paths] = process.argv.slice(2);
const files = paths.map((name) => ({ name, text: readFileSync(name, "utf8") }));
const lines = readFileSync(0, "utf8").trim().split("\n");
const jobs = lines.map((line) => JSON.parse(line));

async function timed(work) {
  const started = performance.now();
  const result = await work();
  return [(performance.now() - started) / 1000, result];
}

const allot = await import(pathToFileURL(entry).href);
// The first load also compiles the engine.
const [load, rules] = await timed(() => allot.load(files));
const decideAll = () => jobs.forEach((job) => rules.decide(job, { random: false }));
const each = Math.min((await timed(decideAll))[0], (await timed(decideAll))[0]) / jobs.length;
const [lint] = await timed(() => allot.lint(files));
process.stdout.write(`${JSON.stringify({ load, each, lint })}\n`);
