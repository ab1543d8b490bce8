// The packed extension in code-server, which CODE_SERVER names. It leaves a picture in target/vscode.png.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { it } from "node:test";

import { launch, root } from "./browser.js";

it("shows a finding, a hint and completions in a site", async (test) => {
  const [home, program] = [mkdtempSync(join(tmpdir(), "allot-")), process.env.CODE_SERVER];
  const site = join(home, "site");
  cpSync(join(root, "examples/gpu-typo/rules.yml"), join(site, "rules.yml"));
  writeFileSync(join(site, "allot.yml"), "version: 1\nrules: [rules.yml]\n");
  const env = { HOME: home, PATH: [dirname(program), "/usr/bin", "/bin"].join(delimiter) };
  const packed = readdirSync(join(root, "dist")).find((name) => name.endsWith(".vsix"));
  const own = ["--extensions-dir", join(home, "extensions"), "--user-data-dir", join(home, "data")];
  execFileSync(program, [...own, "--install-extension", join(root, "dist", packed)], { env });
  const flags =
    "--auth none --bind-addr 127.0.0.1:18080 --disable-telemetry --disable-update-check --disable-workspace-trust";
  const server = spawn(program, [...flags.split(" "), ...own], { env, detached: true });
  const browser = await launch();
  test.after(async () => {
    await browser.close();
    process.kill(-server.pid, "SIGKILL");
    await once(server, "exit");
    rmSync(home, { recursive: true, force: true });
  });
  await new Promise((ready) => server.stdout.on("data", (text) => String(text).includes("listening") && ready()));
  const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
  page.setDefaultTimeout(120_000);
  await page.goto(`http://127.0.0.1:18080/?folder=${site}`);
  try {
    await page.getByRole("treeitem", { name: /rules.yml/ }).click();
    await page.locator(".squiggly-warning").first().waitFor();
    await page.locator(".view-line", { hasText: /omics_learn.*cpu_cluster/ }).waitFor();
    await page.locator(".view-line", { hasText: /mem:.100/ }).click();
    for (const key of ["End", "Enter", "m", "a", "x"]) await page.keyboard.press(key);
    await page.locator(".suggest-widget", { hasText: "max_gpus" }).waitFor();
  } finally {
    await page.screenshot({ path: join(root, "target/vscode.png") });
  }
});
