import assert from "node:assert/strict";
import { it } from "node:test";

import { inPlayground } from "../browser.js";

const BASE = "tools:\r\n  t:\r\n    cores: 1 # 🧬\r\ndestinations:\r\n  d: {runner: local}\r\n";
const tabs = (app) => app.page.getByRole("tablist", { name: "Files" });

it("takes files by picker, drop, paste and URL, orders them, and gives them back", () =>
  inPlayground("", async (app) => {
    const cores = async () => (await app.glance())[0];
    await app.fill("Tool", "t");
    await app.choose([
      { name: "base.yml", text: Buffer.from(`\ufeff${BASE}`, "utf16le") },
      { name: "latin.yml", text: Buffer.from("# caf\xe9", "latin1") },
    ]);
    await app.shows(app.notice, "latin.yml cannot be opened: the file is not valid UTF-8");
    await app.press("Dismiss");
    assert.equal(await cores(), "1");
    await app.editor.press("ControlOrMeta+End");
    await app.page.keyboard.type("#\n");
    assert.equal(await app.download("Download this file"), `${BASE}#\r\n`);

    const dataTransfer = await app.page.evaluateHandle(() => {
      const data = new DataTransfer();
      data.items.add(new File(["tools:\n  t:\n    cores: {{ cores | default(2) }}\n"], "site.yml.j2"));
      return data;
    });
    await app.editor.dispatchEvent("drop", { dataTransfer });
    await app.shows(tabs(app), "2site.yml.j2");
    assert.equal(await cores(), "2");
    await app.press("Template variables");
    await app.page.getByRole("textbox", { name: "Template variables" }).fill("cores: 5");
    await app.press("Close");
    assert.equal(await cores(), "5");
    await app.press("Load this file earlier");
    assert.equal(await cores(), "1");

    await app.press("Add files");
    await app.page.getByLabel("Paste rules").fill("tools: {t: {cores: 7}}");
    await app.fill("File name", "base.yml");
    await app.press("Create");
    await app.shows(tabs(app), "3base-2.yml");
    assert.equal(await cores(), "7");
    await app.press("Remove this file");
    assert.equal(await cores(), "1");
    await app.press("Undo");
    assert.equal(await cores(), "7");

    const beside = (name) => new URL(name, app.page.url()).href;
    await app.page.context().route(beside("far.yml"), (route) => route.fulfill({ body: "tools: {t: {cores: 9}}" }));
    await app.press("Add files");
    await app.page
      .getByLabel("From URLs")
      .fill([beside("none.yml"), beside("index.html"), beside("far.yml")].join("\n"));
    await app.press(/^Load$/);
    await app.shows(tabs(app), "4far.yml");
    await app.shows(app.notice, /none.yml cannot be opened: the server answered 404.*it is a web page/s);
    assert.equal(await cores(), "9");
  }));

it("never overwrites edited work unasked", () =>
  inPlayground("#example=input-size", async (app) => {
    const follow = async (fragment) => {
      await app.page.evaluate((hash) => (location.hash = hash), fragment);
    };
    await app.fill("Input size, of all 2 inputs", "1 GiB");
    const mine = ["4", "14", "–", "cluster"];
    assert.deepEqual(await app.glance(), mine);

    await follow("v1.eJyrVkrLzEktVrKKrlbKS8x");
    await app.shows(app.notice, "This link cannot be opened: it was cut short");
    await follow("example=gpu");
    await app.press("Keep my work");
    await app.page.reload();
    assert.deepEqual(await app.glance(), mine);
    await app.press("Examples");
    await app.press("A GPU for one model");
    await app.press("Replace it");
    await app.shows(app.decision, "gpu_cluster");

    const key = "allot work /playground/";
    await app.page.waitForFunction((key) => localStorage[key].includes("gpu_cluster"), key);
    await app.page.evaluate((key) => localStorage.setItem(key, '{"version":2,"work":1}'), key);
    await app.page.reload();
    await app.shows(app.notice, "it was saved by a newer playground");
    assert.equal(await app.page.evaluate((key) => localStorage[`${key} (unreadable)`], key), '{"version":2,"work":1}');
  }));
