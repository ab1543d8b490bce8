import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";

import { inPlayground, root } from "../browser.js";

const node = (app, name) => app.details.getByRole("listitem", { name, exact: true });

it("packs each node type, and says which cards qualify", () =>
  inPlayground("#example=gpu-memory", async (app) => {
    await app.openTab("Nodes");
    await app.shows(
      node(app, "l40s"),
      /holds 4 jobs.*L40S.* qualifies.*16 of 64.*128 of 512 GiB.*4 of 4.*GPUs run out/s,
    );
    assert.equal(await node(app, "l40s").locator(".track").last().locator("span").count(), 4);
    for (const name of ["t4", "v100"]) await app.shows(node(app, name), /cannot hold it.*16 GiB/s);
    await app.assertAccessible();
  }));

it("shows the GPUs that inflated cores strand", () =>
  inPlayground("#example=gpu-nextflow", async (app) => {
    await app.openTab("Nodes");
    await app.shows(node(app, "gpu"), /holds 1 job.*cores run out first. That leaves 3 GPUs stranded/s);
    await app.assertAccessible();
  }));

it("says the job in each scheduler's language, to copy", () =>
  inPlayground(
    "#example=gpu-nodes",
    async (app) => {
      const output = app.details.locator("pre");
      await app.openTab("Submit");
      await app.shows(output, "#SBATCH --gres=gpu:a100:1");
      await app.page.getByLabel("Ask for GPUs with").selectOption("gpus");
      await app.shows(output, "#SBATCH --gpus=a100:1");
      await app.press("Copy");
      await app.shows(app.details, "Copied.");
      assert.equal(await app.page.evaluate(() => navigator.clipboard.readText()), `${await output.innerText()}\n`);
      const expected = { HTCondor: "require_gpus", Kubernetes: '"kind": "Pod"', Nextflow: "clusterOptions" };
      for (const [scheduler, text] of Object.entries(expected)) {
        await app.openTab(scheduler);
        await app.shows(output, text);
      }
      await app.assertAccessible();
    },
    { permissions: ["clipboard-read", "clipboard-write"] },
  ));

it("refuses what a scheduler cannot express, unless told to leave it out", () =>
  inPlayground("#example=gpu", async (app) => {
    await app.write("tools: {.*: {gpus: 1, accelerator: {min_mem: 20}}}\ndestinations: {d: {runner: slurm}}");
    await app.openTab("Submit");
    await app.shows(app.details, "cannot be told all that the job needs");
    await app.page.getByLabel("Leave out what it cannot express").check();
    await app.shows(app.details.locator("pre"), "--gres=gpu:1");
    await app.shows(app.details.locator(".banner.warn"), "20 GiB");
  }));

it("takes nodes from a scheduler's listing", () =>
  inPlayground("#example=gpu", async (app) => {
    await app.openTab("Nodes");
    await app.details.getByText("Take nodes from your scheduler").click();
    const listing = app.page.getByLabel("Output of scontrol");
    await listing.fill("not a listing");
    await app.press("Add its nodes");
    await app.shows(app.notice, "That did not work");
    await listing.fill(readFileSync(join(root, "examples/gpu-toil/sinfo.txt"), "utf8"));
    await app.press("Add its nodes");
    await app.shows(app.editor, /gpu_cluster:\s*nodes:/);
    await app.shows(app.details.locator(".node"), /2 × .*A100.*2 × .*T4/s);
    assert.equal(await app.details.locator(".node", { hasText: "T4" }).count(), 1);
    await app.page.getByRole("button", { name: "Add its nodes" }).dblclick();
    await app.lists("1rules.yml", "2nodes.yml", "testtests.yml", "nodeslisting.txt");
    await app.shows(app.notice, "nodes.yml gives gpu_cluster");
    assert.equal(await app.page.locator(".notice.bad").count(), 0);
  }));

it("packs a machine with two kinds of card once", () =>
  inPlayground("#example=gpu-toil", async (app) => {
    await app.openTab("Nodes");
    await app.shows(app.details.locator(".node"), /2 × .*A100.*2 × .*T4.* qualifies.*2 of 4/s);
    assert.equal(await app.details.locator(".node").count(), 1);
  }));

it("carries a destination's own options over to what is submitted, or warns of them", () =>
  inPlayground("", async (app) => {
    const output = app.details.locator("pre");
    await app.openTab("Submit");
    await app.shows(output, "#SBATCH --partition=gpu");
    const params = "{requirements: 'Group == 7', one: 1, two: 2, three: 3}";
    await app.write(`tools: {.*: {cores: 2}}\ndestinations: {d: {runner: condor, params: ${params}}}`);
    await app.shows(output, "requirements = Group == 7");
    await app.openTab("Slurm");
    await app.details.getByText("4 warnings").click();
    await app.details.locator("p.warn", { hasText: "requirements" }).waitFor();
    await app.assertAccessible();

    await app.press("Undo");
    await app.openTab("Nextflow");
    await app.shows(output, "queue = 'gpu'");
    await app.openTab("Kubernetes");
    await app.shows(app.details.locator("p.warn"), "native_specification");
  }));
