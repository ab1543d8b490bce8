// The main story in Firefox, against dist/playground: node web/tests/firefox.js

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { it } from "node:test";
import { fileURLToPath } from "node:url";

import puppeteer from "puppeteer-core";

import { serve } from "../serve.js";

const WITH_GPU = "20 100 1 gpu_cluster";
const WITHOUT = "2 8 0 cpu_cluster";

/** Playwright drives only its own build of Firefox. Puppeteer speaks WebDriver BiDi, which any recent one does. */
function launch() {
  const names = ["firefox-esr", "firefox"];
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const executablePath = process.env.FIREFOX ?? onPath.find(existsSync);
  assert(executablePath, "install Firefox, or set FIREFOX to its path");
  // The tests name no host, so without lookups none of Firefox's own services can be reached.
  const extraPrefsFirefox = { "network.dns.disabled": true, "network.connectivity-service.enabled": false };
  const defaultViewport = { width: 1440, height: 860 };
  return puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox, defaultViewport, timeout: 120_000 });
}

/** What a person does and sees on one page. */
function using(page) {
  const read = (selector) => page.$$eval(selector, (all) => all.map((part) => part.textContent).join(" "));
  const shows = (selector, text) =>
    page
      .waitForFunction(
        (selector, text) => [...document.querySelectorAll(selector)].some((part) => part.textContent.includes(text)),
        {},
        selector,
        text,
      )
      .catch(async () => assert.fail(`no ${text} in: ${await read(selector)}`));
  const field = (label) => `::-p-xpath(//input[../span="${label}" or @aria-label="${label}"])`;
  return {
    shows,
    press: (name) => page.locator(`::-p-xpath(//button[contains(., "${name}") or @aria-label="${name}"])`).click(),
    value: async (label) => (await page.waitForSelector(field(label))).evaluate((input) => input.value),
    async retype(label, text) {
      await page.locator(field(label)).click({ count: 3 });
      await page.keyboard.type(text);
    },
    async decides(expected) {
      const is = (expected) =>
        !document.querySelector("[aria-busy=true]") &&
        [...document.querySelectorAll(".amount")].map((it) => it.firstChild.textContent).join(" ") === expected;
      await page.waitForFunction(is, {}, expected).catch(async () => assert.fail(await read(".glance")));
    },
  };
}

it("takes a broken rule to a GPU, a why-not, a link and a reload with no network, in Firefox", async (test) => {
  const [browser, server] = await Promise.all([
    launch(),
    serve(fileURLToPath(new URL("../../dist/playground", import.meta.url))),
  ]);
  test.after(() => (server.stop(), browser.close()));
  const faults = [];
  const open = async (address) => {
    const page = await (await browser.createBrowserContext()).newPage();
    page.on("pageerror", (error) => faults.push(String(error)));
    await page.goto(address);
    return [page, using(page)];
  };

  const [page, app] = await open(server.url);
  await app.decides(WITH_GPU);
  await app.press("Examples");
  await app.press("The GPU that never comes");
  await app.decides("20 100 0 cpu_cluster");
  await app.retype("training.model.kind", "RandomForest");
  await page.locator(".cm-lintRange").hover();
  await app.shows(".cm-tooltip-lint", "did you mean gpus?");
  await page.locator(".cm-diagnosticAction").click();
  await app.shows(".problems", "No problems");
  await app.decides(WITHOUT);

  await app.retype("training.model.kind", "GNN");
  await app.decides(WITH_GPU);
  await page.locator(".tile.gpus button").click();
  await page.waitForSelector(".rules .cm-focused");
  await page.keyboard.type("2 - 1");
  await page.keyboard.press("Enter");
  await app.shows(".rules .cm-line", "gpus: 2 - 1");
  await app.decides(WITH_GPU);

  await app.retype("training.model.kind", "DirectPred");
  await app.decides(WITHOUT);
  await app.press("Why not?");
  await app.shows(".asked", `model.get("kind") is 'DirectPred', not 'GNN'`);
  await app.press("Make a job that fires this rule");
  await app.decides(WITH_GPU);
  await page.locator(`::-p-xpath(//*[@class="notice"]/button[.="Undo"])`).click();
  await app.decides(WITHOUT);
  await app.press("Share");

  const [linked, other] = await open(await app.value("Link"));
  await other.decides(WITHOUT);
  await other.retype("training.model.kind", "GNN");
  await other.decides(WITH_GPU);
  await linked.waitForFunction(() => navigator.serviceWorker.controller);
  server.stop();
  await linked.reload();
  await other.decides(WITH_GPU);
  assert.deepEqual(faults, []);
});
