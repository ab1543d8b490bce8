// Runs the tests in playground/ against dist/playground, all in one Chromium: node web/tests/playground.js [NAME...]

import { readdirSync } from "node:fs";
import { after, describe } from "node:test";

import { stop } from "./browser.js";

const all = readdirSync(new URL("playground", import.meta.url)).map((file) => file.replace(/\.js$/, ""));

// A test spends much of its time waiting for the page to see that typing has paused.
describe("the playground", { concurrency: 2 }, async () => {
  after(stop);
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : all) await import(`./playground/${name}.js`);
});
