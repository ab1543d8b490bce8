import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { gzipSync } from "node:zlib";

import { inPlayground, root } from "../browser.js";

const history = readFileSync(join(root, "docs/samples/advise/history.csv"), "utf8");

async function drop(app, target, name, contents) {
  const dataTransfer = await app.page.evaluateHandle(
    ([name, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    [name, [...Buffer.from(contents)]],
  );
  await target.dispatchEvent("drop", { dataTransfer });
}

it("plots a history against the open rules, and writes the advice into them", () =>
  inPlayground("", async (app) => {
    await app.openTab("History");
    await app.assertAccessible();
    await app.press("Try an example");
    await app.shows(app.details, /GiB-hours, with retries charged: [\d,]+ now.*1 row set aside/s);
    const plot = app.details.getByRole("img", { name: /peaks of bwa_mem.*against input size/ });
    assert.equal((await plot.locator("path.peaks").getAttribute("d")).match(/M/g).length, 60);
    assert.equal(await plot.locator("path.now, path.advised").count(), 2);
    assert.equal((await app.glance())[1], "48");
    await app.assertAccessible();

    await app.press("assembler");
    await app.shows(app.details, /Raise.*killed.*8 of 20 jobs run out of memory/s);
    assert.match(await app.download("Report"), /\| fastqc \| 40 \|/);
    await app.press("Apply to 3 tools");
    await app.shows(app.editor, /input_size.*# enough for the largest genome/);
    await app.shows(app.details, "Nothing to apply");
    assert.equal((await app.glance())[1], "11.41");
  }));

it("takes a dropped history anywhere, and neither sends nor saves it", () =>
  inPlayground("", async (app) => {
    const sent = [];
    app.page.context().on("request", (request) => request.method() === "GET" || sent.push(request.url()));
    await drop(app, app.editor, "jobs.csv.gz", gzipSync(history.replaceAll("sort1", "<b>private</b>")));
    await app.shows(app.details, "<b>private</b>");
    await app.fill("Floor (GiB)", "1");
    await app.shows(app.details.getByRole("row", { name: "fastqc" }), /40\s*16\s*1\s*1/);
    await app.press("Apply to 3 tools");
    await app.shows(app.editor, "Written by `allot advise` from 138 jobs");
    await app.page.waitForFunction(() => JSON.stringify(localStorage).includes("allot advise"));
    assert.doesNotMatch(await app.page.evaluate(() => JSON.stringify(localStorage)), /private/);
    assert.deepEqual(sent, []);
  }));

it("knows a history by its columns, whatever it is called, and so keeps it out of the saved files", () =>
  inPlayground("", async (app) => {
    await app.openTab("History");
    await app.shows(app.details, "Snakemake");
    await drop(
      app,
      app.editor,
      "sort.benchmark.txt",
      "s\th:m:s\tmax_rss\trule_name\n9.5\t0:00:09\t812.5\tsort_reads\n",
    );
    await app.shows(app.details, "sort_reads");
    assert.doesNotMatch(await app.field("The chosen tool").innerText(), /; ([^;]+); \1/);
    await drop(app, app.editor, "export.txt", '"tool";"peak_mem_bytes"\r\n"solver";1073741824\r\n');
    await app.shows(app.details, "solver");
    await app.lists("1rules.yml", "testtests.yml");
  }));

it("says what a history lacks", () =>
  inPlayground("", async (app) => {
    await app.openTab("History");
    await drop(app, app.details.getByText("Drop a history here"), "sacct", "JobID|ReqMem|MaxRSS\n1|4G|\n1.batch||1G\n");
    await app.shows(app.details, /sacct:1:1: the sacct output lacks JobName/);
    await app.fill("Tool of unnamed jobs", "solver");
    await app.shows(app.details, /solver.*fewer than five/s);
    await app.press("Remove sacct");
    await app.shows(app.details, "Drop a history here");
  }));

it("keeps the plot in view, names the tools that would fail, and has a way round a template", () =>
  inPlayground(
    "",
    async (app) => {
      const text = "tools:\n  .*: {mem: 32}\ndestinations:\n  d: {runner: local}\n";
      await app.add({ "site.yml.j2": text });
      const job = (tool, number) => `${tool},${tool === "grows" && number === 29 ? 20 * 2 ** 30 : 3 * 2 ** 30},3600,ok`;
      const tools = ["grows", ..."abcdefgh"];
      const jobs = tools.flatMap((tool) => Array.from({ length: 30 }, (_, number) => job(tool, number)));
      await drop(app, app.editor, "jobs.csv", ["tool,peak_mem_bytes,runtime_seconds,state", ...jobs].join("\n"));
      await app.shows(app.details, /grows: 1 job would have failed; the largest needed 20 GiB/);

      await app.details.getByRole("rowheader").last().getByRole("button").click();
      const [plot, panel] = await Promise.all([".scatter", ".body"].map((it) => app.details.locator(it).boundingBox()));
      assert(plot.y >= panel.y && plot.y + plot.height <= panel.y + panel.height, JSON.stringify([plot, panel]));

      await app.page.getByRole("button", { name: "Add the advice as a file" }).dblclick();
      await app.lists("1site.yml.j2", "2advice.yml");
      await app.type("Tool", "a");
      assert(Number((await app.glance())[1]) < 32);
    },
    { viewport: { width: 1280, height: 650 } },
  ));
