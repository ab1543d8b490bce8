import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";

import { inPlayground, root } from "../browser.js";

const WITH_GPU = ["20", "100", "1", "gpu_cluster"];
const WITHOUT = ["2", "8", "0", "cpu_cluster"];
const LATER = "tools:\r\n  count_reads: {cores: 3}\r\n";

function siteOnDisk(test) {
  const folder = mkdtempSync(join(tmpdir(), "allot-"));
  test.after(() => rmSync(folder, { recursive: true }));
  cpSync(join(root, "examples/gpu"), folder, { recursive: true });
  writeFileSync(join(folder, "a_later.yml"), `\ufeff${LATER}`);
  const parts = "rules: [rules.yml, a_later.yml]\ntools: [omics_learn.xml, count_reads.xml]\ntests: [tests.yml]";
  writeFileSync(join(folder, "allot.yml"), `version: 1\n${parts}\n`);
  return folder;
}

async function chooseTool(app, words, name) {
  await app.type("Find a tool", words);
  await app.press(name);
}

async function chooseModel(app, label) {
  await app.field("Model").selectOption({ label });
  await app.settled();
}

it("finds a tool by its name, and its own menu brings the GPU", () =>
  inPlayground("", async (app) => {
    await chooseTool(app, "count", "Count reads");
    // The box shows what the engine answers, so it is not ticked at once.
    await app.field("Count pairs").click();
    await app.page.getByRole("checkbox", { name: "Count pairs", checked: true }).waitFor();
    assert.deepEqual(await app.glance(), WITHOUT);
    await chooseTool(app, "LEARN omics", "Omics Learn");
    await app.type("Trees", "500");
    assert.deepEqual(await app.glance(), WITHOUT);
    await chooseModel(app, "Graph neural network (GNN)");
    assert.deepEqual(await app.glance(), WITH_GPU);
    await app.field("Convolution").waitFor();
    await app.assertAccessible();
    await app.openTab("YAML");
    assert.doesNotMatch(await app.field("Job as YAML").innerText(), /trees|paired/);
  }));

it("lists what each tool gets, sorts, drains, and opens a row as the job", () =>
  inPlayground("", async (app) => {
    await app.openTab("Tools");
    const rows = app.details.locator("tbody tr");
    await app.shows(rows.first(), "count_reads");
    await app.details.getByRole("button", { name: "GPUs" }).click();
    await app.shows(rows.first(), "GNN");
    await app.assertAccessible();
    await app.details.getByText("Drain a destination").click();
    await app.field("gpu_cluster").check();
    await app.shows(rows.first(), "No destinationwas gpu_cluster");
    await app.fill("Search the tools", "count");
    assert.equal(await rows.count(), 1);
    await rows.getByRole("button").click();
    await app.field("Count pairs").waitFor();
  }));

it("takes a pasted record as the job", () =>
  inPlayground("", async (app) => {
    await chooseModel(app, "Random forest");
    await app.press("Paste a real job");
    const tool_id = "toolshed.example.org/repos/lab/omics_learn/omics_learn/1.1.11+galaxy0";
    const params = { training: JSON.stringify({ model: { kind: "GNN" } }) };
    await app.dialog.getByRole("textbox").fill(JSON.stringify({ model_class: "Job", tool_id, params, inputs: {} }));
    await app.shows(app.dialog, "has no email");
    await app.press("Use this job");
    assert.deepEqual(await app.glance(), WITH_GPU);
  }));

it("opens a folder in its site file's order, in a browser that cannot save", (test) =>
  inPlayground("", async (app) => {
    await app.page.evaluate(() => (window.showDirectoryPicker = undefined));
    await app.press("Add files");
    const [chooser] = await Promise.all([app.page.waitForEvent("filechooser"), app.press("Open a site's folder")]);
    await chooser.setFiles(siteOnDisk(test));
    await app.shows(app.files.nth(1), "a_later.yml");
    await chooseTool(app, "count", "Count reads");
    assert.equal((await app.glance())[0], "3");
    await app.append("# more");
    assert.equal(await app.page.getByRole("button", { name: "Save", exact: true }).count(), 0);
  }));

it("saves back to a folder that has no site file", () =>
  inPlayground("", async (app) => {
    // The browser's private file system has the same handles as a folder that is picked.
    await app.page.evaluate(async () => {
      const folder = await navigator.storage.getDirectory();
      const file = await (await folder.getFileHandle("site.yml", { create: true })).createWritable();
      await file.write("\ufefftools:\n  my_tool: {cores: 5}\ndestinations:\n  here: {runner: local}\n");
      await file.close();
      window.showDirectoryPicker = async () => folder;
      window.saved = async () => (await (await folder.getFileHandle("site.yml")).getFile()).arrayBuffer();
    });
    await app.press("Add files");
    await app.press("Open a site's folder");
    await app.shows(app.notice, "there is no allot.yml");
    assert.equal((await app.glance())[0], "5");
    await app.append("# more");
    await app.press(/^Save$/);
    await app.shows(app.notice, "Saved site.yml");
    const bytes = await app.page.evaluate(async () => [...new Uint8Array(await window.saved())]);
    assert.match(String(Buffer.from(bytes)), /^\ufefftools:[^]*# more$/);
  }));

it("has the site of `allot play`, keeps an edit over a reload, and saves it", async (test) => {
  const cwd = siteOnDisk(test);
  const server = spawn(process.env.ALLOT, ["play", "--playground", join(root, "dist/playground")], { cwd });
  test.after(() => server.kill());
  await inPlayground(String(await once(server.stdout, "data")).trim(), async (app) => {
    await app.shows(app.files.nth(1), "a_later.yml");
    await chooseTool(app, "omics", "Omics Learn");
    await chooseModel(app, "Graph neural network (GNN)");
    assert.deepEqual(await app.glance(), WITH_GPU);
    await app.openTab("a_later.yml");
    await app.append("# more");
    await app.page.reload();
    await app.press(/^Save$/);
    await app.shows(app.notice, "Saved a_later.yml");
    assert.equal(readFileSync(join(cwd, "a_later.yml"), "utf8"), `\ufeff${LATER}# more`);

    writeFileSync(join(cwd, "rules.yml"), "tools: {}\n");
    await app.openTab("rules.yml");
    await app.append("# late");
    await app.press(/^Save$/);
    await app.shows(app.notice, "has changed since it was read");
  });
});

it("draws a queue at one click, and again beside the rules as they were loaded", () =>
  inPlayground("", async (app) => {
    await app.openTab("History");
    await app.press("Try a busy queue");
    const lines = app.details.getByRole("img", { name: "Waiting jobs" }).locator("path:not(.grid)");
    await app.shows(app.details, "As submitted");
    assert.equal(await lines.count(), 2);
    await app.assertAccessible();
    await app.write("tools:\n  align$: {mem: 250}\ndestinations:\n  cluster: {runner: slurm}\n");
    await app.shows(app.details, "Old rules");
    assert.notEqual(await lines.first().getAttribute("d"), await lines.last().getAttribute("d"));
  }));
