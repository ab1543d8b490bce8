// Runs the tests in playground/ against dist/playground, all in one Chromium: node web/tests/playground.js [NAME...]

import { readdirSync } from "node:fs";
import { after, describe } from "node:test";

import { stop } from "./browser.js";

const all = readdirSync(new URL("playground", import.meta.url)).map((file) => file.replace(/\.js$/, ""));

describe("the playground", async () => {
  after(stop);
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : all) await import(`./playground/${name}.js`);
});
