import assert from "node:assert/strict";
import { it } from "node:test";

import { inPlayground } from "../browser.js";
import { textOf } from "../typing.js";

const START = "destinations:\n  d: {runner: local, scheduling: {accept: [gpu-large]}}\ntools:\n  base: {}\n  t:\n";

const offered = (app) => app.page.getByRole("listbox", { name: "Completions" });

/** Waits for the list, and for the 75 ms after it opens in which the editor takes no key as meant for it. */
async function listIsReady(app) {
  await offered(app).waitFor();
  const seen = await app.page.evaluate(() => Date.now());
  await app.page.waitForFunction((seen) => Date.now() > seen + 75, seen);
}

async function typeAfter(app, text, keys) {
  await app.write(text);
  await app.page.keyboard.type(keys);
  // The editor looks for completions 100 ms after the last key.
  await app.page.waitForFunction(() => !window.hasTimer(100));
}

it("starts a new line on Enter, whatever is offered", () =>
  inPlayground("#example=tags", async (app) => {
    for (const [above, typed] of [
      ["    rules:\n    - ", "if: user is None"],
      ["    rules:\n    - ", "if: true"],
      ["    rules:\n    - execute: |\n        ", "import re"],
      ["    rules:\n    - execute: |\n        ", "pass"],
      ["    scheduling:\n      require:\n      ", "- gpu"],
      ["    mem: ", "cores"],
    ]) {
      await typeAfter(app, START + above, typed);
      if (typed === "- gpu") await app.shows(offered(app), "gpu-large");
      if (await offered(app).isVisible()) await listIsReady(app);
      await app.page.keyboard.press("Enter");
      assert.equal((await textOf(app.editor)).replace(/ +$/, ""), `${START}${above}${typed}\n`);
    }
  }));

it("completes on Tab, or on Enter once the list is asked for", () =>
  inPlayground("#example=tags", async (app) => {
    const { keyboard } = app.page;
    await app.write(`${START}    gpu: 1`);
    for (const key of ["ArrowLeft", "ArrowLeft", "ArrowLeft", "Control+Space"]) await keyboard.press(key);
    await app.shows(offered(app), "gpus");
    await listIsReady(app);
    await keyboard.press("Enter");
    assert.equal(await textOf(app.editor), `${START}    gpus: 1`);

    const rhai = `global: {language: rhai}\n${START}`;
    for (const [above, typed, completed] of [
      ["global:\n  ", "language: r", "language: rhai"],
      [`${START}    `, "inherits: ", "inherits: base"],
      [`${START}    `, "accelerator: {vendor: amd, min_c", "accelerator: {vendor: amd, min_compute: "],
      [`${START}    rules: [{if: `, "input_s", "input_size"],
      [`${START}    env: `, '{A: "{co', '{A: "{cores'],
      [`${rhai}    rank: |\n      `, "#{a: user?.em", "#{a: user?.email"],
      [`${rhai}    rules:\n    - execute: `, "ref", "refuse"],
    ]) {
      await typeAfter(app, above, typed);
      await listIsReady(app);
      await keyboard.press("Tab");
      assert.equal(await textOf(app.editor), above + completed);
    }

    await app.write(`${rhai}    mem: user`);
    await app.editor.getByText("user", { exact: true }).hover();
    await app.shows(app.page.locator(".cm-tooltip-hover"), "or () for an anonymous job");
  }));
