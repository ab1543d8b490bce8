// Files on their way in and out, and made-up things never mixing with real ones.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";

import { unzipSync } from "fflate";

import { inPlayground, root } from "../browser.js";
import { override, rules } from "../sites.js";

const read = (path) => readFileSync(join(root, path), "utf8");
const cores = async (app) => (await app.glance())[0];

it("takes files by picker, drop and paste, knows each for what it is, and orders them", () =>
  inPlayground("", async (app) => {
    await app.add({ "base.yml": rules(1), "latin.yml": Buffer.from("# caf\xe9", "latin1") });
    await app.shows(app.notice, "latin.yml cannot be opened: the file is not valid UTF-8");
    const dataTransfer = await app.page.evaluateHandle((text) => {
      const data = new DataTransfer();
      data.items.add(new File([text], "site.yml.jinja2"));
      return data;
    }, override("{{ cores | default(2) }}"));
    await app.editor.dispatchEvent("drop", { dataTransfer });
    await app.lists("1base.yml", "2site.yml.jinja2");
    assert.equal(await cores(app), "2");
    await app.press("Template variables");
    await app.append("cores: 5");
    assert.equal(await cores(app), "5");

    await app.press("Add files");
    await app.page.getByLabel("Paste rules").focus();
    await app.page.keyboard.insertText("version: 1\ntests:\n  - {job: {tool: t}, expect: {cores: 6}}\n");
    await app.press("Create");
    await app.add({ "all.yml": "cores: 6\n", "sinfo.txt": read("examples/gpu-toil/sinfo.txt"), "j.yml": "tool: mine" });
    await app.lists("1base.yml", "2site.yml.jinja2", "varsvars.yml", "varsall.yml", "testtests.yml", "nodessinfo.txt");
    assert.deepEqual([await cores(app), await app.field("Tool").inputValue()], ["6", "mine"]);
    await app.openTab(/^Tests$/);
    await app.shows(app.details, "1 passed, 0 failed");

    await app.openTab("sinfo.txt");
    await app.shows(app.page.locator(".listing"), /from sinfo.*do not have them yet/);
    await app.assertAccessible();
    await app.press("Add to the rules");
    await app.shows(app.editor, /d:\s*nodes:/);
    await app.openTab("site.yml.jinja2");
    await app.press("Load this file earlier");
    assert.equal(await cores(app), "1");
  }));

it("gives a file back as it came, and changes only what was typed", () =>
  inPlayground("", async (app) => {
    const text = "\ufefftools:\r\n  t:\n    cores: 1 # 🧬\r\ndestinations:\n  d: {runner: local}\r\n";
    await app.add({ "narrow.yml": text, "wide.yml": Buffer.from(text, "utf16le") });
    assert.equal(await app.download("Download this file"), text);
    await app.editor.press("ControlOrMeta+Home");
    for (const key of ["ArrowDown", "#", "Enter", "ControlOrMeta+End", "#", "Enter"])
      await app.page.keyboard.press(key);
    assert.equal(await app.download("Download this file"), `${text.replace("  t:", "#\nt:")}#\r\n`);
    await app.openTab("wide.yml");
    assert.deepEqual(await app.save("Download this file"), ["wide.yml", Buffer.from(text, "utf16le")]);
  }));

it("sends an example away whole, and asks first if it was edited", () =>
  inPlayground("#example=template", async (app) => {
    await app.decision.locator(".cores").getByRole("button").click();
    await app.page.locator(".rules .cm-focused").waitFor();
    await app.add({ "rules.yml": read("examples/gpu/rules.yml"), "site.yml": rules(3) });
    await app.lists("1rules.yml", "2site.yml");
    assert.equal(await app.field("Tool").inputValue(), "my_tool");
    await app.page.locator("button:focus", { hasText: "Add files" }).waitFor();
    await app.editor.focus();
    assert.equal(await app.page.evaluate(() => String(getSelection())), "");

    await app.press("Undo");
    await app.append("# 1");
    await app.add({ "site.yml": rules(3) });
    await app.shows(app.dialog, "Keep the example, or replace it?");
    await app.assertAccessible();
    await app.press("Keep it and add mine");
    await app.lists("1rules.yml.j2", "2site.yml", "varsvars.yml", "testtests.yml");
    await app.press("Undo");
    await app.add({ "site.yml": rules(3) });
    await app.press("Replace the example");
    await app.lists("1site.yml");
  }));

it("keeps the made-up history apart from real rules and real jobs", () =>
  inPlayground("", async (app) => {
    const held = app.details.locator(".held");
    await app.openTab("History");
    await app.press("Try an example");
    await app.shows(held, "example.csv");
    await app.add({ "site.yml": rules(3), "mine.csv": read("docs/samples/advise/history.csv") });
    await app.lists("1site.yml");
    assert.deepEqual(await held.allTextContents(), ["mine.csv"]);

    await app.press("Remove mine.csv");
    await app.press("Try an example");
    await app.press("Keep my work");
    await app.shows(app.details, "Drop a history here");
    await app.press("Undo");
    await app.shows(held, "mine.csv");
  }));

it("offers to replace a file with its newer copy, and lets two files keep one name", () =>
  inPlayground("", async (app) => {
    await app.add({ "tools.yml": rules(1) });
    await app.add({ "tools.yml": `${override(2)}    mem: 1\n# site\n` });
    await app.shows(app.dialog, "Replace the open file?");
    await app.press("Keep both");
    await app.add({ "tools.yml": `${override(3)}    mem: 1\n# site\n` });
    await app.press(/^Replace$/);
    await app.lists("1tools.yml", "22/tools.yml");
    const [name, bytes] = await app.save("Download this file");
    assert.deepEqual([name, await cores(app)], ["tools.yml", "3"]);
    assert.match(String(bytes), /# site/);
    await app.press("All files");
    const archive = unzipSync((await app.save("Download all files"))[1]);
    assert.deepEqual(Object.keys(archive), ["tools.yml", "2/tools.yml", "job.yml"]);
  }));

it("loads URLs beside the typing, each until it is cancelled, and keeps those that failed", () =>
  inPlayground("#example=layers", async (app) => {
    const { page } = app;
    const beside = (name) => new URL(name, page.url()).href;
    const answer = async (name, text) => {
      const asked = new Promise((resolve) => void page.context().route(beside(name), resolve));
      return async () => (await asked).fulfill({ body: text });
    };
    const [slow, quick] = [await answer("slow.yml", rules(4)), await answer("quick.yml", override(9))];
    await answer("hung.yml");
    await app.press("Add files");
    await page.getByLabel("From URLs").focus();
    await page.keyboard.insertText(
      ["hung.yml", "slow.yml", "none.yml", "index.html", "quick.yml"].map(beside).join("\n"),
    );
    await app.press(/^Load$/);
    await app.shows(page.locator(".arrivals"), /Loading hung.yml.*Loading slow.yml/s);

    await app.append("# mid");
    await quick();
    await app.shows(page.locator(".arrivals"), "Ready to add: quick.yml");
    await page.keyboard.type("word");
    await app.shows(app.editor, "# midword");
    await app.press("Add now");
    await app.press("Replace the example");

    await app.append("# mid");
    await slow();
    await app.lists("1slow.yml", "2quick.yml");
    await page.keyboard.type("word");
    await app.shows(app.editor, /cores: 9\s*# midword/);
    await app.shows(app.notice, /none.yml cannot be opened: the server answered 404.*it is a web page/s);

    await app.press("Cancel loading");
    await page.locator(".arrivals li").waitFor({ state: "detached" });
    await app.press("Add files");
    assert.equal(
      await page.getByLabel("From URLs").inputValue(),
      ["hung.yml", "none.yml", "index.html"].map(beside).join("\n"),
    );
  }));
