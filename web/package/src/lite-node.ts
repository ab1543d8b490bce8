// The entry for Node, as both an ES module and CommonJS.

import { readFile } from "node:fs/promises";

import { findEngineWith } from "./engine.js";

export * from "./lite.js";

findEngineWith(() => readFile(new URL("./lite.wasm", import.meta.url)));
