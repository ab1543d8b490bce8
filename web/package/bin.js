#!/usr/bin/env node
// The `allot` command.

import { fileURLToPath } from "node:url";

process.env.ALLOT_PLAYGROUND ??= fileURLToPath(new URL("playground", import.meta.url));
process.argv.splice(2, 0, fileURLToPath(new URL("allot.wasm", import.meta.url)));
await import(new URL("run-wasi.mjs", import.meta.url).href);
