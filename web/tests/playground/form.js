import assert from "node:assert/strict";
import { it } from "node:test";

import { inPlayground } from "../browser.js";
import { jobText, pasteJob, retype } from "../typing.js";

const refusal = (app) => app.page.locator(".job .refusal");

it("never builds on a half-typed size, and keeps an error with the old size", () =>
  inPlayground("#example=input-size", async (app) => {
    const label = "Input size, of all 2 inputs";
    const sizes = async () => (await jobText(app)).match(/size: [^,}\n]*/g);
    await retype(app, label, "100 GiB");
    assert.deepEqual(await sizes(), ["size: 50 GiB", "size: 50 GiB"]);

    const { mouse } = app.page;
    const { x, y, width, height } = await app.field("Input size slider").boundingBox();
    await mouse.move(x + width / 2, y + height / 2);
    await mouse.down();
    await mouse.move(x - 5, y + height / 2, { steps: 3 });
    assert.equal(await app.field(label).inputValue(), "0 B");
    await mouse.move(x + width * 0.7, y + height / 2, { steps: 3 });
    await mouse.up();
    const dragged = await sizes();
    assert.match(dragged[0], /GiB/);
    assert.equal(dragged[1], dragged[0]);

    await retype(app, label, "1,5 GiB");
    await app.page.keyboard.press("Tab");
    await app.shows(refusal(app), "1,5 GiB is not a size");
    assert.equal(await app.field(label).inputValue(), "1,5 GiB");
    assert.deepEqual(await sizes(), dragged);
  }));

it("takes keys that come faster than the page is drawn", () =>
  inPlayground("#example=input-size", async (app) => {
    await app.field("Input size, of all 2 inputs").evaluate((size) => {
      for (const typed of ["1", "10", "100", "100 G"]) {
        size.value = typed;
        size.dispatchEvent(new InputEvent("input", { bubbles: true }));
      }
      const name = document.querySelector("form.adding input");
      name.value = "added";
      name.form.requestSubmit();
    });
    assert.match(await jobText(app), /size: 50 GiB.*size: 50 GiB.*added/s);
  }));

it("changes only a field's own part of the job's text", () =>
  inPlayground("", async (app) => {
    const job = [
      "# from the logs",
      "tool: {id: t, version: 1.10}",
      'user: {id: 7, email: a@b.org, roles: [2024, "Lab, Smith", admin], preferences: {x: y}}',
      "params:",
      "  code: 010  # ten",
      "  a: {b: 1, c: 2, d: 3}",
      "  q: [{x: 1}, {x: 2}]",
    ].join("\n");
    await pasteJob(app, job);
    assert.equal(await app.field("Version").inputValue(), "1.10");
    assert.equal(await app.field("Roles").inputValue(), '2024, "Lab, Smith", admin');
    await retype(app, "User", "admin@b.org");

    const add = async (name) => {
      await retype(app, "New parameter's name", name);
      await retype(app, "New parameter's value", "3");
      await app.page.keyboard.press("Enter");
    };
    await add("a");
    await app.shows(refusal(app), "a holds other values");
    await add("q.2.x");
    await app.page.getByRole("button", { name: "Remove a.b" }).dblclick();
    const expected = job.replace("a@b", "admin@b").replace("b: 1, ", "").replace("{x: 2}", "{x: 2}, {x: 3}");
    assert.equal(await jobText(app), expected);

    await pasteJob(app, "tool: t");
    await retype(app, "User", "ann@b.org");
    assert.equal(await app.field("Roles").inputValue(), "ann@b.org");
  }));

it("describes a request, by its fields or by a pasted sbatch script", () =>
  inPlayground("#example=slurm", async (app) => {
    assert.deepEqual(await app.glance(), ["8", "64", "1", "gpu"]);
    await retype(app, "GPUs a node", "");
    await retype(app, "Time", "3 hourz");
    await app.shows(refusal(app), "not a duration");
    assert.deepEqual(await app.glance(), ["8", "64", "0", "long"]);
    await retype(app, "Time", "3h");
    await retype(app, "Account", "teaching");
    assert.deepEqual(await app.glance(), ["4", "64", "0", "short"]);

    await app.press("Paste an sbatch line");
    const dialog = app.page.getByRole("dialog");
    await app.page.keyboard.type("#SBATCH -t soon");
    await app.shows(dialog, /line 1.*-t/);
    await app.page.keyboard.press("ControlOrMeta+a");
    await app.page.keyboard.type("#SBATCH -A lab -N 12\n#SBATCH -c 2 --mem=8G --mail-type=END");
    await app.shows(dialog.locator(".warn"), "--mail-type");
    await app.assertAccessible();
    await dialog.getByRole("button", { name: "Use this job" }).dblclick();
    await app.shows(app.decision, "12 nodes is more than the 8");
    await retype(app, "Nodes", "2");
    assert.deepEqual(await app.glance(), ["2", "8", "0", "short"]);
  }));
