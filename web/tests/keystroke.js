// The keystroke benchmark: node web/tests/keystroke.js RULES...
// It loads the rule files into dist/playground and types in the largest. A keystroke's time runs from its key event
// to the first frame after the decision shows what was typed.

import { readFileSync } from "node:fs";
import { basename } from "node:path";

import { inPlayground, stop } from "./browser.js";

const KEYSTROKES = 100;
/** Between keystrokes: bursts of typing, with short stops. */
const TYPING_MS = [60, 60, 60, 60, 330];
/** The long pause lets lint start, so that the keystrokes after it fall while it runs. */
const INTERRUPTING_MS = [1_050, 60, 60, 60];

const files = process.argv.slice(2).map((path) => ({ name: basename(path), text: readFileSync(path, "utf8") }));
if (files.length === 0) throw new Error("usage: node web/tests/keystroke.js RULES...");
const largest = files.reduce((one, other) => (other.text.length > one.text.length ? other : one));
// An entry of our own at the top of its tools, so that every keystroke changes the decision.
const edited = largest.text.replace(/^tools:.*\n/m, "$&  keystroke_benchmark:\n    mem: 2\n");
if (edited === largest.text) throw new Error(`${largest.name} has no \`tools:\` line`);
const line = edited.slice(0, edited.indexOf("keystroke_benchmark")).split("\n").length + 1;
largest.text = edited;

/** Runs in the page. Resolves to when the editor, and then the decision, were next drawn. */
function timeNextKey(amount) {
  const drawn = () =>
    new Promise((resolve) => requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))));
  const shown = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (document.querySelector(".tile.mem .amount")?.firstChild.textContent !== amount) return;
      observer.disconnect();
      resolve(drawn());
    });
    observer.observe(document.querySelector(".glance"), { subtree: true, childList: true, characterData: true });
  });
  const pressed = new Promise((resolve) => addEventListener("keydown", resolve, { once: true, capture: true }));
  window.timing = pressed.then(async ({ timeStamp }) => ({
    echo: (await drawn()) - timeStamp,
    decision: (await shown) - timeStamp,
  }));
}

const [typing, interrupting] = await inPlayground("", async (app) => {
  const { page } = app;
  await app.openTab("YAML");
  await page.getByRole("textbox", { name: "Job as YAML" }).fill("tool: keystroke_benchmark");
  await app.openTab("Form");
  await app.choose(files);
  await app.shows(app.files, files.at(-1).name);
  await app.settled();
  await app.decision.getByRole("button", { name: new RegExp(`:${line}$`) }).click();
  await page.locator(".rules .cm-focused").waitFor();
  await page.keyboard.press("End");
  const type = async (pauses, keystrokes) => {
    const timings = [];
    for (let count = 0; count < keystrokes; count++) {
      await page.evaluate(timeNextKey, count % 2 ? "2" : "21");
      await page.waitForTimeout(pauses[count % pauses.length]);
      await page.keyboard.press(count % 2 ? "Backspace" : "1");
      timings.push(await page.evaluate(() => window.timing));
    }
    return timings;
  };
  return [await type(TYPING_MS, KEYSTROKES), await type(INTERRUPTING_MS, 40)];
}).finally(stop);

function report(title, times) {
  const at = (share) => times.toSorted((one, other) => one - other)[Math.ceil(times.length * share) - 1].toFixed(0);
  console.log(`${title}: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, most ${at(1)} ms`);
}

console.log(`keystrokes in ${files.reduce((sum, { text }) => sum + text.length, 0)} characters of rules`);
for (const [when, timings] of Object.entries({ typing, "while lint runs": interrupting })) {
  for (const [part, what] of Object.entries({ decision: "decision", echo: "editor" })) {
    report(
      `${when}, key to ${what}`,
      timings.map((timing) => timing[part]),
    );
  }
}
