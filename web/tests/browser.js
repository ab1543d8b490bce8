// Chromium, and the playground as a user meets it: by the roles and names of its parts.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

import { serve } from "../serve.js";
import { watchTimers } from "./timers.js";

export const root = fileURLToPath(new URL("../..", import.meta.url));

export function launch() {
  // The headless shell opens a page in two thirds of the time.
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert(executablePath, "install Chromium, or set CHROMIUM to its path");
  return chromium.launch({ executablePath });
}

let shared;

/** One browser and one server for all the tests. The site is under a sub-path, as it may be anywhere. */
function start() {
  return (shared ??= Promise.all([launch(), serve(join(root, "dist"))]));
}

export async function stop() {
  const [browser, server] = await start();
  await browser.close();
  server.stop();
}

/**
 * Opens the playground in a fresh profile, at a `#fragment` or a whole link, and runs `use` on it.
 * Any uncaught error, and any request to another origin than those `allowed`, fails it.
 */
export async function inPlayground(address, use, { allowed = [], ...options } = {}) {
  const [browser, server] = await start();
  const usual = { viewport: { width: 1440, height: 860 }, serviceWorkers: "block" };
  const context = await browser.newContext({ ...usual, ...options });
  await context.addInitScript(watchTimers);
  const url = new URL(address, `${server.url}playground/`);
  const faults = [];
  context.setDefaultTimeout(90_000);
  context.on("weberror", (thrown) => faults.push(String(thrown.error())));
  context.on("request", (request) => {
    if (![url.origin, ...allowed].includes(new URL(request.url()).origin)) faults.push(`asked for ${request.url()}`);
  });
  try {
    const app = new Playground(await context.newPage());
    await app.page.goto(url.href);
    await app.settled();
    const result = await use(app);
    assert.deepEqual(faults, []);
    return result;
  } finally {
    await context.close();
  }
}

/** Runs the native command with a shell's `line`, in a folder of these files by their paths. */
export function runBeside(files, line) {
  const folder = mkdtempSync(join(tmpdir(), "allot-"));
  try {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    }
    const env = { ...process.env, ALLOT: process.env.ALLOT ?? join(root, "target/debug/allot") };
    return spawnSync(line.replace(/^allot/, '"$ALLOT"'), { cwd: folder, env, shell: true, encoding: "utf8" });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export class Playground {
  constructor(page) {
    this.page = page;
    this.editor = page.locator(".rules .file .cm-content");
    this.decision = page.getByRole("region", { name: "Decision" });
    this.details = page.getByRole("region", { name: "Details" });
    this.notice = page.locator(".notice");
    this.dialog = page.getByRole("dialog");
    this.files = page.getByRole("tablist", { name: "Files" }).getByRole("tab");
  }

  /** Opens the same playground in another tab of this browser. */
  async otherTab() {
    const other = new Playground(await this.page.context().newPage());
    await other.page.goto(this.page.url());
    await other.settled();
    return other;
  }

  /** Follows a link within the page, to a `#fragment` or a whole address. */
  async follow(address) {
    await this.page.evaluate(
      (hash) =>
        new Promise((resolve) => {
          addEventListener("hashchange", () => resolve(), { once: true });
          location.hash = hash;
        }),
      address.slice(address.indexOf("#")),
    );
    await this.settled();
  }

  /** Waits until the files, each as its mark and its name, are these. */
  async lists(...expected) {
    const listed = (wanted) =>
      [...document.querySelectorAll(".files > *")].map((tab) => tab.textContent).join() === wanted;
    await this.page.waitForFunction(listed, expected.join()).catch(() => undefined);
    assert.deepEqual(await this.files.allTextContents(), expected);
    await this.settled();
  }

  /** Presses each key of the text, at the end of the open file. */
  async append(text) {
    await this.editor.press("ControlOrMeta+End");
    await this.page.keyboard.type(text);
    await this.settled();
  }

  /** Presses each key of the text, in place of what a field has. */
  async type(label, text) {
    await this.field(label).press("ControlOrMeta+a");
    await this.page.keyboard.type(text);
    await this.settled();
  }

  /** Waits until the page is drawn, and the engine has answered every question. */
  async settled() {
    await this.page.waitForFunction(
      () => document.querySelector("main") && !window.hasTimer(0) && !document.querySelector("[aria-busy=true]"),
    );
  }

  field(label) {
    return this.page.getByLabel(label, { exact: true });
  }

  async press(name) {
    await this.page.getByRole("button", { name }).first().click();
    await this.settled();
  }

  async openTab(name) {
    await this.page.getByRole("tab", { name }).click();
    await this.settled();
  }

  async fill(label, text) {
    await this.field(label).fill(text);
    await this.settled();
  }

  /** Replaces the open file's text. */
  async write(text) {
    await this.editor.focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
    await this.settled();
  }

  /** Gives the file picker paths, or `{ name, text }`s. */
  async choose(files) {
    await this.press("Add files");
    const opened = this.page.waitForEvent("filechooser");
    await this.page.getByRole("dialog").getByRole("button", { name: "Choose files" }).click();
    const given = (file) =>
      file.name ? { name: file.name, mimeType: "text/plain", buffer: Buffer.from(file.text) } : file;
    await (await opened).setFiles(files.map(given));
  }

  /** Adds files, given as texts by their names, and waits until the page has asked about them or taken them. */
  async add(texts) {
    await this.page.getByRole("button", { name: "Dismiss" }).evaluateAll((all) => all.forEach((it) => it.click()));
    await this.choose(Object.entries(texts).map(([name, text]) => ({ name, text })));
    await this.notice.or(this.dialog).first().waitFor();
    await this.settled();
  }

  /** Presses a button, and gives the name and the bytes of the file that it downloads. */
  async save(name) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.press(name)]);
    return [download.suggestedFilename(), readFileSync(await download.path())];
  }

  /** Presses a button, and gives the text of the file that it downloads. */
  async download(name) {
    return String((await this.save(name))[1]);
  }

  /** Cores, memory, GPUs and destination. */
  async glance() {
    await this.settled();
    return this.decision.locator(".amount").evaluateAll((all) => all.map((amount) => amount.firstChild.textContent));
  }

  /** Waits for some text within a part of the page, and says what is there instead if it never comes. */
  async shows(part, text) {
    const found = part.filter({ hasText: text }).first().waitFor();
    await found.catch(async () => assert.fail(`no ${text} in: ${await part.allInnerTexts()}`));
  }

  async assertAccessible() {
    await this.page.evaluate(readFileSync(new URL("../node_modules/axe-core/axe.min.js", import.meta.url), "utf8"));
    const { violations } = await this.page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    assert.deepEqual(
      serious.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`)),
      [],
    );
  }
}
