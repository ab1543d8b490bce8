// Runs a WASI command under Node.js, with the whole file system in reach:
//   node wasi-cli/run-wasi.mjs dist/allot.wasm decide RULES... --tool ID

import { readFileSync } from "node:fs";
import process from "node:process";
import { setFlagsFromString } from "node:v8";

import { launcherSocket } from "./launcher.mjs";

// Node.js 20 can abort when it collects garbage inside one of its fast calls, which is how it serves WASI.
setFlagsFromString("--no-turbo-fast-api-calls");

// Node.js warns that its WASI is experimental, and stderr belongs to the command.
process.removeAllListeners("warning");
const { WASI } = await import("node:wasi");

const args = process.argv.slice(2);
const env = { ...process.env, PWD: process.cwd() };
const wasi = new WASI({ version: "preview1", args, env, preopens: { "/": "/" }, returnOnExit: true });
const module = new WebAssembly.Module(readFileSync(args[0]));
const imports = { ...wasi.wasiImport, ...launcherSocket(() => instance.exports.memory.buffer) };
const instance = new WebAssembly.Instance(module, { wasi_snapshot_preview1: imports });
process.exitCode = wasi.start(instance);
