// Tests and Compare are true of what is on screen, and a panel keeps what was chosen in it.

import assert from "node:assert/strict";
import { it } from "node:test";

import { unzipSync } from "fflate";

import { inPlayground, runBeside } from "../browser.js";
import { override, rules } from "../sites.js";

const KEEP = "Keep this job and its decision as a test";

it("compares variables and added files, and says when a fault is the loaded file's", () =>
  inPlayground("", async (app) => {
    await app.add({ "site.yml.j2": rules("{{ cores }}"), "vars.yml": "cores: 2" });
    await app.openTab("Compare");
    await app.shows(app.details, "as they were loaded");
    await app.openTab("vars.yml");
    await app.append("4");
    await app.shows(app.details, /resized.*2.*24.*vars.yml was changed/s);
    await app.press("Count as loaded");
    await app.add({ "override.yml": override(5) });
    await app.shows(app.details, /resized.*24.*5.*override.yml was added/s);
    await app.assertAccessible();

    await app.follow("#example=gpu");
    await app.press("Replace it");
    await app.add({ "broken.yml": `${rules(1)}    tags: [a` });
    await app.append("]");
    await app.shows(app.details, /nothing to compare with.*about the file as loaded.*broken.yml:7, as it was then/s);
    await app.press("Compare with the present rules");
    await app.shows(app.details, "as they were loaded");
  }));

it("expects nothing of a half-typed rule, and shows and undoes what it does expect", () =>
  inPlayground("", async (app) => {
    const site = "destinations:\n  d:\n    runner: local\ntools:\n  .*:\n    rules:\n    - cores: 2\n      if: 1";
    await app.add({ "site.yml": site });
    await app.openTab(/^Tests$/);
    await app.type(KEEP, "first\n");
    await app.shows(app.details, /1 passed.*Expects status: ok, destination: d, cores: 2/s);

    await app.append(" >");
    await app.press("Expect the new decisions");
    await app.shows(app.notice, "an error is no decision to expect");
    await app.press("Dismiss");
    await app.type(KEEP, "second\n");
    await app.shows(app.notice, "an error is no decision to expect");
    assert.equal(await app.field(KEEP).inputValue(), "second");
    await app.shows(app.details, "0 passed, 1 failed");

    await app.append(" 2");
    await app.press("Expect the new decisions");
    await app.shows(app.details, /1 passed.*cores: null/s);
    await app.press("Undo");
    await app.shows(app.details, /1 failed.*Expects.*cores: 2/s);
  }));

it("opens broken variables and tests at their line", () =>
  inPlayground("#example=template", async (app) => {
    const line = app.editor.locator(".cm-activeLine");
    await app.openTab("vars.yml");
    await app.append("- broken");
    await app.openTab("rules.yml.j2");
    await app.press("Remove this file");
    await app.add({ "site.yml": rules(1) });
    await app.press("Keep it and add mine");
    await app.decision.getByRole("button", { name: "vars.yml:6" }).click();
    await app.shows(line, "- broken");
    await app.shows(app.page.locator(".problems"), "1 error");
    for (const key of ["ControlOrMeta+End", "Shift+Home", "Backspace"]) await app.editor.press(key);
    assert.equal((await app.glance())[0], "1");

    await app.openTab("tests.yml");
    await app.append("typo: 1");
    await app.shows(app.page.locator(".problems"), "unknown key");
    await app.openTab("site.yml");
    await app.openTab(/^Tests$/);
    await app.details.getByRole("button", { name: "tests.yml:12" }).click();
    await app.shows(line, "typo: 1");
  }));

it("keeps the choices of History and Submit while another panel is open", () =>
  inPlayground("", async (app) => {
    await app.openTab("Submit");
    await app.page.getByLabel("Ask for GPUs with").selectOption("gpus");
    await app.page.getByLabel("Leave out what").check();
    await app.openTab("History");
    await app.press("Try an example");
    await app.type("Floor (GiB)", "7");
    await app.openTab("Submit");
    assert.equal(await app.page.getByLabel("Ask for GPUs with").inputValue(), "gpus");
    assert(await app.page.getByLabel("Leave out what").isChecked());
    await app.openTab("History");
    assert.equal(await app.field("Floor (GiB)").inputValue(), "7");
    await app.press(/^Apply to/);
    await app.shows(app.editor, /fastqc.*mem: 7\b/s);
  }));

it("exports tests that `allot test` judges as the page does, all through a random walk that undoes to its start", () =>
  inPlayground("", async (app) => {
    let seed = Number(process.env.ALLOT_WALK_SEED ?? 1);
    const below = (bound) => ((seed = (seed * 48_271) % 2_147_483_647) >> 4) % bound;
    const everything = async () => unzipSync((await app.save("Download all files"))[1]);
    const assertAgrees = async (files) => {
      const { stdout, stderr } = runBeside(files, await app.details.locator("code").last().innerText());
      assert.equal(stdout.trim().split("\n").at(-1), await app.details.getByRole("status").innerText(), stderr);
    };
    await app.add({ "base.yml": rules(1), "vars.yml": "cores: 4" });
    await app.openTab(/^Tests$/);
    await app.type(KEEP, "first\n");
    await app.shows(app.details, "1 passed");
    await app.add({ "Ann's site.yml": override(2) });
    await app.shows(app.details, "1 failed");
    const given = { "base.yml": rules(1), "vars.yml": "cores: 4", "Ann's site.yml": override(2) };
    await assertAgrees({ ...given, "tests.yml": await app.download("Export") });

    const undo = app.page.locator("header").getByRole("button", { name: "Undo" });
    const [start, firstStep] = [await everything(), await undo.getAttribute("title")];
    const openRules = async () => {
      const tabs = app.files.filter({ hasText: /^\d/, hasNotText: "base" });
      if ((await tabs.count()) > 0) await tabs.nth(below(await tabs.count())).click();
      return (await tabs.count()) > 0;
    };
    const actions = [
      async () => {
        await app.add(below(2) ? { "site.yml": override(below(9)) } : { "t.yml.j2": override("{{ cores }}") });
        if (await app.dialog.isVisible()) await app.press(below(2) ? "Keep both" : /^Replace$/);
      },
      async () => (await openRules()) && app.press("Remove this file"),
      async () => (await openRules()) && app.press("Load this file earlier"),
      async () => (await openRules()) && app.append(" "),
      async () => {
        await app.openTab("vars.yml");
        await app.append(String(below(9)));
      },
      async () => {
        await app.type(KEEP, "another\n");
        await app.page.waitForFunction(() => document.activeElement.value === "");
      },
    ];
    for (let round = 0; round < 4; round++) {
      for (let step = 0; step < 3; step++) await actions[below(actions.length)]();
      await app.settled();
      await assertAgrees(await everything());
    }
    while ((await undo.getAttribute("title")) !== firstStep) await undo.click();
    assert.deepEqual(await everything(), start);
  }));
