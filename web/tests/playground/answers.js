import assert from "node:assert/strict";
import { it } from "node:test";

import { inPlayground } from "../browser.js";
import { pasteJob, retype, textOf } from "../typing.js";

const rules = (tool, runner = "local") => `destinations:\n  d: {runner: ${runner}}\ntools:\n  .*:\n${tool}\n`;
const rows = (app) => app.details.getByRole("rowheader").allInnerTexts();

it("has a button for a rule that reads the clock before it asks the host", () =>
  inPlayground("", async (app) => {
    const code = "from datetime import date\n        day = date.today()\n        app.courses(day) & {'a'}";
    await app.write(rules(`    cores: 3\n    rules:\n    - if: |\n        ${code}\n      cores: 9`));
    await app.shows(app.decision.locator(".banner"), /^in tool.*needs the live host.*rules.yml:\d+$/s);
    await app.page.getByRole("button", { name: "Answer for the host" }).dblclick();
    await app.shows(app.decision, "Placed");
    assert.deepEqual(await app.glance(), ["3", "–", "–", "d"]);
  }));

it("offers nothing stale to copy", () =>
  inPlayground("#example=gpu-nodes", async (app) => {
    await app.openTab("Submit");
    await app.shows(app.details.locator("pre"), "#SBATCH");
    // What can be copied in the very first drawing after a click or a key, before the engine can have answered.
    const copiableAfter = async (event, act) => {
      await app.page.evaluate((event) => {
        const copiable = () => document.querySelector(".output:not([inert]) pre")?.textContent ?? null;
        const onceDrawn = (done) => setTimeout(() => (window.hasTimer(0) ? onceDrawn(done) : done(copiable())));
        window.copiable = new Promise((done) => addEventListener(event, () => onceDrawn(done), { once: true }));
      }, event);
      await act();
      return app.page.evaluate(() => window.copiable);
    };
    assert.doesNotMatch((await copiableAfter("click", () => app.openTab("HTCondor"))) ?? "", /SBATCH/);
    const before = await app.details.locator("pre").textContent();
    await app.field("residues").press("ControlOrMeta+a");
    assert.notEqual(await copiableAfter("input", () => app.page.keyboard.press("3")), before);
    await pasteJob(app, "tool: t\nuserr: ann");
    await app.shows(app.details, /nothing to submit.*userr/);
    assert.equal(await app.details.getByRole("button", { name: "Copy" }).count(), 0);
  }));

it("charts where a ramp starts", () =>
  inPlayground("#example=layers", async (app) => {
    await app.openTab("Chart");
    assert.deepEqual(await rows(app), ["from 0 B", "over 12 GiB"]);
  }));

it("charts the changes that matter, under sizes that can be typed", () =>
  inPlayground("", async (app) => {
    await app.openTab("Chart");
    const steps = ["input_size > 900, fail: huge", "input_size > 200, fail: large", "input_size * 3 >= 64, cores: 99"];
    const listed = steps.map((step) => `{if: ${step}}`).join(", ");
    await app.write(rules(`    mem: min(1 + int(input_size), 16)\n    rules: [${listed}]`));
    await app.shows(app.details, "huge");
    const expected = ["from 0 B", "from 1 GiB", "from 15 GiB", "from 21.34 GiB", "over 200 GiB", "over 900 GiB"];
    assert.deepEqual(await rows(app), expected);
    await app.shows(app.details.getByRole("row", { name: "from 1 GiB" }), "2 to 15 in steps");
    await retype(app, "Input size", "21.34 GiB");
    await app.shows(app.details.locator("tr[aria-current=true]"), "from 21.34 GiB");
    await app.press("over 200 GiB");
    assert.equal(await app.field("Input size").inputValue(), "200.01 GiB");
  }));

it("keeps an answer on its rule, and claims no more than that no job was found", () =>
  inPlayground("", async (app) => {
    const { keyboard } = app.page;
    await app.write(rules("    rules:\n    - {if: input_size < 9999, mem: 1}\n    - {if: tool.id != tool.id, mem: 2}"));
    await app.press("Why not? rules.yml:7");
    await app.editor.press("ControlOrMeta+Home");
    await keyboard.type("# a note\n");
    await app.shows(app.field("Answer"), /did not fire.*rules.yml:8/s);
    await keyboard.type("# more\n");
    assert.match(await textOf(app.editor), /^# a note\n# more\n/);
    await app.shows(app.field("Answer"), /did not fire.*rules.yml:9/s);
    await app.page.getByRole("button", { name: "Make a job that fires this rule" }).dblclick();
    await app.shows(app.notice, /No job was found.*may still exist/);
  }));

it("scrolls to a value and selects it, and rounds it for reading", () =>
  inPlayground("", async (app) => {
    const id = `toolshed.example.org/repos/${"long_".repeat(20)}/.*`;
    await app.write(rules(`    mem: 1 / 250\n    cores: 6.412999999709427\n  ${id}: {}${"\n# filler".repeat(200)}`));
    assert.deepEqual(await app.glance(), ["6.41", "0.004", "–", "d"]);
    await app.openTab("Settings");
    await app.shows(app.details.locator(".setting"), /^cores = 6.41$/);
    await app.decision.locator(".mem").getByRole("button").click();
    await app.page.waitForFunction(() => document.querySelector(".rules .cm-scroller").scrollTop === 0);
    assert.equal(await app.page.evaluate(() => String(getSelection())), "1 / 250");

    const boxes = await app.editor.getByText(id).evaluate((key) => [...key.getClientRects()].map(({ x }) => x));
    const child = await app.editor.getByText("mem", { exact: true }).boundingBox();
    assert(boxes.length > 1 && boxes.every((x) => x < child.x - 2), `${boxes} against ${child.x}`);
  }));

it("speaks plainly of slips, and waits for nothing when there are no rules", () =>
  inPlayground("", async (app) => {
    await app.write(rules("    mem: 4"));
    await app.page.keyboard.type("    cores:20\ngpus: 1");
    await app.shows(app.page.locator(".problems"), "cores: needs a space after it");
    await app.press("add the space");
    assert.equal((await app.glance())[0], "20");

    await app.add({ "site.yml.j2": rules("    mem: {{ lacking }}") });
    await app.press("Replace the example");
    await app.editor
      .locator(".cm-lintRange", { hasText: /^lacking$/ })
      .last()
      .hover();
    await app.shows(app.page.locator(".cm-tooltip-lint"), "in a file of variables");
    assert.doesNotMatch(await app.page.locator("main").innerText(), /`|--vars/);

    await app.press("Remove this file");
    for (const panel of ["Why", "Settings", "Nodes"]) {
      await app.openTab(panel);
      await app.shows(app.details, "There are no rules yet");
    }
  }));
