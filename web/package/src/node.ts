// The entry for Node, as both an ES module and CommonJS.

import { readFile } from "node:fs/promises";

import { findEngineWith } from "./engine.js";

export * from "./index.js";

findEngineWith(() => readFile(new URL("./engine.wasm", import.meta.url)));
