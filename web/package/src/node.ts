// The entry for Node, as both an ES module and CommonJS.

import { readFile } from "node:fs/promises";

import { findEngineWith } from "./engine.js";

export * from "./index.js";

// Nothing is downloaded here, so this engine is built for speed and not for size.
findEngineWith(() => readFile(new URL("./node.wasm", import.meta.url)));
