// Nothing is ever lost: the history, earlier work, links, and two tabs.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";

import { inPlayground } from "../browser.js";
import { override, rules } from "../sites.js";

const WORK = "allot work /playground/";
const cores = async (app) => (await app.glance())[0];
const saved = (app, text) => app.page.waitForFunction(([key, text]) => localStorage[key]?.includes(text), [WORK, text]);

it("asks before a link or an example replaces work, and brings it back after a reload", () =>
  inPlayground("#example=input-size", async (app) => {
    await app.append("# mine");
    await app.press("Share");
    const link = await app.field("Link").inputValue();
    await app.page.keyboard.press("Escape");

    await app.follow(link.slice(0, -20));
    await app.shows(app.notice, "This link cannot be opened: it was cut short");
    await app.follow(link);
    assert.equal(await app.notice.count(), 0);

    const pickExample = async () => {
      await app.press("Examples");
      await app.press("A GPU for one model");
      await app.shows(app.dialog, "Replace your work?");
    };
    await pickExample();
    await app.page.getByRole("link", { name: "this link to your work" }).click();
    await app.press("Keep my work");
    await app.page.locator("header button:focus", { hasText: "Examples" }).waitFor();
    await app.openTab("Compare");
    await app.shows(app.details, "rules.yml was changed");
    await pickExample();
    await app.press("Replace it");
    await app.shows(app.decision, "gpu_cluster");

    await app.page.reload();
    await app.shows(app.decision, "gpu_cluster");
    await app.press("Earlier work");
    await app.assertAccessible();
    await app.press("Bring back An edited example");
    await app.shows(app.editor, "# mine");
  }));

it("undoes every removal and replacement, any number of steps back", () =>
  inPlayground("", async (app) => {
    const { keyboard } = app.page;
    await app.add({ "a.yml": rules(1), "b.yml": override(2), "c.yml": "tools:\n  .*: \n    mem: 4\n    cores: 3\n" });
    await app.page.getByRole("button", { name: "Remove this file" }).dblclick();
    await app.lists("1c.yml");
    await app.press("Format this file");
    await app.shows(app.editor, /cores: 3\s*mem: 4/);
    for (let step = 0; step < 3; step++) await keyboard.press("ControlOrMeta+z");
    await app.lists("1a.yml", "2b.yml", "3c.yml");
    await keyboard.press("ControlOrMeta+z");
    await app.shows(app.decision, "gpu_cluster");
    await keyboard.press("ControlOrMeta+Shift+z");
    assert.equal(await cores(app), "3");
    await app.press("Redo");
    await app.lists("1b.yml", "2c.yml");
    await app.page.reload();
    await app.press("Earlier work");
    await app.press("Bring back a.yml");
    await app.lists("1b.yml", "2c.yml", "3a.yml");
  }));

it("gives back the user's own job after a double click makes one", () =>
  inPlayground("", async (app) => {
    await app.type("training.model.kind", "Mine");
    await app.press("Why not?");
    await app.page.getByRole("button", { name: "Make a job that fires this rule" }).dblclick();
    await app.shows(app.decision, "gpu_cluster");
    await app.notice.getByRole("button", { name: "Undo" }).click();
    assert.equal(await app.field("training.model.kind").inputValue(), "Mine");
  }));

it("keeps a file's undo history with the file, not with its name", () =>
  inPlayground("", async (app) => {
    await app.add({ "base.yml": rules(1), "site.yml": override(2) });
    await app.openTab("site.yml");
    await app.append("# old");
    await app.press("Remove this file");
    await app.add({ "site.yml": override(3) });
    await app.append("# new");
    await app.press("Rename this file");
    await app.type("File name", "base.yml\n");
    await app.shows(app.dialog, "Another file is named base.yml");
    await app.type("File name", "renamed.yml\n");
    await app.lists("1base.yml", "2renamed.yml");
    await app.page.locator("[aria-label='Rename this file']:focus").waitFor();
    for (let step = 0; step <= "# new".length; step++) await app.editor.press("ControlOrMeta+z");
    assert.equal(await app.download("Download this file"), override(3));
  }));

it("never undoes in one tab what another did", () =>
  inPlayground("", async (first) => {
    await first.append("# first");
    await saved(first, "# first");
    const second = await first.otherTab();
    await second.add({ "rules.yml": rules(7) });
    await second.press("Replace the example");
    await second.append("# second");
    await first.shows(first.editor, "# second");
    await first.page.bringToFront();
    for (let step = 0; step < 2; step++) await first.editor.press("ControlOrMeta+z");
    await first.press("Undo");
    await first.shows(first.notice, "Another tab has changed");

    await first.add({ "more.yml": override(8) });
    await second.lists("1rules.yml", "2more.yml");
    await first.openTab("rules.yml");
    await second.append(" again");
    await first.shows(first.editor, "# second again");
    await first.editor.press("ControlOrMeta+z");
    await first.press("Undo");
    await second.lists("1rules.yml");
    for (const tab of [first, second])
      assert.equal(await tab.download("Download this file"), `${rules(7)}# second again`);
  }));

it("opens the first release's link and saved work whole, and keeps a later one's", async () => {
  const released = JSON.parse(readFileSync(new URL("../first-release.json", import.meta.url), "utf8"));
  const stored = released.localStorage["allot work /"];
  const { files, tests } = JSON.parse(stored).work.workspace;
  await inPlayground(`#${released.fragment}`, async (app) => {
    const assertWhole = async () => {
      await app.lists("1rules.yml", "testtests.yml");
      assert.equal(await app.download("Download this file"), files[0].text);
      assert.equal(await app.field("residues").inputValue(), "2400");
      await app.openTab("tests.yml");
      assert.equal(await app.download("Download this file"), tests);
      await app.openTab(/^Tests$/);
      await app.shows(app.details, "2 passed, 0 failed");
    };
    const visitWith = async (work) => {
      await app.page.evaluate(([key, work]) => localStorage.setItem(key, work), [WORK, work]);
      await app.page.reload();
    };
    await assertWhole();
    await saved(app, '"version":3');
    await visitWith(stored);
    await assertWhole();
    await app.openTab("Compare");
    await app.shows(app.details, "rules.yml was changed");

    const later = '{"version":4,"work":1}';
    await visitWith(later);
    await app.shows(app.notice, "it was saved by a newer playground");
    assert.equal(await app.page.evaluate((key) => localStorage[`${key} (unreadable)`], WORK), later);
  });
});

it("gives up the oldest earlier work, and says so, when the storage is full", () =>
  inPlayground("", async (app) => {
    const large = (name) => `${rules(1)}# ${name}\n${"# padding\n".repeat(3_000)}`;
    await app.add({ "old.yml": large("old"), "mid.yml": large("mid") });
    await app.page.getByRole("button", { name: "Remove this file" }).dblclick();
    await saved(app, '"files":[]');
    await app.page.evaluate(() => {
      for (let size = 1 << 22; size > 1_000; size >>= 1) {
        try {
          localStorage[`filler ${size}`] = "x".repeat(size);
        } catch {
          // It does not fit, so a smaller one is tried.
        }
      }
    });
    await app.add({ "new.yml": large("new") });
    await app.shows(app.notice, "storage is full, so some");
    await app.page.reload();
    await app.lists("1new.yml");
    await app.press("Earlier work");
    assert.deepEqual(await app.dialog.locator("b").allTextContents(), ["mid.yml"]);
  }));
