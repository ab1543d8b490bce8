// The entry for browsers and bundlers, which find the engine beside this file.

import { findEngineWith } from "./engine.js";
import { fetched } from "./fetched.js";

export * from "./lite.js";

findEngineWith(() => fetched(new URL("./lite.wasm", import.meta.url)));
