import assert from "node:assert/strict";
import { it } from "node:test";

import { inPlayground } from "../browser.js";
import { textOf } from "../typing.js";

const START = "destinations:\n  d: {runner: local, scheduling: {accept: [gpu-large]}}\ntools:\n  base: {}\n  t:\n";

const offered = (app) => app.page.getByRole("listbox", { name: "Completions" });
/** The list opens a moment after a key, and ignores keys for a moment more. This moves the page's clock past either. */
const pause = (app) => app.page.clock.runFor(250);

const inEditor = (use) =>
  inPlayground("#example=tags", async (app) => {
    await app.page.clock.install();
    await use(app);
  });

async function typeAfter(app, text, keys) {
  await app.write(text);
  await app.page.keyboard.type(keys);
  await pause(app);
}

it("starts a new line on Enter, whatever is offered", () =>
  inEditor(async (app) => {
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
      await app.page.keyboard.press("Enter");
      assert.equal((await textOf(app.editor)).replace(/ +$/, ""), `${START}${above}${typed}\n`);
    }
  }));

it("completes on Tab, or on Enter once the list is asked for", () =>
  inEditor(async (app) => {
    const { keyboard } = app.page;
    await app.write(`${START}    gpu: 1`);
    for (const key of ["ArrowLeft", "ArrowLeft", "ArrowLeft", "Control+Space"]) await keyboard.press(key);
    await app.shows(offered(app), "gpus");
    await pause(app);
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
      await offered(app).waitFor();
      await pause(app);
      await keyboard.press("Tab");
      assert.equal(await textOf(app.editor), above + completed);
    }

    await app.write(`${rhai}    mem: user`);
    await app.editor.getByText("user", { exact: true }).hover();
    await app.shows(app.page.locator(".cm-tooltip-hover"), "or () for an anonymous job");
  }));
