import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";

import { inPlayground, root } from "../browser.js";

it("charts, tests and compares a change", () =>
  inPlayground("#example=input-size", async (app) => {
    await app.openTab("Settings");
    await app.shows(app.details, "OMP_NUM_THREADS = 32");
    await app.openTab("Chart");
    assert.deepEqual(await app.details.getByRole("rowheader").allInnerTexts(), [
      "from 0 B",
      "from 682.67 MiB",
      "from 10 GiB",
      "from 82 GiB",
      "from 200 GiB",
    ]);
    await app.assertAccessible();
    await app.press("from 200 GiB");
    await app.shows(app.decision, /Refused.*200 GiB is too much/s);

    await app.fill("Input size, of all 2 inputs", "20G");
    await app.openTab(/^Tests$/);
    await app.fill("Keep this job and its decision as a test", "a middling input");
    await app.press("Keep");
    await app.shows(app.details, "5 passed, 0 failed");
    assert.match(await app.download("Export"), /name: a middling input.*cores: 32/s);

    const text = readFileSync(join(root, "examples/input-size/rules.yml"), "utf8");
    await app.write(text.replace("cores: 32", "cores: 16"));
    await app.shows(app.details, "cores should be 32, but is 16");
    await app.press("Expect the new decisions");
    await app.shows(app.details, "5 passed, 0 failed");
    await app.openTab("Compare");
    await app.shows(app.details, /rule large: cores changed.*resized.*32.*16/s);
  }));

it("answers for the live host in one step", () =>
  inPlayground("#example=live-host", async (app) => {
    await app.press("Remove helpers.concurrent_job_count_for_tool");
    await app.shows(app.decision, "Needs the live host");
    await app.press("Answer for the host");
    assert.deepEqual(await app.glance(), ["1", "2", "–", "local"]);
    await app.fill("helpers.concurrent_job_count_for_tool", "3");
    await app.shows(app.decision, "Must wait");
    await app.openTab("YAML");
    await app.page.getByRole("textbox", { name: "Job as YAML" }).fill("tool: downloader\nuserr: ann");
    await app.shows(app.decision, /Stale.*userr/s);
  }));

it("works on a phone, in the dark and by keyboard", () =>
  inPlayground(
    "#example=gpu-typo",
    async (app) => {
      const { page } = app;
      for (const pane of [/^Rules$/, /^Job$/, /^Details$/]) {
        await app.press(pane);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
        await app.assertAccessible();
      }
      await page.getByRole("tab", { name: "Why" }).press("ArrowRight");
      await app.shows(page.getByRole("tabpanel", { name: "Settings" }), "native_specification");
      await app.details.getByRole("button", { name: "rules.yml:21" }).press("Enter");
      await page.locator(".rules .cm-focused").waitFor();
      await page.keyboard.press("Escape");
      await page.keyboard.press("Tab");
      await app.shows(page.locator(":focus"), "1 warning");

      await app.press("Switch between light and dark");
      await page.reload();
      await app.settled();
      assert.equal(await page.locator("html").getAttribute("data-theme"), "light");
    },
    { viewport: { width: 360, height: 740 }, colorScheme: "dark" },
  ));
