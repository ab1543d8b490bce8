import assert from "node:assert/strict";
import { it } from "node:test";

import { inPlayground } from "../browser.js";

const rules = (tool) => `tools:\n  t:\n${tool}\ndestinations:\n  d:\n    runner: local\n`;

it("keeps deciding through half-typed, runaway and hostile text", () =>
  inPlayground("", async (app) => {
    await app.fill("Tool", "t");
    await app.write(rules("    cores: 3"));
    for (const halfTyped of ["    cores: [3", "    cores: 3 *", "    rules:\n    - if: input_size >\n      cores: 4"]) {
      await app.write(rules(halfTyped));
      await app.shows(app.decision, "Stale");
      assert.deepEqual(await app.glance(), ["3", "–", "–", "d"]);
    }

    await app.editor.fill(rules("    rules:\n    - if: |\n        while True: pass\n        True"));
    await app.shows(app.decision, /Error.*steps/s);

    const markup = "<img src=x onerror=window.ran=1>";
    await app.write(rules(`    ${markup}: 1\n    rules:\n    - id: ${markup}\n      if: true\n      fail: ${markup}`));
    await app.shows(app.decision, markup);
    await app.editor.locator(".cm-lintRange").first().hover();
    await app.shows(app.page.locator(".cm-tooltip-lint"), markup);
    assert.equal(await app.page.locator("main img").count(), 0);
  }));

it("highlights, completes, explains and formats", () =>
  inPlayground("#example=tags-rhai", async (app) => {
    const { keyboard } = app.page;
    const offered = app.page.getByRole("listbox", { name: "Completions" });
    const global = "global:\n  context: {scratch_dir: /tmp}\n";
    const destination = "destinations:\n  d:\n    runner: local\n    scheduling: {accept: [fast-disk]}\n";
    await app.write(`${global}${destination}tools:\n  t:\n    `);
    for (const [typed, word] of [
      ["max_co", "max_cores"],
      ["1 if helpers.tool_version_g", "helpers.tool_version_gte"],
      ["(tool, '1') else scr", "scratch_dir"],
      ["\nscheduling:\nrequire: [fas", "fast-disk"],
    ]) {
      await keyboard.type(typed);
      await offered.getByRole("option", { name: word, exact: true }).click();
      await app.shows(app.editor, word);
    }
    assert.deepEqual(await app.editor.locator(".tok-keyword").allInnerTexts(), ["if", "else"]);
    await keyboard.type("]");
    await app.settled();
    await app.editor.getByText("tool_version_gte").hover();
    await app.shows(app.page.locator(".cm-tooltip-hover"), "helpers.tool_version_gte(tool, ");

    await app.write("tools:\n  t:\n    mem: 4 # kept\n    cores: 2\n");
    await app.press("Format this file");
    await app.shows(app.editor, /cores: 2\s*mem: 4 +# kept/);
    await app.editor.press("ControlOrMeta+z");
    await app.shows(app.editor, /# kept\s*cores: 2/);
  }));
