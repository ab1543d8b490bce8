// A large site on small screens, the search over all its files, and a server that hangs.

import assert from "node:assert/strict";
import { createServer } from "node:net";
import { join } from "node:path";
import { it } from "node:test";

import { serve } from "../../serve.js";
import { inPlayground, root } from "../browser.js";
import { largeSite } from "../sites.js";

const scroller = (app) => app.page.locator(".file .cm-scroller");

/** Waits until all of a part of the editor is in view. */
async function inView(app, selector) {
  await app.page.waitForFunction((selector) => {
    const [outer, inner] = [".file .cm-scroller", selector].map((it) =>
      document.querySelector(it)?.getBoundingClientRect(),
    );
    return inner && inner.top >= outer.top - 2 && inner.bottom <= outer.bottom + 2;
  }, selector);
}

it("leaves the editor room beside 30 files, and keeps the line being typed in view", () =>
  inPlayground("", async (app) => {
    const { page } = app;
    await app.add(largeSite());
    await app.press("Dismiss");
    await app.press("All files: 30");
    await app.assertAccessible();
    await app.type("Place of defaults.yml", "3\n");
    await app.shows(app.files.nth(2), "defaults.yml");
    await page.keyboard.press("ArrowDown");
    await app.shows(app.files.nth(1), "defaults.yml");
    await app.press("tools_of_community_28.yml");
    for (const [width, height, least] of [
      [1280, 650, 300],
      [390, 740, 180],
      [320, 640, 130],
    ]) {
      await page.setViewportSize({ width, height });
      await app.append("[");
      await app.shows(page.locator(".problems"), "1 error");
      await inView(app, ".file .cm-activeLine");
      const room = (await scroller(app).boundingBox()).height;
      assert(room >= least, `the editor has ${room} px at ${width}`);
      const overflowing = await page
        .locator("html, header, .rules > .bar")
        .evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).length);
      assert.equal(overflowing, 0, `too wide for ${width}`);
      await page.keyboard.press("Backspace");
      await app.settled();
    }

    await page.setViewportSize({ width: 1280, height: 650 });
    const outcome = page.getByRole("search").getByRole("status");
    await app.openTab("community_27");
    await page.keyboard.press("ControlOrMeta+f");
    await page.keyboard.type("nowhere");
    await app.shows(outcome, "No matches");
    await app.type("Find in all files", "_30/");
    await app.shows(outcome, "1 of 29 in 29 files");
    await app.assertAccessible();
    for (let step = 0; step < 2; step++) await page.keyboard.press("Enter");
    await app.shows(outcome, "3 of 29");
    await app.shows(page.locator(".files [aria-selected=true]"), "community_00");
    await inView(app, ".found.chosen");
    await page.keyboard.press("Escape");
    await page.locator(".rules .cm-focused").waitFor();
    await page.keyboard.type("_x/");
    await app.shows(app.editor, "tool_0_x/");
  }));

it("starts from the offline copy after waiting for a hung server just once", async (test) => {
  const server = await serve(join(root, "dist/playground"));
  test.after(server.stop);
  await inPlayground(
    server.url,
    async (app) => {
      await app.page.waitForFunction(() => navigator.serviceWorker.controller);
      server.stop();
      const [asked, sockets] = [[], []];
      const hung = createServer((socket) => {
        sockets.push(socket.on("error", () => undefined));
        socket.once("data", (request) => asked.push(String(request).split(" ")[1]));
      });
      await new Promise((resolve) => hung.listen(Number(new URL(server.url).port), "127.0.0.1", resolve));
      test.after(() => hung.close() && sockets.forEach((socket) => socket.destroy()));
      await app.page.reload();
      await app.shows(app.decision, "gpu_cluster");
      // The browser looks for a newer service worker by itself, and nothing waits for that.
      assert.deepEqual(
        asked.filter((path) => path !== "/offline.js"),
        ["/"],
      );
    },
    { serviceWorkers: "allow" },
  );
});
