import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";

import { serve } from "../../serve.js";
import { inPlayground, root } from "../browser.js";

const WITH_GPU = ["20", "100", "1", "gpu_cluster"];
const WITHOUT = ["2", "8", "0", "cpu_cluster"];

it("takes a broken rule to a GPU, a why-not, a link and a reload with no network", async (test) => {
  // A server of its own, so that it can really go away.
  const server = await serve(join(root, "dist/playground"));
  test.after(server.stop);
  const link = await inPlayground(server.url, async (app) => {
    assert.deepEqual(await app.glance(), WITH_GPU);
    await app.press("Examples");
    await app.assertAccessible();
    await app.press("The GPU that never comes");
    assert.deepEqual(await app.glance(), ["20", "100", "0", "cpu_cluster"]);
    await app.fill("training.model.kind", "RandomForest");

    const underline = app.editor.locator(".cm-lintRange");
    assert.equal(await underline.innerText(), "gpu");
    await underline.hover();
    await app.shows(app.page.locator(".cm-tooltip-lint"), "did you mean gpus?");
    await app.assertAccessible();
    await app.page.locator(".cm-diagnosticAction").click();
    await app.shows(app.page.locator(".problems"), "No problems");
    assert.deepEqual(await app.glance(), WITHOUT);

    await app.fill("training.model.kind", "GNN");
    assert.deepEqual(await app.glance(), WITH_GPU);
    assert.equal(await app.page.locator(".cm-rules .fired").count(), 1);
    await app.decision.locator(".gpus").getByRole("button").click();
    await app.shows(app.editor.locator(".cm-activeLine"), "gpus: 1");

    await app.fill("training.model.kind", "DirectPred");
    await app.press("Why not?");
    await app.shows(app.field("Answer"), `model.get("kind") is 'DirectPred', not 'GNN'`);
    await app.press("Make a job that fires this rule");
    await app.shows(app.decision, "gpu_cluster");
    await app.press("Undo");
    assert.deepEqual(await app.glance(), WITHOUT);

    await app.press("Share");
    await app.shows(app.page.getByRole("dialog"), "The link itself holds your rules");
    return app.field("Link").inputValue();
  });

  await inPlayground(
    link,
    async (app) => {
      assert.deepEqual(await app.glance(), WITHOUT);
      assert.equal(await app.field("training.model.kind").inputValue(), "DirectPred");
      await app.fill("training.model.kind", "GNN");
      await app.page.waitForFunction(() => navigator.serviceWorker.controller);
      server.stop();
      await app.page.context().setOffline(true);
      await app.page.reload();
      assert.deepEqual(await app.glance(), WITH_GPU);
    },
    { serviceWorkers: "allow" },
  );
});
