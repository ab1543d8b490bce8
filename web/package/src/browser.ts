// The entry for browsers and bundlers, which find the engine beside this file.

import { findEngineWith } from "./engine.js";

export * from "./index.js";

findEngineWith(async () => {
  const response = await fetch(new URL("./engine.wasm", import.meta.url));
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}; pass the engine to init() instead`);
  return response.arrayBuffer();
});
