// `allot decide --no-random --jobs - RULES...` through the package that the tests installed, for outside checks.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const { load, AllotError } = createRequire(new URL("../../target/npm-alone/", import.meta.url))("allot");
const names = process.argv.slice(process.argv.indexOf("-") + 1);

try {
  const rules = await load(names.map((name) => ({ name, text: readFileSync(name, "utf8") })));
  for (const line of readFileSync(0, "utf8").split("\n").filter(Boolean)) {
    console.log(JSON.stringify(rules.decide(JSON.parse(line), { random: false })));
  }
} catch (error) {
  if (!(error instanceof AllotError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
